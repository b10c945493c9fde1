#include "frontend/cli/options/lab_options.h"
#include "frontend/lab/messages.h"
#include "frontend/lab/presentation/results.h"
#include "frontend/lab/presentation/table.h"
#include "frontend/session/exit_status.h"
#include "memory/option_values.h"

namespace mtvm::frontend {

int replay_command(CommandLine& line) {
  lab::TraceChoice traces;
  lab::InquiryOptions asked;
  bool steps = false;
  line.operands("TRACE...", traces.paths);
  add_reading_options(line, traces);
  add_inquiry_options(line, asked);
  line.flag("--steps", "Print the frames, hit or fault, and victim at each reference", steps);
  line.option("--memory", "SIZE",
              "For the simulations' tables; those that do not fit wait for another pass (default "
              "1G, or what fits a small machine)",
              [&](const std::string& text) {
                asked.memory.budget = memory::parse_size(text);
                asked.memory.budget_is_explicit = true;
              });
  line.parse();
  if (steps &&
      (asked.csv || asked.json || !(asked.plot + asked.plot_pages + asked.report).empty())) {
    throw UsageError("--steps prints its own table, and no CSV, JSON, plot or report");
  }
  asked.prints_aside = line.takes_standard_output();
  lab::Inquiry inquiry(asked);

  std::string tables;
  std::vector<lab::Study> studies;
  for (const lab::TraceSource& source : sources_of(traces)) {
    if (steps) {
      tables += tables.empty() ? "" : "\n";
      if (traces.paths.size() > 1) tables += lab::printable(source.subject) + '\n';
      tables += step_tables(source, inquiry.question());
    } else {
      studies.push_back(conduct(source, inquiry.question()));
    }
  }
  if (steps) {
    lab::print_result(tables);
  } else {
    inquiry.present(studies);
  }
  return exit_status::success;
}

}  // namespace mtvm::frontend
