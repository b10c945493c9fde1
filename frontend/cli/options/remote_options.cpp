#include "frontend/cli/options/run_options.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "frontend/lab/messages.h"
#include "memory/net/event_loop.h"
#include "memory/option_values.h"
#include "memory/space/budget.h"
#include "memory/store/nodes/local_nodes.h"
#include "memory/system/secret.h"

namespace mtvm::frontend {
namespace {

class DistributedRun final : public RunExtension {
 public:
  void configure(SessionOptions& options) override {
    memory::MemoryOptions& settings = options.machine.memory;
    // Each space and each node reads the secret file for itself. A pipe can be read only once, so
    // its contents are copied first.
    std::error_code missing;
    if (std::string& path = settings.remote.secret_file;
        is_other(std::filesystem::status(path, missing))) {
      path = secret_.emplace(path).path();
    }
    if (wanted) nodes_.emplace(settings, memory::budget_in_force(settings));
    const auto is_remote = [](const memory::SpaceOptions& space) {
      return space.store.find(':') != std::string::npos;
    };
    if (std::ranges::any_of(settings.spaces, is_remote)) {
      memory::net::allow_many_connections();
    } else if (settings.remote.replicas > 1) {
      throw UsageError("--replicas needs a list of nodes as a store, or --distributed");
    }
  }

  bool wanted = false;

 private:
  std::optional<memory::SecretCopy> secret_;
  std::optional<memory::LocalNodes> nodes_;
};

}  // namespace

void add_remote_options(CommandLine& line, RunOptions& options) {
  memory::RemoteOptions& remote = options.session.machine.memory.remote;
  remote.warn = lab::print_warning;

  line.group("Remote stores");
  line.flag("--distributed", "Start a node process for each space that names no store",
            options.extend<DistributedRun>().wanted);
  line.option("--replicas", "N", "Nodes that hold each page (default 1)",
              [&](const std::string& text) {
                remote.replicas = static_cast<unsigned>(memory::parse_count(text, 1, 255));
              });
  line.option(
      "--timeout", "SECONDS",
      fmt::format("How long a store may be silent (default {})", remote.timeout_seconds),
      [&](const std::string& text) { remote.timeout_seconds = memory::parse_seconds(text); });
  line.option("--compress", "auto|on|off",
              "Compress pages for nodes and Redis (default auto: where it pays)",
              [&](const std::string& text) { remote.compress = memory::parse_auto_switch(text); });
  line.option("--secret-file", "FILE", "The secret shared with the nodes, or Redis's password",
              remote.secret_file);
}

}  // namespace mtvm::frontend
