#pragma once

// The results of studies as text: tables, CSV and JSON (results.cpp), an HTML report (report.cpp),
// and the steps of a replay (step_table.cpp).

#include <span>
#include <string>
#include <vector>

#include "frontend/lab/cost_model.h"
#include "frontend/lab/presentation/table.h"
#include "frontend/lab/study/study.h"

namespace mtvm::frontend::lab {

// "heap: 1,234 references to 56 pages of 4096 bytes"
std::string summary_of(const Study& study);
// The subject's path, followed by the summary.
enum class Folders : std::uint8_t { shown, hidden };
std::string title_of(const Study& study, Folders folders = Folders::shown);

// The next two tables keep references to their arguments, which must outlive them.

// Faults, with a row for each number of frames and a column for each policy.
LongTable fault_table(const Study& study);
// Every count, with a row for each combination.
LongTable detail_table(const Study& study, const CostModel& costs);

// Sentences to print below a table. One may say that there are too few pages to tell the policies
// apart. Others give the worst case of Belady's anomaly for each policy that shows it.
std::vector<std::string> remarks_on(const Study& study);

void write_results_as_text(std::span<const Study> studies, const CostModel& costs, bool detailed,
                           const TextSink& sink);
void write_results_as_csv(std::span<const Study> studies, const CostModel& costs,
                          const TextSink& sink);
void write_results_as_json(std::span<const Study> studies, const CostModel& costs,
                           const TextSink& sink);

// Returns a self-contained HTML document. The studies must have been made with `wants_activity`,
// and all with the same policies, of which OPT is one.
std::string html_report(std::span<const Study> studies, const CostModel& costs,
                        std::span<const std::string> command);

// The textbook table for each combination: a row for each reference, with the frames after it,
// whether it hit, and its victim. Throws std::invalid_argument if that would be too much to read.
std::string step_tables(const TraceSource& source, const Question& question);

}  // namespace mtvm::frontend::lab
