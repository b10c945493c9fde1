#include "frontend/cli/options/run_options.h"

#include <optional>

#include "frontend/cli/options/lab_options.h"
#include "frontend/diagnostics/outcome.h"
#include "frontend/lab/profile.h"
#include "frontend/statistics/statistics.h"
#include "memory/option_values.h"
#include "memory/paged_memory.h"
#include "memory/trace/recorder.h"

namespace mtvm::frontend {

namespace {

struct StatisticsExtension final : RunExtension {
  void configure(SessionOptions& options) override {
    options.machine.memory.observed |= prints_table || !path.empty();
  }
  // The file is opened before the run, so that a long run's figures are not lost to a mistyped
  // path.
  void attach(Session& /*session*/) override {
    if (!path.empty()) json.emplace(path);
  }
  void finish(Session& session) override {
    if (prints_table) print_message(session, format_table(gather_statistics(session.machine())));
    if (json) json->commit(format_json(gather_statistics(session.machine())));
  }

  bool prints_table = false;
  std::string path;
  std::optional<memory::OutputFile> json;
};

struct TraceExtension final : RunExtension {
  void attach(Session& session) override {
    if (!path.empty()) {
      vm::Machine& machine = session.machine();
      machine.memory().add_listener(recorder.emplace(path, machine.options().memory));
    }
  }
  void finish(Session& /*session*/) override {
    if (recorder) recorder->finish();
  }

  std::string path;
  std::optional<memory::trace::Recorder> recorder;
};

struct CostExtension final : RunExtension {
  void configure(SessionOptions& options) override {
    options.machine.memory.observed |= costs.in_use();
  }
  void finish(Session& session) override {
    if (costs.in_use()) {
      vm::Machine& machine = session.machine();
      print_message(session, costs.describe(machine.memory(), machine.instructions()));
    }
  }

  lab::CostModel costs;
};

struct ProfileExtension final : RunExtension {
  void configure(SessionOptions& options) override { options.machine.memory.observed |= wanted; }
  void attach(Session& session) override {
    if (wanted) session.machine().memory().add_listener(profile.emplace(session));
  }
  void finish(Session& session) override {
    if (profile) print_message(session, profile->finish());
  }

  bool wanted = false;
  std::optional<lab::Profile> profile;
};

}  // namespace

// Extensions finish in the order in which they are added. The profile is last because reading its
// procedures' names touches pages, which the others must not count.
void add_observation_options(CommandLine& line, RunOptions& options) {
  line.group("Observation (a FILE of '-' is standard output)");
  auto& statistics = options.extend<StatisticsExtension>();
  line.flag("--stats", "Print the counters when the run ends", statistics.prints_table);
  line.output("--stats-json", "FILE", "Write them as JSON", statistics.path);
  line.option("--stats-every", "SECONDS", "Print a line of progress this often, as SIGUSR1 does",
              [&](const std::string& text) {
                options.progress_interval = std::chrono::ceil<std::chrono::milliseconds>(
                    std::chrono::duration<double>(memory::parse_seconds(text)));
              });
  line.output("--trace", "FILE", "Record every space's reference string, for 'mtvm replay'",
              options.extend<TraceExtension>().path);
  add_cost_options(line, options.extend<CostExtension>().costs);
  line.flag("--profile", "Print the faults by procedure and source line",
            options.extend<ProfileExtension>().wanted);
}

}  // namespace mtvm::frontend
