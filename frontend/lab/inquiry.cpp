#include "frontend/lab/inquiry.h"

#include <sched.h>

#include <algorithm>
#include <utility>

#include "frontend/lab/presentation/plots.h"
#include "frontend/lab/presentation/report.h"
#include "frontend/lab/presentation/results.h"
#include "frontend/lab/scheme_policy.h"

namespace mtvm::frontend::lab {

namespace {

using memory::trace::Output;

constexpr std::string_view default_policies = "fifo,dll-lru,clock,opt";

unsigned usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

std::unique_ptr<Output> output_if_named(const std::string& path) {
  return path.empty() ? nullptr : std::make_unique<Output>(path);
}

void write_whole(Output& output, std::string_view bytes) {
  output.write(bytes);
  output.commit();
}

}  // namespace

Inquiry::Inquiry(InquiryOptions options) : options_(std::move(options)) {
  if (options_.csv && options_.json) {
    throw std::invalid_argument("choose one of --csv and --json");
  }
  const bool unnamed = options_.policies.empty() && options_.policy_files.empty();
  std::vector<Contender>& contenders = question_.contenders;
  contenders = parse_contenders(unnamed ? default_policies : options_.policies);
  question_.frames = FrameCounts(options_.frames);
  question_.threads = options_.jobs != 0 ? options_.jobs : usable_cores();
  question_.wants_activity = !options_.plot_pages.empty() || !options_.report.empty();
  for (const std::string& path : options_.policy_files) {
    const auto& kind = scripted_.emplace_back(load_policy_file(path));
    kind->make(1);  // Loads the file, so that its errors come now.
    const bool taken = std::ranges::count(contenders, kind->name, &Contender::name) != 0;
    contenders.push_back({taken ? path : kind->name, kind.get()});
  }
  if ((!options_.plot.empty() || !options_.report.empty()) &&
      std::ranges::count(contenders, nullptr, &Contender::kind) == 0) {
    contenders.push_back({policies::Opt::name, nullptr});
    opt_is_for_pictures_ = true;
  }
  for (const std::string& path : {options_.plot, options_.plot_pages}) {
    if (!path.empty()) {
      picture_format_of(path);
    }
  }
  // So that leaving out the option's value cannot overwrite a trace.
  if (!options_.report.empty() && !options_.report.ends_with(".html") &&
      !options_.report.ends_with(".htm")) {
    throw std::invalid_argument("a report's name must end in .html: '" + options_.report + "'");
  }
  plot_ = output_if_named(options_.plot);
  plot_pages_ = output_if_named(options_.plot_pages);
  report_ = output_if_named(options_.report);
}

void Inquiry::present(std::span<const Study> studies, std::string_view subject) {
  std::vector<Study> asked(studies.begin(), studies.end());
  for (Study& study : asked) {
    study.contenders.resize(study.contenders.size() - (opt_is_for_pictures_ ? 1 : 0));
  }
  print_result(options_.json  ? results_as_json(asked, options_.costs)
               : options_.csv ? results_as_csv(asked, options_.costs)
                              : results_as_text(asked, options_.costs, options_.details));
  if (plot_) {
    write_whole(*plot_, plot_faults(studies, subject, picture_format_of(options_.plot)));
  }
  if (plot_pages_) {
    write_whole(*plot_pages_,
                plot_activity(studies, subject, picture_format_of(options_.plot_pages)));
  }
  if (report_) {
    write_whole(*report_, html_report(studies, options_.costs, subject, options_.command));
  }
}

void print_result(std::string_view text) {
  Output output("-");
  write_whole(output, text);
}

}  // namespace mtvm::frontend::lab
