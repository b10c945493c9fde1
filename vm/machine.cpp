#include "vm/machine.h"

#include <atomic>

#include "memory/paged_memory.h"
#include "vm/evaluator/evaluator.h"
#include "vm/gc/collector.h"
#include "vm/gc/marking_rules.h"
#include "vm/machine_options.h"
#include "vm/spaces/code_space.h"
#include "vm/spaces/stack.h"

namespace mtvm::vm {

using memory::Space;

namespace {

std::unique_ptr<MachineOptions> completed(const MachineOptions& given) {
  auto options = std::make_unique<MachineOptions>(given);
  options->memory.remote.layout_version = marking_rules().layout_version();
  options->memory.heap_starts_at_home = options->native != NativeCode::off;
  return options;
}

}  // namespace

Machine::Machine(const MachineOptions& options)
    : options_(completed(options)),
      memory_(std::make_unique<memory::PagedMemory>(
          options_->memory, std::array{Heap::capacity(options.collector), Stack::capacity(options),
                                       SymbolSpace::capacity, CodeSpace::capacity})),
      heap_(memory_->pager(Space::heap), attention_, options_->collector),
      symbols_(memory_->pager(Space::symbol), heap_, attention_, options_->collector),
      stack_(std::make_unique<Stack>(memory_->pager(Space::stack), heap_, attention_, options)),
      code_(std::make_unique<CodeSpace>(memory_->pager(Space::code), symbols_,
                                        options.collector.stress)),
      collector_(std::make_unique<Collector>(*this)) {}

Machine::~Machine() = default;

Value Machine::call(Value procedure, std::span<const Value> arguments) {
  return state<Evaluator>().run(procedure, arguments);
}

std::size_t Machine::next_state_index() {
  static std::atomic<std::size_t> next{0};
  return next++;
}

void Machine::add_state(States& states, std::size_t index, std::shared_ptr<void> state) {
  if (index >= states.size()) states.resize(index + 1);
  states[index] = std::move(state);
}

struct Machine::PreviewBookmark::Saved {
  Nursery::Bookmark nursery;
  Stack::Bookmark stack;
  CodeAddress place;
  std::span<const Value> arguments;
};

Machine::PreviewBookmark::PreviewBookmark(Machine& machine)
    : machine_(machine),
      saved_(new Saved{machine.heap_.nursery().bookmark(), machine.stack().bookmark(),
                       machine.code().current(), machine.primitive_arguments_}) {
  machine.attention_.set_deferred(true);
}

Machine::PreviewBookmark::~PreviewBookmark() {
  machine_.attention_.set_deferred(false);
  machine_.heap_.return_to(saved_->nursery);
  machine_.stack().return_to(saved_->stack);
  machine_.code().suspend(saved_->place);
  machine_.primitive_arguments_ = saved_->arguments;
  machine_.preview_states_.clear();
}

}  // namespace mtvm::vm
