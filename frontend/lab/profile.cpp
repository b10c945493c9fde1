#include "frontend/lab/profile.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "frontend/compiler/compiler.h"
#include "frontend/lab/presentation/table.h"
#include "memory/paged_memory.h"
#include "memory/space/page_reader.h"
#include "vm/evaluator/evaluator.h"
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

// A row is shown if it is among the leaders in any one space, so that a space with few faults is
// not crowded out by one with many. The other rows are summed.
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

// An opcode may stand for a fused run of instructions. If the last of them is a call, returns its
// address.
std::optional<vm::CodeAddress> final_call(vm::CodeAddress address, vm::Opcode opcode) {
  const std::span<const vm::Step> steps = vm::run_of(opcode);
  const vm::Opcode last = vm::opcode_of(steps.back());
  if (!traits(last).is_call() && last != vm::Opcode::TailCall &&
      last != vm::Opcode::TailCallClosure) {
    return std::nullopt;
  }
  for (const vm::Step step : steps.first(steps.size() - 1)) {
    address = address + static_cast<int>(traits(vm::opcode_of(step)).words);
  }
  return address;
}

}  // namespace

Profile::Profile(Session& session) : session_(session) {
  session.machine().state<vm::Evaluator>().tracer() = [this](vm::CodeAddress address,
                                                             vm::Opcode opcode) {
    note_run(address, opcode);
    return opcode;
  };
  session.machine().code().free_watcher() = [this](const vm::CodeSpace::Object& object) {
    retire(object.start(), object.end());
  };
}

void Profile::note_run(vm::CodeAddress address, vm::Opcode opcode) {
  if (call_in_progress_) {
    if (Culprit* caller = last_caller_of(address)) *caller = responsible_for(*call_in_progress_);
  }
  call_in_progress_ = final_call(address, opcode);
}

Profile::Culprit* Profile::last_caller_of(vm::CodeAddress address) {
  const std::span<const Compiler::CodeRange> ranges = session_.compiler().system_code();
  const auto range = std::ranges::upper_bound(ranges, address, {}, &Compiler::CodeRange::end);
  if (range == ranges.end() || address < range->start) return nullptr;
  return &last_callers_.try_emplace(range->start, vm::CodeSpace::underflow_stub).first->second;
}

Profile::Culprit Profile::responsible_for(vm::CodeAddress address) {
  const Culprit* caller = last_caller_of(address);
  return caller != nullptr ? *caller : Culprit{address};
}

const Profile::Place* Profile::place_of(const Culprit& culprit) {
  if (const auto* const* known = std::get_if<const Place*>(&culprit)) return *known;
  vm::Machine& machine = session_.machine();
  // Passes over the built-in procedures that were inlined there, to the program's call of them.
  for (vm::Origin origin = machine.code().origin(std::get<vm::CodeAddress>(culprit));;
       origin = machine.code().origin(origin.caller)) {
    Place place;
    bool is_the_users = false;
    session_.sources().peek(origin.position, [&](const Location& location) {
      const std::string& file = location.source->name;
      place = {"(top level)", file, fmt::format("{}:{}", file, location.line)};
      is_the_users = !location.source->is_system;
    });
    if (!is_the_users && origin.caller != vm::OriginId::none) continue;
    if (origin.procedure.is_true()) place.procedure = machine.symbols().name(origin.procedure);
    return &*known_places_.insert(std::move(place)).first;
  }
}

void Profile::retire(vm::CodeAddress start, vm::CodeAddress end) {
  memory::PagedSpace& pages = session_.machine().memory().space(memory::Space::symbol);
  constexpr std::uint64_t buffer_pages = 4;
  memory::PageReader reader(pages, buffer_pages * pages.page_size());
  session_.machine().symbols().read_uncounted(reader, [&] {
    for (auto& [procedure, caller] : last_callers_) {
      if (caller >= Culprit{start} && caller < Culprit{end}) caller = place_of(caller);
    }
    for (auto entry = by_culprit_.lower_bound(start);
         entry != by_culprit_.end() && entry->first < Culprit{end};
         entry = by_culprit_.erase(entry)) {
      add_faults(by_culprit_[place_of(entry->first)], entry->second);
    }
  });
}

void Profile::faulted(memory::Space space, memory::PageId /*page*/, memory::Actor actor) {
  if (!finished_) {
    Faults& faults = actor == memory::Actor::collector
                         ? by_collector_
                         : by_culprit_[responsible_for(session_.machine().code().current())];
    ++faults[index_of(space)];
  }
}

std::string Profile::finish() {
  finished_ = true;
  vm::Machine& machine = session_.machine();
  machine.state<vm::Evaluator>().tracer() = nullptr;
  machine.code().free_watcher() = nullptr;
  FaultsByName by_procedure;
  FaultsByName by_line;
  for (const auto& [culprit, faults] : by_culprit_) {
    const Place& place = *place_of(culprit);
    add_faults(by_procedure[{place.procedure, place.file}], faults);
    add_faults(by_line[{place.line, place.procedure}], faults);
  }
  return fmt::format("faults by procedure\n{}\nfaults by line\n{}",
                     as_text(profile_table({"procedure", "file"}, by_procedure, by_collector_)),
                     as_text(profile_table({"line", "procedure"}, by_line, by_collector_)));
}

}  // namespace mtvm::frontend::lab
