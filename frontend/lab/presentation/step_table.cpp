#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "frontend/lab/messages.h"
#include "frontend/lab/presentation/results.h"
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

// A reference string, cut wherever the trace flushes the frames.
using StringParts = std::vector<std::vector<memory::PageId>>;

std::string step_table(const StringParts& parts, const memory::trace::Reader& reader,
                       const Contender& contender, std::uint64_t frames, std::size_t frames_shown) {
  Table table{.header = {"step", "page"}, .text_columns = 0};
  for (std::size_t frame = 1; frame <= frames_shown; ++frame) {
    table.header.push_back(fmt::format("frame {}", frame));
  }
  table.header.insert(table.header.end(), {"result", "victim"});
  std::size_t references = 0;
  std::size_t faults = 0;
  const auto add_row = [&](const memory::trace::ReplayStep& step) {
    Table::Row row{std::to_string(++references), reader.name_of(step.page)};
    for (std::size_t frame = 0; frame < frames_shown; ++frame) {
      row.push_back(frame < step.frames.size() ? reader.name_of(step.frames[frame]) : "-");
    }
    row.emplace_back(step.fault ? "fault" : "hit");
    row.push_back(step.victim ? reader.name_of(*step.victim) : "");
    table.rows.push_back(std::move(row));
    faults += step.fault ? 1 : 0;
  };
  for (const std::vector<memory::PageId>& part : parts) {
    if (&part != &parts.front()) table.rows.push_back({"", "flush"});
    memory::trace::replay_steps(part, {contender.kind, frames}, add_row);
  }
  return fmt::format("{} with {} frames\n{}{} references, {} faults\n", printable(contender.name),
                     frames, as_text(table), references, faults);
}

}  // namespace

std::string step_tables(const TraceSource& source, const Question& question) {
  constexpr std::uint64_t other_columns = 4;
  StringParts parts(1);
  std::uint64_t rows = 0;
  memory::trace::PageNumbering numbering;
  const std::unique_ptr<memory::trace::Reader> reader = source.open();
  memory::trace::for_each_event(*reader, [&](memory::PageId page, memory::trace::Event event) {
    if (event.is_reference()) {
      parts.back().push_back(page);
      numbering.number_of(page);
    } else if (event.action == memory::trace::Action::flush) {
      parts.emplace_back();
    } else {
      return;
    }
    limit_step_cells(++rows * other_columns);
  });
  // A string given with --refs needs no note on how it was read, since the table shows that.
  if (source.subject != references_option) print_account(source.subject, reader->account());

  const std::string space = printable(reader->stream().space);
  std::string text;
  std::uint64_t cells = 0;
  for (const Contender& contender : question.contenders) {
    for (const std::uint64_t frames : question.frames.resolve(numbering.size())) {
      const std::uint64_t shown = std::min(frames, numbering.size());
      limit_step_cells(cells += rows * (shown + other_columns));
      text += text.empty() ? "" : "\n";
      text += space.empty() ? "" : space + ": ";
      text += step_table(parts, *reader, contender, frames, shown);
    }
  }
  return text;
}

}  // namespace mtvm::frontend::lab
