#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "frontend/lab/study/activity.h"
#include "frontend/lab/study/frame_counts.h"
#include "memory/system/temporary_file.h"
#include "memory/trace/replay/replay.h"

namespace mtvm::frontend::lab {

// A policy, under the name that the user gave.
struct Contender {
  std::string name;
  const policies::PolicyKind* kind;

  [[nodiscard]] bool is_opt() const { return kind == nullptr; }
};

// Each is a name or "all". Throws std::invalid_argument.
std::vector<Contender> parse_contenders(std::span<const std::string> names);

struct Question {
  std::vector<Contender> contenders;
  FrameCounts frames;
  unsigned threads = 1;
  bool wants_activity = false;
};

// Every contender's counts with every number of frames, on one reference string.
struct Study {
  std::string subject;  // The program or the trace.
  memory::trace::Stream stream;
  memory::trace::Totals totals;
  std::vector<Contender> contenders;
  std::vector<std::uint64_t> frames;
  std::vector<memory::trace::Counts> counts;
  std::shared_ptr<const Activity> activity;
  // A sweep knows this; a trace holds only references.
  std::optional<std::uint64_t> accesses;

  [[nodiscard]] const memory::trace::Counts& at(std::size_t contender, std::size_t step) const {
    return counts[contender * frames.size() + step];
  }
};

// Whether the studies are of more than one program or trace.
bool have_several_subjects(std::span<const Study> studies);

struct TraceSource {
  std::string subject;
  std::function<std::unique_ptr<memory::trace::Reader>()> open;
  bool can_reopen = true;
};

// One space of an mtvm trace in a file that outlives the source.
TraceSource recorded_source(std::string subject, const memory::TemporaryFile& file,
                            std::string space);

// Prints the trace's warning, if it has one, to standard error. Throws TraceError.
Study conduct(const TraceSource& source, const Question& question);

// Writes the rest of a reader's stream to one of a writer's.
void copy_stream(memory::trace::Reader& reader, memory::trace::Writer& writer, std::size_t stream);

}  // namespace mtvm::frontend::lab
