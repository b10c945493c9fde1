#include "frontend/repl/evaluation.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "memory/paged_memory.h"
#include "vm/io/file_table.h"

namespace mtvm::frontend {
namespace {

// A level, such as the number of frames, is shown as it is now. Every other figure is a counter,
// and is shown as its growth during the entry.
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

Statistics difference(const Cost& cost) {
  Statistics added = cost.after;
  take_away(&added.instructions, &cost.before.instructions);
  take_away(added.collector, cost.before.collector);
  for (std::size_t index = 0; index < added.spaces.size(); ++index) {
    take_away(added.spaces[index], cost.before.spaces[index]);
  }
  return added;
}

template <class Number>
Number figure_named(const Figures& figures, std::string_view name) {
  return std::get<Number>(std::ranges::find(figures, name, &Figure::name)->value);
}

vm::FileSink& standard_output(vm::Machine& machine) {
  return machine.state<vm::FileTable>().output(1);
}

}  // namespace

std::string format_counts(const Cost& cost) {
  Statistics added = difference(cost);
  std::erase_if(added.collector, [](const Figure& figure) {
    return figure.name != "minor" && figure.name != "major";
  });
  if (cost.was_observed) return format_table(added);

  for (Figures& space : added.spaces) {
    for (Figure& figure : space) {
      if (figure.name == "accesses" || figure.name == "references") figure.value = std::string("-");
    }
  }
  std::string table = format_table(added);
  const std::size_t row = table.find("instructions");
  table.erase(row, table.find('\n', row) + 1 - row);
  return table + "; ,stats EXPR also counts accesses, references and instructions\n";
}

std::string format_times(const Cost& cost, double real_seconds, double processor_seconds) {
  const Statistics added = difference(cost);
  std::uint64_t faults = 0;
  double stall = 0;
  for (const Figures& space : added.spaces) {
    faults += figure_named<std::uint64_t>(space, "faults");
    stall += figure_named<double>(space, "stall_seconds");
  }
  return fmt::format(
      "; {:.3f} s real, {:.3f} s CPU, {:.3f} s collecting, {:.3f} s waiting for stores, {} "
      "fault{}\n",
      real_seconds, processor_seconds, figure_named<double>(added.collector, "total_pause_seconds"),
      stall, faults, faults == 1 ? "" : "s");
}

Evaluation::Evaluation(Session& session) : session_(session) {
  cost_.before = cost_.after = gather_statistics(session.machine());
}

void Evaluation::run_and_print(const Source& source) { run(source, true); }

void Evaluation::run_silently(const Source& source) { run(source, false); }

void Evaluation::run(const Source& source, bool prints) {
  vm::Machine& machine = session_.machine();
  Statistics start = gather_statistics(machine);
  bool has_run = false;  // A comment or a blank line leaves the last figures as they are.
  const auto record = [&] {
    if (!std::exchange(has_run, true)) cost_.before = std::move(start);
    cost_.after = gather_statistics(machine);
    cost_.was_observed = machine.memory().pager(memory::Space::heap).observed();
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

void Evaluation::show(std::string_view text) {
  vm::FileSink& output = standard_output(session_.machine());
  if (!output.at_line_start()) output.put('\n');
  output.put(text);
  output.finish();
}

void Evaluation::print(vm::Value value) {
  vm::FileSink& output = standard_output(session_.machine());
  session_.language().print_result(value, [&]() -> vm::Sink& {
    show("");
    return output;
  });
  output.finish();
}

}  // namespace mtvm::frontend
