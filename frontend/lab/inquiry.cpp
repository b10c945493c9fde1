#include "frontend/lab/inquiry.h"

#include <sched.h>

#include <algorithm>
#include <utility>

#include "frontend/lab/messages.h"
#include "frontend/lab/presentation/plots.h"
#include "frontend/lab/presentation/results.h"
#include "frontend/lab/scheme_policy.h"
#include "memory/option_values.h"
#include "memory/space/budget.h"
#include "policies/offline/opt.h"

namespace mtvm::frontend::lab {

namespace {

// std::thread::hardware_concurrency may count cores that `taskset` has ruled out.
unsigned usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

}  // namespace

Inquiry::Inquiry(InquiryOptions options) : options_(std::move(options)) {
  if (options_.csv && options_.json) throw std::invalid_argument("choose one of --csv and --json");
  choose_contenders();
  question_.frames = FrameCounts(options_.frames);
  question_.threads = options_.jobs != 0 ? options_.jobs : usable_cores();
  // A smaller budget would save little beside what the process takes anyway, and would cost many
  // passes over the trace.
  constexpr std::uint64_t least_memory = std::uint64_t{8} << 20U;
  question_.memory = std::max(least_memory, memory::budget_in_force(options_.memory));
  question_.wants_activity = !options_.plot_pages.empty() || !options_.report.empty();
  open_outputs();
}

void Inquiry::choose_contenders() {
  const bool unnamed = options_.policies.empty() && options_.policy_files.empty();
  std::vector<Contender>& contenders = question_.contenders;
  contenders = parse_contenders(unnamed ? memory::split_list(default_policies) : options_.policies);
  const bool draws_opt = !options_.plot.empty() || !options_.report.empty();
  for (const std::string& path : options_.policy_files) {
    const auto& kind = scripted_.emplace_back(load_policy_file(path));
    kind->make(1);  // Loads the file, so that its errors come now.
    const bool taken = std::ranges::count(contenders, kind->name, &Contender::name) != 0 ||
                       kind->name == policies::Opt::name;
    contenders.push_back({taken ? path : kind->name, kind.get()});
  }
  if (draws_opt && std::ranges::none_of(contenders, &Contender::is_opt)) {
    contenders.push_back({policies::Opt::name, nullptr});
    opt_is_for_pictures_ = true;
  }
}

// The files' extensions are checked, so that an option whose value was left out cannot take the
// trace's name for its own and overwrite the trace.
void Inquiry::open_outputs() {
  const auto open_picture = [](std::optional<memory::OutputFile>& file, const std::string& path) {
    if (!path.empty()) {
      picture_format_of(path);
      file.emplace(path);
    }
  };
  open_picture(plot_, options_.plot);
  open_picture(plot_pages_, options_.plot_pages);
  if (const std::string& path = options_.report; !path.empty()) {
    if (!path.ends_with(".html") && !path.ends_with(".htm") &&
        path != memory::standard_stream_path) {
      throw std::invalid_argument("a report's name must end in .html: '" + path + "'");
    }
    report_.emplace(path);
  }
}

void Inquiry::print_results(std::span<const Study> studies) const {
  constexpr std::size_t piece_size = std::size_t{1} << 16U;
  const auto print = options_.prints_aside ? print_aside : print_result;
  std::string pending;
  const TextSink sink = [&](std::string_view text) {
    if ((pending += text).size() >= piece_size) print(std::exchange(pending, {}));
  };
  if (options_.json || options_.csv) {
    for (const Study& study : studies) print_reading(study.subject, study.reading);
    (options_.json ? write_results_as_json : write_results_as_csv)(studies, options_.costs, sink);
  } else {
    write_results_as_text(studies, options_.costs, options_.details, sink);
  }
  print(pending);
}

void Inquiry::present(std::span<const Study> studies) {
  std::vector<Study> asked(studies.begin(), studies.end());
  for (Study& study : asked) {
    study.contenders.resize(study.contenders.size() - (opt_is_for_pictures_ ? 1 : 0));
  }
  print_results(asked);
  if (plot_) plot_->commit(plot_faults(studies, picture_format_of(options_.plot)));
  if (plot_pages_) {
    plot_pages_->commit(plot_activity(studies, picture_format_of(options_.plot_pages)));
  }
  if (report_) report_->commit(html_report(studies, options_.costs, options_.command));
}

}  // namespace mtvm::frontend::lab
