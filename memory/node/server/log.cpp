#include "memory/node/server/log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <array>
#include <optional>

namespace mtvm::memory::node {
namespace {

std::optional<spdlog::logger> node_log;

}  // namespace

void start_log(const std::string& level) {
  node_log.emplace("node", std::make_shared<spdlog::sinks::stderr_sink_mt>());
  node_log->set_level(spdlog::level::from_str(level));
}

void log_line(Severity severity, std::string_view line) {
  constexpr std::array levels{spdlog::level::debug, spdlog::level::info, spdlog::level::warn};
  if (node_log) {
    node_log->log(levels[static_cast<std::size_t>(severity)], spdlog::string_view_t(line));
  }
}

}  // namespace mtvm::memory::node
