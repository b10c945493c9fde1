#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <string>
#include <string_view>

namespace mtvm::memory::node {

enum class Severity : std::uint8_t { debug, info, warning };

// A node's log goes through spdlog to standard error, and is off until this is called with one of
// spdlog's level names.
void start_log(const std::string& level);
void log_line(Severity severity, std::string_view line);

template <class... Arguments>
void log(Severity severity, fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  log_line(severity, fmt::format(format, std::forward<Arguments>(arguments)...));
}

}  // namespace mtvm::memory::node
