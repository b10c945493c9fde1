#include "frontend/statistics/statistics.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "memory/paged_memory.h"
#include "memory/space/paged_space.h"
#include "vm/gc/collector.h"
#include "vm/machine.h"
#include "vm/spaces/code_space.h"

namespace mtvm::frontend {
namespace {

Figures space_figures(memory::PagedSpace& space) {
  const memory::Counters& counters = space.counters();
  return {{"policy", space.policy_name()},
          {"frames", space.frames()},
          {"page_size", space.page_size()},
          {"resident", space.resident_count()},
          {"accesses", counters.accesses},
          {"allocations", counters.allocations},
          {"references", counters.references},
          {"faults", counters.faults},
          {"evictions", counters.evictions},
          {"reads", counters.reads},
          {"writes", counters.writes},
          {"demand_reads", space.read_counters().on_demand},
          {"waits", space.read_counters().waits},
          {"read_ahead", space.read_counters().ahead},
          {"bytes_read", space.store().traffic().bytes_read},
          {"bytes_written", space.store().traffic().bytes_written},
          {"stall_seconds", counters.stall_seconds}};
}

Figures collector_figures(vm::Machine& machine) {
  const vm::CollectorStatistics& collector = machine.collector().statistics();
  return {{"minor", collector.minor},
          {"major", collector.major},
          {"major_on_nodes", collector.major_on_nodes},
          {"max_pause_seconds", collector.max_pause_seconds},
          {"total_pause_seconds", collector.total_pause_seconds},
          {"pages_fetched", collector.pages_fetched},
          {"promoted_bytes", collector.promoted_bytes},
          {"live_bytes", collector.live_bytes},
          {"peak_old_bytes", collector.peak_old_bytes},
          {"peak_symbol_bytes", machine.symbols().spanned_bytes()},
          {"peak_code_bytes", machine.code().spanned_bytes()}};
}

std::string figure_text(const Figure& figure) {
  if (const auto* seconds = std::get_if<double>(&figure.value)) {
    return fmt::format("{:.6f}", *seconds);
  }
  return std::visit([](const auto& value) { return fmt::format("{}", value); }, figure.value);
}

nlohmann::ordered_json figures_json(const Figures& figures) {
  nlohmann::ordered_json object;
  for (const Figure& figure : figures) {
    std::visit([&](const auto& value) { object[std::string(figure.name)] = value; }, figure.value);
  }
  return object;
}

}  // namespace

Statistics gather_statistics(vm::Machine& machine) {
  machine.heap().count_allocations();
  Statistics statistics{machine.instructions(), collector_figures(machine), {}};
  for (const memory::Space space : memory::all_spaces) {
    statistics.spaces[index_of(space)] = space_figures(machine.memory().space(space));
  }
  return statistics;
}

void reset_statistics(vm::Machine& machine) {
  machine.heap().count_allocations();
  machine.memory().reset_counters();
  machine.collector().statistics() = {};
  machine.instructions() = 0;
}

std::string format_table(const Statistics& statistics) {
  const auto label = [](std::string_view text) { return fmt::format("\n{:<22}", text); };
  const auto cell = [](const auto& value) { return fmt::format(" {:>13}", value); };

  std::string table = label("space").substr(1);
  for (const memory::Space space : memory::all_spaces) table += cell(name_of(space));
  for (std::size_t row = 0; row < statistics.spaces.front().size(); ++row) {
    table += label(statistics.spaces.front()[row].name);
    for (const Figures& space : statistics.spaces) table += cell(figure_text(space[row]));
  }
  table += '\n' + label("instructions") + cell(statistics.instructions);
  for (const Figure& figure : statistics.collector) {
    table += label(fmt::format("gc {}", figure.name)) + cell(figure_text(figure));
  }
  return table + '\n';
}

std::string format_json(const Statistics& statistics) {
  nlohmann::ordered_json root;
  root["instructions"] = statistics.instructions;
  root["gc"] = figures_json(statistics.collector);
  for (const memory::Space space : memory::all_spaces) {
    root["spaces"][std::string(name_of(space))] = figures_json(statistics.spaces[index_of(space)]);
  }
  return root.dump(2, ' ', false, nlohmann::ordered_json::error_handler_t::replace) + '\n';
}

}  // namespace mtvm::frontend
