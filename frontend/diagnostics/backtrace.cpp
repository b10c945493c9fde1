#include "frontend/diagnostics/backtrace.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "vm/primitives/primitive.h"
#include "vm/spaces/stack.h"

namespace mtvm::frontend {
namespace {

constexpr std::size_t records_examined = 10'000;
constexpr std::size_t lines_shown = 12;
constexpr std::size_t longest_repeated_run = 4;

// Inlining makes one stack record stand for several calls. These are they, innermost first.
std::vector<vm::Origin> inlined_calls(const vm::CodeSpace& code, vm::CodeAddress return_address) {
  std::vector<vm::Origin> chain{code.origin(return_address + -1)};
  while (chain.back().caller != vm::OriginId::none)
    chain.push_back(code.origin(chain.back().caller));
  return chain;
}

// The calls that the user wrote and that are still waiting, innermost first.
std::vector<vm::Origin> waiting_calls(Session& session, std::span<const vm::CodeAddress> returns) {
  const vm::CodeSpace& code = session.machine().code();
  const auto is_the_users = [&](const vm::Origin& origin) {
    const Source* source = session.sources().find(origin.position);
    return source != nullptr && !source->is_system;
  };
  std::vector<vm::Origin> calls;
  for (std::size_t index = 0; index < returns.size(); ++index) {
    std::vector<vm::Origin> chain = inlined_calls(code, returns[index]);
    // An inlined `map` is a recursive procedure, and the origin of each of its records ends with
    // the user's call of `map`. That call happened once, so it is kept only for the outermost
    // record.
    const bool repeats_caller =
        code.procedure_name(returns[index] + -1) != chain.back().procedure &&
        index + 1 < returns.size() &&
        inlined_calls(code, returns[index + 1]).back().position == chain.back().position;
    if (const auto library = std::find_if_not(chain.rbegin(), chain.rend(), is_the_users);
        repeats_caller && library != chain.rend()) {
      chain.erase(library.base(), chain.end());
    }
    for (const vm::Origin& origin : chain) {
      // An error in a record type's accessor already names it, so it needs no line of its own.
      if (is_the_users(origin) && !is_record_accessor(origin)) calls.push_back(origin);
    }
  }
  return calls;
}

struct Repetition {
  std::size_t length = 1;
  std::size_t times = 1;
};

// Finds the group of calls at the start that, by repeating, accounts for the most of them.
Repetition repetition_at(std::span<const vm::Origin> calls) {
  Repetition best;
  for (std::size_t length = 1; length <= longest_repeated_run; ++length) {
    std::size_t end = length;
    while (end < calls.size() && calls[end].position == calls[end - length].position) ++end;
    const std::size_t times = end / length;
    if (times > 1 && times * length > best.times * best.length + length - 1) best = {length, times};
  }
  return best;
}

}  // namespace

bool is_record_accessor(const vm::Origin& origin) {
  return origin.primitive != nullptr && (origin.primitive->intrinsic == vm::Intrinsic::record_ref ||
                                         origin.primitive->intrinsic == vm::Intrinsic::record_set);
}

Backtrace::Backtrace(Session& session)
    : session_(session), returns_(session.machine().stack().backtrace(records_examined)) {
  const std::size_t inner = std::min(returns_.size(), records_examined);
  first_calls_ = waiting_calls(session, std::span{returns_}.subspan(inner));
  returns_.resize(inner);
  calls_ = waiting_calls(session, returns_);

  // The oldest records include the start of the recursion, whose calls are already listed.
  std::unordered_set<vm::SourcePosition> examined;
  for (const vm::Origin& call : calls_) examined.insert(call.position);
  std::erase_if(first_calls_,
                [&](const vm::Origin& call) { return examined.contains(call.position); });
}

vm::Origin Backtrace::innermost() const {
  if (!calls_.empty()) return calls_[0];
  return first_calls_.empty() ? vm::Origin{} : first_calls_[0];
}

vm::Origin Backtrace::outermost() const {
  if (!first_calls_.empty()) return first_calls_.back();
  return calls_.empty() ? vm::Origin{} : calls_.back();
}

bool Backtrace::is_cut() const { return returns_.size() == records_examined; }

bool Backtrace::failed_in_users_code() const {
  return !calls_.empty() && calls_[0].primitive == nullptr &&
         session_.machine().code().origin(returns_[0] + -1).position == calls_[0].position;
}

vm::SourcePosition Backtrace::runaway_library_call() const {
  if (!is_cut()) return vm::SourcePosition::unknown;
  const auto position_of = [&](vm::CodeAddress address) {
    return session_.machine().code().origin(address + -1).position;
  };
  // The innermost records may be those of a procedure that the library was given.
  for (const vm::CodeAddress address : std::span{returns_}.last(records_examined / 2)) {
    const Source* source = session_.sources().find(position_of(address));
    if (source == nullptr || !source->is_system) return vm::SourcePosition::unknown;
  }
  return position_of(returns_.back());
}

std::string Backtrace::text() const {
  if (calls_.size() + first_calls_.size() == 1 && !innermost().procedure.is_symbol()) return "";
  return lines_for(calls_, is_cut()) + lines_for(first_calls_, false);
}

std::string Backtrace::lines_for(std::span<const vm::Origin> calls, bool are_cut) const {
  if (calls.empty()) return "";
  std::string text;
  for (std::size_t lines = 0; !calls.empty() && lines < lines_shown;) {
    const auto [length, times] = repetition_at(calls);
    for (const vm::Origin& call : calls.first(length)) {
      // An inner call without a name is in a lambda, or at the top level of a loaded file.
      const bool is_outermost = !are_cut && &call == &calls.back();
      text += fmt::format("  {} {}\n",
                          call.procedure.is_symbol()
                              ? "in " + session_.machine().symbols().name(call.procedure) + ','
                          : is_outermost ? "at top level,"
                                         : "at",
                          session_.sources().locate(call.position)->label());
    }
    calls = calls.subspan(length * times);
    lines += length;
    if (times == 1) continue;
    const bool goes_on = are_cut && calls.size() < length;
    text += fmt::format("  ... {} {}{} more time{}\n",
                        length == 1 ? "that call" : fmt::format("those {} calls", length),
                        goes_on ? "at least " : "", times - 1, times == 2 ? "" : "s");
    if (goes_on) return text;
  }
  return calls.empty() && !are_cut ? text : text + "  ... and more calls\n";
}

}  // namespace mtvm::frontend
