#include "vm/evaluator/tiering.h"

#include <algorithm>
#include <utility>

#include "memory/page_runs.h"
#include "memory/paged_memory.h"
#include "vm/machine_options.h"

namespace mtvm::vm {
namespace {

using native::Code;
using native::Resumption;
using native::SideExit;

// Translating an instruction takes about as long as this many turns of it through the steps.
constexpr unsigned usual_hot_arrivals = 300;
// An exit costs far more than a step, so it is replaced sooner.
constexpr unsigned arrivals_for_each_exit = 10;
// With smaller pages, the exits at each new page of the nursery or the stack outweigh the gain.
constexpr std::size_t least_page_size = 1024;
// Code has not paid if translating took more than one part in this many of its life. The plain
// `switch` takes over once that has happened a few times in a row, or the cap is reached twice.
constexpr unsigned life_for_each_translation = 16;
constexpr unsigned most_waste = 8;
constexpr std::chrono::seconds rest{1};

}  // namespace

Tiering::Tiering(Evaluator& evaluator)
    : Host{on_exit, on_call, on_return, on_primitive, Evaluator::general_function},
      evaluator_(evaluator),
      is_eager_(machine_.options().native == NativeCode::eager),
      hot_arrivals_(is_eager_ ? 0 : usual_hot_arrivals) {
  machine_.code().change_watcher() = [this](CodeAddress first, std::uint64_t words,
                                            CodeSpace::Change change) {
    if (engine_) engine_->note_change(first, words);
    // Notes name code, which must still be there when they are used.
    is_notebook_outdated_ = is_notebook_outdated_ || change == CodeSpace::Change::freed;
  };
}

Tiering::~Tiering() { machine_.code().change_watcher() = nullptr; }

bool Tiering::is_worthwhile() {
  if (resting_until_ && Clock::now() < *resting_until_) return false;
  resting_until_.reset();
  using enum memory::Space;
  const auto misses_often = [&](memory::Space space) {
    return machine_.memory().space(space).misses_at_every_change_of_page();
  };
  return is_eager_ || (std::ranges::none_of(std::array{heap, symbol, code}, misses_often) &&
                       std::min(machine_.heap().pager().page_size(), stack_.pager().page_size()) >=
                           least_page_size);
}

Value Tiering::run() {
  const Code code = entry_here();
  if ((code != nullptr ? resume(Resumption::afresh, code) : warm_up()) != Resumption::leaving) {
    engine_->exchange().has_failed = false;
    engine_->run();
  }
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  return std::exchange(raised_, Value::absent());
}

// Native code's calls out

template <class Work>
[[gnu::always_inline]] inline auto Tiering::serve(Work work) noexcept {
  try {
    engine_->take_remembered_cells();
    return work();
  } catch (const Error& error) {
    keep_error(error);
  } catch (...) {
    keep_failure();
  }
  engine_->exchange().has_failed = true;
  return decltype(work()){};
}

void Tiering::keep_failure() noexcept { failure_ = std::current_exception(); }

void Tiering::keep_error(const Error& error) noexcept {
  evaluator_.is_dispatching_ = false;
  try {
    raised_ = evaluator_.prepare_raise(error);
  } catch (...) {
    keep_failure();
  }
}

Resumption Tiering::on_exit(Host& host, native::ExitId id) noexcept {
  auto& self = static_cast<Tiering&>(host);
  self.has_dropped_code_ = false;
  return self.serve([&] { return self.take(self.engine_->exit(id)); });
}

Resumption Tiering::on_call(Host& host, unsigned count) noexcept {
  auto& self = static_cast<Tiering&>(host);
  self.has_dropped_code_ = false;
  return self.serve([&] {
    native::Engine& engine = *self.engine_;
    self.registers_.record = engine.exchange().record;
    const Bearings before = self.bearings();
    self.code_.suspend(engine.exchange().call_site);
    const Value closure = self.registers_.record[count];
    const CodeAddress entry = self.code_of(closure);
    if (!engine.has_cached(entry, count) && self.is_hot(entry)) [[unlikely]] {
      self.translate([&] { return engine.cache_procedure(entry, count); });
    }
    self.evaluator_.call_closure(closure, count);
    self.evaluator_.notice_observation();
    return self.go_on(before, true);
  });
}

Resumption Tiering::on_return(Host& host) noexcept {
  auto& self = static_cast<Tiering&>(host);
  return self.serve([&] {
    native::Engine& engine = *self.engine_;
    self.registers_.record = engine.exchange().record;
    const ReturnWord word{self.registers_.record[-1]};
    self.evaluator_.return_value(engine.exchange().words[0]);
    const Code code = self.is_hot(word.address())
                          ? self.translate([&] { return engine.landing(word); })
                          : nullptr;
    // Native code for Underflow comes here when it gives up, so going back to it would never end.
    if (code == nullptr || word.address() == CodeSpace::underflow_stub) return self.warm_up();
    return self.resume(Resumption::same_record, code);
  });
}

Value Tiering::on_primitive(Host& host, const Value* arguments, std::size_t count,
                            Primitive::Function function, CodeAddress site,
                            Value* record) noexcept {
  auto& self = static_cast<Tiering&>(host);
  self.stack_.suspend(record);
  self.code_.suspend(site);
  self.machine_.primitive_arguments() = {arguments, count};
  return self.serve([&] {
    const Value result = function(self.machine_, arguments, count);
    self.engine_->update_limits();
    return result;
  });
}

// Exits

// Native code has only been running in the page, so that is still resident.
void Tiering::take_place(CodeAddress address) {
  const memory::PagedSpace& code = machine_.memory().space(memory::Space::code);
  const auto number = static_cast<std::uint64_t>(address);
  const std::byte* frame = code.peek(memory::PageId{number >> code.page_shift()});
  registers_.pc = reinterpret_cast<const Instruction*>(frame + (number & (code.page_size() - 1)));
  registers_.code_bias = reinterpret_cast<std::uintptr_t>(registers_.pc) - number;
}

Tiering::Bearings Tiering::bearings() {
  stack_.suspend(registers_.record);
  return {stack_.position().top, stack_.rearrangements(), registers_.record[-1]};
}

Resumption Tiering::take(SideExit& exit) {
  engine_->complete_record(exit);
  registers_.record = engine_->exchange().record;
  const Bearings before = bearings();
  bool has_arrived = false;
  if (exit.reason == SideExit::Reason::unmapped_return) {
    evaluator_.go_to(exit.address);
  } else {
    take_place(exit.address);
    if (exit.reason >= SideExit::Reason::cold) {
      if (const Code code = replacement(exit)) return resume(Resumption::same_record, code);
      return go_on(before, false);
    }
    has_arrived = step();
  }
  if (!has_arrived && exit.sequel != nullptr && !engine_->is_outdated() &&
      engine_->prepare_sequel(exit, registers_.record)) {
    return resume(Resumption::same_record, exit.sequel);
  }
  return go_on(before, has_arrived);
}

Code Tiering::replacement(SideExit& exit) {
  if (++exit.times_taken <= hot_arrivals_ / arrivals_for_each_exit) return nullptr;
  native::Note note{};
  note.outcomes = notebook_[exit.address].outcomes;
  const Instruction instruction = *registers_.pc;
  const Opcode opcode = unfused(instruction.opcode);
  note_operands(note, opcode);
  if (leaves_procedure(opcode) && exit.reason != SideExit::Reason::cold) {
    note.callee = code_of(registers_.record[instruction.c]);
  }
  return translate([&] { return engine_->replace(exit, note); });
}

// It makes no reference. Native code has just read the header, so its page is mapped.
CodeAddress Tiering::code_of(Value closure) {
  const std::byte* header = memory::find_mapped<memory::Access::read>(
      machine_.heap().pager(), static_cast<std::uint64_t>(closure.address()));
  return Header{*reinterpret_cast<const Value*>(header)}.code();
}

// The native stack is kept if the next native code comes after at most one call or return.
Resumption Tiering::go_on(const Bearings& before, bool has_arrived) {
  while (!has_arrived) has_arrived = step();
  if (evaluator_.has_finished()) return Resumption::leaving;
  drop_outdated_code();
  const Bearings now = bearings();
  const bool is_in_step = now.rearrangements == before.rearrangements;
  if (is_in_step && !has_dropped_code_ && now.top < before.top) {
    // The return is undone and left to native code, which must pop its own stack too.
    registers_.record += (before.top - now.top) / cell_size;
    engine_->exchange().words[0] = std::exchange(registers_.record[-1], before.return_word);
    return resume(Resumption::by_returning, nullptr);
  }
  const Code code = entry_here();
  if (code == nullptr) return warm_up();
  if (!is_in_step || has_dropped_code_) return resume(Resumption::afresh, code);
  return resume(now.top > before.top ? Resumption::new_record : Resumption::same_record, code);
}

Resumption Tiering::warm_up() {
  for (;;) {
    if (resting_until_) {
      evaluator_.run_plain();
      return Resumption::leaving;
    }
    while (!step()) {
    }
    if (evaluator_.has_finished()) return Resumption::leaving;
    if (const Code code = entry_here()) return resume(Resumption::afresh, code);
  }
}

Resumption Tiering::resume(Resumption how, Code target) {
  native::Exchange& exchange = engine_->exchange();
  exchange.record = registers_.record;
  exchange.target = target;
  engine_->set_limits();
  return how;
}

// Translating

bool Tiering::is_hot(CodeAddress address) {
  std::uint16_t& arrivals = notebook_[address].arrivals;
  if (arrivals >= hot_arrivals_) return true;
  ++arrivals;
  return false;
}

Code Tiering::entry_here() {
  drop_outdated_code();
  const CodeAddress address = registers_.address();
  native::Note& note = notebook_[address];
  if (note.entry_for == address) return note.entry;
  if (address == CodeSpace::underflow_stub || !is_hot(address)) return nullptr;
  const Code code = translate([&] { return engine_->entry(address); });
  if (code != nullptr) {
    note.entry_for = address;
    note.entry = code;
  }
  return code;
}

// Returns null if there is no new code. Older code may have been dropped then.
template <class Translate>
Code Tiering::translate(Translate work) {
  if (drop_outdated_code() || resting_until_) return nullptr;
  try {
    if (!engine_) {
      engine_ = std::make_unique<native::Engine>(machine_, static_cast<Host&>(*this), notebook_);
    }
    if (!engine_->is_full()) {
      const Clock::time_point start = Clock::now();
      const Code code = work();
      translating_ += Clock::now() - start;
      return code;
    }
    drop_code(true);
    return nullptr;
  } catch (const native::ExecutionRefused&) {
  } catch (const std::bad_alloc&) {
    // The program itself may never need the memory that was refused.
  }
  resting_until_ = Clock::time_point::max();
  notebook_.clear();
  has_dropped_code_ = true;
  return nullptr;
}

// Says whether it has dropped any.
bool Tiering::drop_outdated_code() {
  const bool is_outdated = engine_ && engine_->is_outdated();
  if (is_outdated) [[unlikely]] {
    drop_code(false);
  } else if (is_notebook_outdated_) [[unlikely]] {
    notebook_.clear();
    is_notebook_outdated_ = false;
  }
  return is_outdated;
}

void Tiering::drop_code(bool is_full) {
  const Clock::time_point now = Clock::now();
  const Clock::duration life = now - std::exchange(fresh_at_, now);
  const bool has_paid = std::exchange(translating_, {}) * life_for_each_translation < life;
  waste_ = is_full ? waste_ + most_waste / 2 : has_paid ? 0 : waste_ + 1;
  if (waste_ >= most_waste && !is_eager_ && !resting_until_) resting_until_ = now + rest;
  engine_->drop_code();
  notebook_.clear();
  is_notebook_outdated_ = false;
  has_dropped_code_ = true;
}

}  // namespace mtvm::vm
