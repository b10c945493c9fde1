#include "frontend/lab/study/study.h"

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>

#include "frontend/lab/messages.h"
#include "frontend/lab/study/progress_bar.h"
#include "memory/trace/formats/native.h"
#include "policies/offline/opt.h"

namespace mtvm::frontend::lab {

namespace {

namespace trace = memory::trace;

// A pipe can be read only once.
Study conduct_on_copy(const TraceSource& source, const Question& question) {
  const memory::TemporaryFile copy;
  const std::unique_ptr<trace::Reader> reader = source.open();
  trace::Output output(copy.path());
  const std::unique_ptr<trace::Writer> writer = trace::create_native(output, {reader->stream()});
  copy_stream(*reader, *writer, 0);
  writer->finish();
  output.commit();
  return conduct(recorded_source(source.subject, copy, ""), question);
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
                            std::string space) {
  return {std::move(subject), [&file, space = std::move(space)] {
            return trace::open_native(std::make_unique<trace::Input>("the temporary trace", file),
                                      {.space = space});
          }};
}

Study conduct(const TraceSource& source, const Question& question) {
  std::uint64_t footprint = 0;
  if (question.frames.need_footprint()) {
    if (!source.can_reopen) return conduct_on_copy(source, question);
    ProgressBar bar("measuring");
    footprint =
        trace::feed(*source.open(), {}, 1, [&](double share) { bar.show(share); }).footprint;
  }

  Study study;
  study.subject = source.subject;
  study.contenders = question.contenders;
  study.frames = question.frames.resolve(footprint);
  std::vector<trace::Combination> combinations;
  for (const Contender& contender : study.contenders) {
    for (const std::uint64_t frames : study.frames) {
      combinations.push_back({contender.kind, frames});
    }
  }
  if (!source.can_reopen && trace::passes_needed(combinations) > 1) {
    return conduct_on_copy(source, question);
  }

  const auto activity = question.wants_activity ? std::make_shared<Activity>() : nullptr;
  trace::Replay replay;
  {
    ProgressBar bar("replaying");
    replay = trace::replay(source.open, combinations,
                           {.threads = question.threads,
                            .progress = [&](double share) { bar.show(share); },
                            .observer = activity.get()});
  }
  print_warning(replay.warning);
  study.stream = replay.stream;
  study.totals = replay.totals;
  study.counts = std::move(replay.counts);
  study.activity = activity;
  return study;
}

void copy_stream(trace::Reader& reader, trace::Writer& writer, std::size_t stream) {
  trace::for_each_event(
      reader, [&](memory::PageId page, trace::Event event) { writer.write(stream, page, event); });
  print_warning(reader.warning());
}

}  // namespace mtvm::frontend::lab
