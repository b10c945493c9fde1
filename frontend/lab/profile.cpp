#include "frontend/lab/profile.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "frontend/lab/presentation/table.h"
#include "vm/spaces/code_space.h"

namespace mtvm::frontend::lab {

namespace {

using Faults = Profile::Faults;
using FaultsByName = std::map<Table::Row, Faults>;

std::uint64_t sum_of(const Faults& faults) {
  return std::accumulate(faults.begin(), faults.end(), std::uint64_t{0});
}

void add_faults(Faults& total, const Faults& more) {
  std::ranges::transform(total, more, total.begin(), std::plus{});
}

// Shows the rows that lead in each space, so that a quiet space is not crowded out by a busy one.
Table profile_table(Table::Row header, const FaultsByName& entries, const Faults& by_collector) {
  constexpr std::size_t rows_a_space = 12;
  Faults least_shown{};
  for (std::size_t space = 0; space < memory::space_count; ++space) {
    std::vector<std::uint64_t> counts(rows_a_space, 1);
    for (const auto& entry : entries) counts.push_back(entry.second[space]);
    std::ranges::sort(counts, std::greater{});
    least_shown[space] = counts[rows_a_space - 1];
  }

  Table table{.header = std::move(header)};
  table.text_columns = table.header.size();
  for (const memory::Space space : memory::all_spaces) table.header.emplace_back(name_of(space));
  table.header.emplace_back("all");
  Faults total{};
  const auto add_row = [&](Table::Row row, Faults faults) {
    row.resize(table.text_columns);
    std::ranges::transform(faults, std::back_inserter(row), grouped);
    row.push_back(grouped(sum_of(faults)));
    table.rows.push_back(std::move(row));
    add_faults(total, faults);
  };

  std::vector<std::pair<Table::Row, Faults>> ranked(entries.begin(), entries.end());
  std::ranges::stable_sort(ranked, std::greater{},
                           [](const auto& entry) { return sum_of(entry.second); });
  Faults others{};
  for (const auto& [name, faults] : ranked) {
    if (std::ranges::equal(faults, least_shown, std::less{})) {
      add_faults(others, faults);
    } else {
      add_row(name, faults);
    }
  }
  if (sum_of(others) > 0) add_row({"(others)"}, others);
  add_row({"(collector)"}, by_collector);
  add_row({"total"}, total);
  return table;
}

}  // namespace

void Profile::faulted(memory::Space space, memory::PageId /*page*/, memory::Actor actor) {
  if (!finished_) {
    Faults& faults = actor == memory::Actor::collector
                         ? by_collector_
                         : by_address_[session_.machine().code().current()];
    ++faults[index_of(space)];
  }
}

std::string Profile::finish() {
  finished_ = true;
  vm::Machine& machine = session_.machine();
  FaultsByName by_procedure;
  FaultsByName by_line;
  for (const auto& [address, faults] : by_address_) {
    const vm::Origin origin = machine.code().origin(address);
    const std::optional<Location> location = session_.sources().locate(origin.position);
    const std::string procedure = origin.procedure.is_true()
                                      ? machine.symbols().name(origin.procedure)
                                  : location ? "(top level)"
                                             : "(machine)";
    const std::string file = location ? location->source->name : "";
    add_faults(by_procedure[{procedure, file}], faults);
    add_faults(by_line[{location ? fmt::format("{}:{}", file, location->line) : "-", procedure}],
               faults);
  }
  return fmt::format("faults by procedure\n{}\nfaults by line\n{}",
                     as_text(profile_table({"procedure", "file"}, by_procedure, by_collector_)),
                     as_text(profile_table({"line", "procedure"}, by_line, by_collector_)));
}

}  // namespace mtvm::frontend::lab
