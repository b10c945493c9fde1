#include "frontend/repl/evaluation.h"

#include <algorithm>
#include <array>

#include "memory/paged_memory.h"
#include "vm/io/file_table.h"
#include "vm/io/printer.h"

namespace mtvm::frontend {
namespace {

// A level says how things stand, where a counter accumulates.
bool is_level(const Figure& figure) {
  constexpr auto levels = std::to_array<std::string_view>(
      {"frames", "page_size", "resident", "max_pause_seconds", "live_bytes", "peak_old_bytes"});
  return std::ranges::find(levels, figure.name) != levels.end();
}

// A counter that has gone down was reset by the program, and has counted only since.
template <class Number>
void take_away(Number* later, const Number* earlier) {
  if (later != nullptr && *later >= *earlier) *later -= *earlier;
}

void take_away(Figures& later, const Figures& earlier) {
  for (std::size_t index = 0; index < later.size(); ++index) {
    if (is_level(later[index])) continue;
    auto* value = &later[index].value;
    take_away(std::get_if<std::uint64_t>(value), std::get_if<std::uint64_t>(&earlier[index].value));
    take_away(std::get_if<double>(value), std::get_if<double>(&earlier[index].value));
  }
}

vm::OutputFile& standard_output(vm::Machine& machine) {
  return machine.state<vm::FileTable>().output(1);
}

}  // namespace

Evaluation::Evaluation(Session& session)
    : session_(session), before_(gather_statistics(session.machine())), after_(before_) {}

void Evaluation::run_and_print(const Source& source) { run(source, true); }

void Evaluation::run_silently(const Source& source) { run(source, false); }

void Evaluation::run(const Source& source, bool prints) {
  vm::Machine& machine = session_.machine();
  Statistics start = gather_statistics(machine);
  bool has_run = false;  // A comment or a blank line leaves the last figures as they are.
  const auto record = [&] {
    if (!std::exchange(has_run, true)) before_ = std::move(start);
    after_ = gather_statistics(machine);
    was_observed_ = machine.memory().pager(memory::Space::heap).observed();
  };
  try {
    session_.evaluate(source, [&](vm::Value value) {
      record();
      if (prints) print(value);
    });
  } catch (...) {
    record();
    throw;
  }
}

Statistics Evaluation::last_cost() const {
  Statistics cost = after_;
  take_away(&cost.instructions, &before_.instructions);
  take_away(cost.collector, before_.collector);
  for (std::size_t index = 0; index < cost.spaces.size(); ++index) {
    take_away(cost.spaces[index], before_.spaces[index]);
  }
  return cost;
}

void Evaluation::show(std::string_view text) {
  vm::OutputFile& output = standard_output(session_.machine());
  if (!output.at_line_start()) output.put('\n');
  output.put(text);
  output.finish();
}

void Evaluation::print(vm::Value value) {
  if (value == vm::Value::unspecified()) return;
  vm::Machine& machine = session_.machine();
  vm::Heap& heap = machine.heap();
  const bool is_several = heap.is(value, vm::Kind::values);
  const std::uint64_t count = is_several ? heap.header(value).length() : 1;
  for (std::uint64_t index = 0; index < count; ++index) {
    show("");
    vm::print(machine, is_several ? heap.field(value, index) : value, vm::PrintStyle::write,
              standard_output(machine));
    standard_output(machine).put('\n');
  }
  standard_output(machine).finish();
}

}  // namespace mtvm::frontend
