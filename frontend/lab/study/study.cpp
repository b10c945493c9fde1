#include "frontend/lab/study/study.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <chrono>
#include <cstdio>

#include "frontend/lab/messages.h"
#include "memory/trace/formats/binary/native.h"
#include "policies/offline/opt.h"

namespace mtvm::frontend::lab {

namespace {

namespace trace = memory::trace;

// Draws on standard error, if that is a terminal and the work takes long enough to notice. The
// destructor clears the line.
class ProgressBar {
 public:
  explicit ProgressBar(std::string_view label) : label_(label) {}
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() {
    if (drawn_) std::fputs("\r\x1b[K", stderr);
  }

  void show(double share) {
    constexpr std::chrono::milliseconds interval{150};
    constexpr int width = 30;
    const auto now = std::chrono::steady_clock::now();
    if (!on_terminal_ || now - last_drawn_ < interval) return;
    last_drawn_ = now;
    drawn_ = true;
    share = std::clamp(share, 0.0, 1.0);
    const std::string done(static_cast<std::size_t>(share * width), '#');
    fmt::print(stderr, "\r{} [{:<{}}] {:3.0f}%", label_, done, width, 100 * share);
  }

 private:
  std::string_view label_;
  std::chrono::steady_clock::time_point last_drawn_ = std::chrono::steady_clock::now();
  bool on_terminal_ = isatty(STDERR_FILENO) != 0;
  bool drawn_ = false;
};

// Copies the trace to a temporary file and studies that. It is for a pipe, which can be read only
// once, when the study needs several passes.
Study conduct_on_copy(const TraceSource& source, const Question& question) {
  const memory::TemporaryFile copy;
  const std::unique_ptr<trace::Reader> reader = source.open();
  trace::Output output(copy.path());
  const std::unique_ptr<trace::Writer> writer = trace::create_native(output, {reader->stream()});
  trace::for_each_event(
      *reader, [&](memory::PageId page, trace::Event event) { writer->write(0, page, event); });
  writer->finish();
  output.commit();
  return conduct(recorded_source(source.subject, copy, "", reader->account()), question);
}

}  // namespace

std::vector<Contender> parse_contenders(std::span<const std::string> names) {
  std::vector<Contender> contenders;
  const auto add = [&](const std::string& name) {
    const policies::PolicyKind* const kind =
        name == policies::Opt::name ? nullptr : &policies::find_policy(name);
    if (std::ranges::count(contenders, name, &Contender::name) == 0) {
      contenders.push_back({name, kind});
    }
  };
  for (const std::string& item : names) {
    const std::string name = boost::to_lower_copy(item);
    if (name != "all") {
      add(name);
      continue;
    }
    for (const policies::PolicyKind& kind : policies::online_policies()) add(kind.name);
    add(policies::Opt::name);
  }
  return contenders;
}

bool have_several_subjects(std::span<const Study> studies) {
  return std::ranges::any_of(
      studies, [&](const Study& study) { return study.subject != studies.front().subject; });
}

TraceSource recorded_source(std::string subject, const memory::TemporaryFile& file,
                            std::string space, trace::Account original) {
  return {std::move(subject), [&file, space = std::move(space), original = std::move(original)] {
            return trace::open_native_copy(
                std::make_unique<trace::Input>("the temporary trace", file), space, original);
          }};
}

Study conduct(const TraceSource& source, const Question& question) {
  std::uint64_t footprint = 0;
  if (question.frames.need_footprint()) {
    if (!source.can_reopen) return conduct_on_copy(source, question);
    ProgressBar bar("measuring");
    footprint = trace::feed(*source.open(), {}, 1, [&](const trace::EventBatch& batch) {
                  bar.show(batch.progress);
                }).footprint;
  }

  trace::Grid grid{.policies = {}, .frames = question.frames.resolve(footprint)};
  for (const Contender& contender : question.contenders) grid.policies.push_back(contender.kind);
  if (!source.can_reopen && trace::may_need_several_passes(grid, question.memory)) {
    return conduct_on_copy(source, question);
  }

  const auto activity = question.wants_activity ? std::make_shared<Activity>() : nullptr;
  trace::Replay replay = [&] {
    ProgressBar bar("replaying");
    return trace::replay(source.open, source.can_reopen, grid,
                         {.threads = question.threads,
                          .memory = question.memory,
                          .progress = [&](double share) { bar.show(share); },
                          .observer = activity.get()});
  }();
  std::ranges::for_each(replay.account.warnings, print_warning);
  return {.subject = source.subject,
          .stream = replay.stream,
          .totals = replay.totals,
          .reading = replay.account.reading,
          .contenders = question.contenders,
          .frames = std::move(grid.frames),
          .counts = std::move(replay.counts),
          .activity = activity,
          .accesses = std::nullopt};
}

void print_reading(std::string_view subject, std::string_view reading) {
  if (!reading.empty()) {
    print_aside(fmt::format("mtvm: {}: read as {}\n", printable(subject), reading));
  }
}

void print_account(std::string_view subject, const trace::Account& account) {
  print_reading(subject, account.reading);
  std::ranges::for_each(account.warnings, print_warning);
}

}  // namespace mtvm::frontend::lab
