#include "frontend/session/session.h"

#include <algorithm>

#include "frontend/compiler/compiler.h"
#include "frontend/primitives/paging.h"
#include "frontend/session/large_stack.h"
#include "frontend/statistics/statistics.h"
#include "memory/paged_memory.h"
#include "memory/system/usable_memory.h"

namespace mtvm::frontend {

Session::Session(const SessionOptions& options)
    : machine_(options.machine),
      sources_(machine_),
      compiler_(std::make_unique<Compiler>(machine_, options.optimize)),
      runtime_(make_runtime(machine_, sources_, *compiler_, options.search_path)),
      large_stack_(std::make_unique<LargeStack>(std::min(
          std::uint64_t{1} << 30, memory::address_space_limit() / options.stack_divisor))) {
  language_ = options.language->make(*this);
}

Session::~Session() = default;

vm::Value Session::run_program(const Source& source) { return run(source, true, {}); }

vm::Value Session::evaluate(const Source& source,
                            const std::function<void(vm::Value)>& each_value) {
  return run(source, false, each_value);
}

vm::Value Session::run(const Source& source, bool is_program,
                       const std::function<void(vm::Value)>& each_value) {
  vm::Value result = vm::Value::unspecified();
  const Sources::Hold text = sources_.hold(source.position(0));
  const bool wants_counts = mentions_paging_stats(source.text);
  large_stack_->run([&] {
    const Translation next_part =
        is_program ? language_->translate_program(source) : language_->translate_entry(source);
    for (bool is_first = true;; is_first = false) {
      const std::optional<vm::Value> thunk = compile_next(next_part, wants_counts);
      if (!thunk) return;
      if (is_program && is_first) start_counting();
      result = machine_.call(*thunk, {});
      if (each_value) each_value(result);
    }
  });
  return result;
}

std::optional<vm::Value> Session::compile_next(const Translation& next_part, bool wants_counts) {
  core::Batch batch;
  if (!next_part(batch)) return std::nullopt;
  const bool is_whole = batch.units.back().closed;
  if (wants_counts && !is_whole) machine_.memory().set_observed(true);
  return compiler_->compile(batch,
                            is_whole ? Compiler::Purpose::program : Compiler::Purpose::forms);
}

void Session::start_counting() {
  reset_statistics(machine_);
  machine_.memory().start_counting();
}

vm::Value Session::call(vm::Value procedure, std::span<const vm::Value> arguments) {
  return machine_.call(procedure, arguments);
}

vm::Value Session::system_value(std::string_view name) {
  core::Global& global = runtime_->global(name);
  if (!system_values_.contains(&global)) {
    core::Batch batch;
    batch.units = {
        {{batch.arena.make<core::GlobalReference>(vm::SourcePosition::unknown, &global)}}};
    runtime_->complete(batch, {&global});
    const vm::Value value = machine_.call(compiler_->compile(batch, Compiler::Purpose::eval), {});
    system_values_[&global] = machine_.symbols().add_cell(value);
  }
  return machine_.symbols().load(system_values_[&global]);
}

void Session::on_large_stack(const std::function<void()>& work) { large_stack_->run(work); }

void Session::recover() {
  on_large_stack([&] { call(system_value("%reset-dynamic-state!"), {}); });
  language_->recover();
}

}  // namespace mtvm::frontend
