#include "frontend/cli/lab_options.h"

#include <fmt/core.h>

#include <optional>
#include <utility>

#include "frontend/diagnostics/outcome.h"
#include "frontend/lab/profile.h"
#include "memory/option_values.h"
#include "memory/paged_memory.h"
#include "memory/trace/recorder.h"

namespace mtvm::frontend {

namespace {

class TraceExtension final : public RunExtension {
 public:
  explicit TraceExtension(std::string path) : path_(std::move(path)) {}

  void attach(Session& session) override {
    try {
      session.machine().memory().add_listener(
          recorder_.emplace(path_, session.machine().options().memory));
    } catch (const memory::trace::TraceError& error) {
      throw UsageError(fmt::format("--trace: {}", error.what()));
    }
  }
  void finish(Session& /*session*/) override {
    if (recorder_) {
      recorder_->finish();
    }
  }

 private:
  std::string path_;
  std::optional<memory::trace::Recorder> recorder_;
};

class CostExtension final : public RunExtension {
 public:
  void configure(SessionOptions& options) override { options.machine.memory.observed = true; }
  void finish(Session& session) override {
    vm::Machine& machine = session.machine();
    print_message(session, costs.describe(machine.memory(), machine.instructions()));
  }

  lab::CostModel costs;
};

class ProfileExtension final : public RunExtension {
 public:
  void configure(SessionOptions& options) override { options.machine.memory.observed = true; }
  void attach(Session& session) override {
    profile_ = std::make_unique<lab::Profile>(session);
    session.machine().memory().add_listener(*profile_);
  }
  void finish(Session& session) override { print_message(session, profile_->finish()); }

 private:
  std::unique_ptr<lab::Profile> profile_;
};

}  // namespace

void add_cost_options(CommandLine& line, const std::function<lab::CostModel&()>& costs) {
  line.option("--access-cost", "TIME", "Model the run's time: like 200ns, or 16@80MHz in cycles",
              [costs](const std::string& text) { costs().access_seconds = lab::parse_cost(text); });
  line.option("--fault-cost", "TIME", "What a fault adds in that model: like 50us",
              [costs](const std::string& text) { costs().fault_seconds = lab::parse_cost(text); });
}

// The profile comes last, since naming its procedures touches pages.
void add_lab_options(CommandLine& line, RunOptions& options) {
  line.output("--trace", "FILE", "Record every space's reference string, for 'mtvm replay'",
              [&](const std::string& text) {
                options.extensions.push_back(std::make_shared<TraceExtension>(text));
              });
  add_cost_options(
      line, [&options, model = std::make_shared<CostExtension>() ]() -> auto& {
        std::erase(options.extensions, model);
        options.extensions.push_back(model);
        return model->costs;
      });
  line.option("--profile", "", "Print the faults by procedure and source line",
              [&options, profile = std::make_shared<ProfileExtension>()](const std::string& text) {
                std::erase(options.extensions, profile);
                if (memory::parse_switch(text)) {
                  options.extensions.push_back(profile);
                }
              });
}

}  // namespace mtvm::frontend
