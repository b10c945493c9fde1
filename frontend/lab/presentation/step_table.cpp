#include "frontend/lab/presentation/step_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "frontend/lab/messages.h"
#include "frontend/lab/presentation/table.h"
#include "memory/trace/page_numbering.h"
#include "memory/trace/replay/steps.h"

namespace mtvm::frontend::lab {

namespace {

void limit_step_cells(std::uint64_t cells) {
  constexpr std::uint64_t most_cells = 2'000'000;
  if (cells > most_cells) {
    throw std::invalid_argument(
        fmt::format("--steps prints at most {} cells; take fewer references, frames or policies",
                    grouped(most_cells)));
  }
}

std::string step_table(std::span<const memory::PageId> string, const Contender& contender,
                       std::uint64_t frames, std::size_t frames_shown) {
  const auto spell = [](memory::PageId page) { return std::to_string(number(page)); };
  Table table{.header = {"step", "page"}, .text_columns = 0};
  for (std::size_t frame = 1; frame <= frames_shown; ++frame) {
    table.header.push_back(fmt::format("frame {}", frame));
  }
  table.header.insert(table.header.end(), {"result", "victim"});
  std::size_t faults = 0;
  memory::trace::replay_steps(string, {contender.kind, frames}, [&](const auto& step) {
    Table::Row row{std::to_string(table.rows.size() + 1), spell(step.page)};
    for (std::size_t frame = 0; frame < frames_shown; ++frame) {
      row.push_back(frame < step.frames.size() ? spell(step.frames[frame]) : "-");
    }
    row.emplace_back(step.fault ? "fault" : "hit");
    row.push_back(step.victim ? spell(*step.victim) : "");
    table.rows.push_back(std::move(row));
    faults += step.fault ? 1 : 0;
  });
  return fmt::format("{} with {} frames\n{}{} references, {} faults\n", printable(contender.name),
                     frames, as_text(table), string.size(), faults);
}

}  // namespace

std::string step_tables(const TraceSource& source, const Question& question) {
  constexpr std::uint64_t other_columns = 4;
  std::vector<memory::PageId> string;
  memory::trace::PageNumbering numbering;
  const std::unique_ptr<memory::trace::Reader> reader = source.open();
  memory::trace::for_each_event(*reader, [&](memory::PageId page, auto event) {
    if (event.is_reference()) {
      string.push_back(page);
      numbering.number_of(page);
      limit_step_cells(string.size() * other_columns);
    }
  });

  print_warning(reader->warning());

  const std::string space = printable(reader->stream().space);
  std::string text;
  std::uint64_t cells = 0;
  for (const Contender& contender : question.contenders) {
    for (const std::uint64_t frames : question.frames.resolve(numbering.size())) {
      const std::uint64_t shown = std::min(frames, numbering.size());
      limit_step_cells(cells += string.size() * (shown + other_columns));
      text += text.empty() ? "" : "\n";
      text += space.empty() ? "" : space + ": ";
      text += step_table(string, contender, frames, shown);
    }
  }
  return text;
}

}  // namespace mtvm::frontend::lab
