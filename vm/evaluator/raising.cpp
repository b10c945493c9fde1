// From a C++ exception to a call of Scheme's `raise`.

#include <fmt/core.h>

#include <limits>
#include <map>

#include "vm/data/error_object.h"
#include "vm/evaluator/slow_paths.h"
#include "vm/spaces/code_space.h"
#include "vm/spaces/stack.h"

namespace mtvm::vm {
namespace {

constexpr std::size_t any_number = std::numeric_limits<std::size_t>::max();

// "2 arguments", "1 to 3 arguments", "0 or at least 2 arguments". The map is from least to most.
std::string describe_arities(const std::map<std::size_t, std::size_t>& ranges) {
  std::string text;
  std::size_t last = 0;
  for (auto range = ranges.begin(); range != ranges.end();) {
    auto [least, most] = std::pair<std::size_t, std::size_t>{*range};
    for (; range != ranges.end() && (most == any_number || range->first <= most + 1); ++range) {
      most = std::max(most, range->second);
    }
    if (!text.empty()) text += " or ";
    text += most == any_number ? fmt::format("at least {}", least)
            : most == least    ? fmt::format("{}", least)
                            : fmt::format("{} {} {}", least, most == least + 1 ? "or" : "to", most);
    last = most == any_number ? least : most;
  }
  return text + (last == 1 ? " argument" : " arguments");
}

}  // namespace

void SlowPaths::fail_arity(Value procedure, std::size_t count) {
  CodeSpace& code = machine_.code();
  const CodeAddress first = machine_.heap().header(procedure).code();
  std::map<std::size_t, std::size_t> ranges;
  for (CodeAddress address = first; address != CodeAddress{};) {
    const Instruction* entry = code.read(address);
    std::size_t least = entry[1].data().bits();
    std::size_t most = static_cast<Convention>(entry->b) == Convention::rest ? any_number : least;
    if (static_cast<Convention>(entry->b) == Convention::primitive) {
      const Primitive& primitive = code.primitive(static_cast<std::uint16_t>(least));
      least = primitive.required;
      most = primitive.rest ? any_number : least + primitive.optional;
    }
    ranges[least] = std::max(ranges[least], most);
    address = CodeAddress{entry->address()};
  }
  const Value name = code.procedure_name(first);
  throw Error(fmt::format("{}: expected {}, got {}",
                          name.is_symbol() ? machine_.symbols().name(name) : "anonymous procedure",
                          describe_arities(ranges), count));
}

// An ArgumentError gets the name that the program's author wrote.
std::string SlowPaths::message_of(const Error& error) {
  if (dynamic_cast<const ArgumentError*>(&error) == nullptr) return error.what();
  const Origin origin = machine_.code().origin(machine_.code().current());
  const Primitive* primitive = called_primitive_ != nullptr ? called_primitive_ : origin.primitive;
  if (primitive != nullptr && !primitive->library.empty()) {
    return fmt::format("{}: {}", primitive->name, error.what());
  }
  if (called_primitive_ != nullptr || !origin.procedure.is_symbol()) return error.what();
  return fmt::format("{}: {}", machine_.symbols().name(origin.procedure), error.what());
}

void SlowPaths::prepare_raise(const Error& error) {
  Stack& stack = machine_.stack();
  const std::string message = message_of(error);
  called_primitive_ = nullptr;

  // No handler can return to the failed record, so it is kept only to say where the error was.
  Value* frame = stack.resume();
  const CodeAddress site = machine_.code().current();
  const bool is_callee = traits(unfused(machine_.code().read(site)->opcode)).is_call();
  if (!is_callee && site != CodeSpace::underflow_stub) {
    frame[0] = ReturnWord{site + 1, 1, 0}.cell();
    stack.suspend(frame + 1, 0);
  }
  // Nor to any other, and at a limit the handler needs their room.
  if (error.kind() == ErrorKind::limit || !stack.can_grow()) stack.abandon();
  machine_.code().suspend(CodeSpace::underflow_stub);

  const Value object = make_error_object(machine_, Error(message, error.irritants(), error.kind()));
  if (!raise_) throw Uncaught{object};
  pending_arguments_.assign(machine_.heap(), std::array{object});
  pending_procedure_ = machine_.symbols().load(*raise_);
}

}  // namespace mtvm::vm
