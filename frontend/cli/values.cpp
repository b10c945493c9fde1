#include "frontend/cli/values.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>

#include "frontend/cli/command_line.h"

namespace mtvm::frontend {
namespace {

constexpr std::string_view size_units = "KMGT";

[[noreturn]] void refuse_value(std::string_view expected, std::string_view text) {
  throw UsageError(fmt::format("expected {}, got '{}'", expected, text));
}

// Says whether `text` began with a number, and removes it.
template <class Number, class... Format>
bool take_number(std::string_view& text, Number& number, Format... format) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, format...);
  text = {end, text.end()};
  return error == std::errc{};
}

}  // namespace

std::uint64_t parse_size(std::string_view text, std::uint64_t least, std::uint64_t most) {
  std::string_view rest = text;
  double bytes = 0;
  const bool has_number = take_number(rest, bytes, std::chars_format::fixed);
  std::string unit(rest.substr(rest.starts_with(' ') ? 1 : 0));
  std::ranges::transform(unit, unit.begin(), [](unsigned char each) { return std::toupper(each); });
  if (const std::size_t power = size_units.find(unit[0]); power != std::string_view::npos) {
    bytes *= static_cast<double>(std::uint64_t{1024} << (10 * power));
    unit.erase(0, unit.ends_with("IB") ? 2 : 1);
  }
  if (!has_number || !(unit.empty() || unit == "B") || !(bytes >= 0)) {
    refuse_value("a size like 4096, 4K, 64M or 2GiB", text);
  }
  if (bytes < static_cast<double>(least)) {
    refuse_value("at least " + format_size(least), text);
  }
  most = std::min(most, std::uint64_t{1} << 53);  // Up to here a double is exact.
  if (bytes > static_cast<double>(most)) {
    refuse_value("at most " + format_size(most), text);
  }
  return static_cast<std::uint64_t>(bytes);
}

std::uint64_t parse_count(std::string_view text, std::uint64_t least, std::uint64_t most) {
  std::string_view rest = text;
  std::uint64_t count = 0;
  if (!take_number(rest, count) || !rest.empty() || count < least || count > most) {
    refuse_value(fmt::format("a whole number from {} to {}", least, most), text);
  }
  return count;
}

double parse_seconds(std::string_view text) {
  constexpr double most = 1e6;
  std::string_view rest = text;
  double seconds = 0;
  if (!take_number(rest, seconds) || !rest.empty() || !(seconds > 0 && seconds <= most)) {
    refuse_value("a number of seconds above 0, up to a million", text);
  }
  return seconds;
}

bool parse_switch(std::string_view text) {
  if (text == "on" || text == "true") {
    return true;
  }
  if (text != "off" && text != "false") {
    refuse_value("on or off", text);
  }
  return false;
}

std::string parse_output_path(std::string_view text) {
  constexpr std::array<std::string_view, 4> suffixes{".scm", ".sld", ".sls", ".ss"};
  if (std::ranges::any_of(suffixes, [&](auto suffix) { return text.ends_with(suffix); })) {
    throw UsageError(fmt::format("expected a file to write, but '{}' is Scheme source", text));
  }
  return std::string(text);
}

std::string format_size(std::uint64_t bytes) {
  std::string_view unit;
  for (std::size_t power = 0; power < size_units.size() && bytes != 0 && bytes % 1024 == 0;
       ++power) {
    bytes /= 1024;
    unit = size_units.substr(power, 1);
  }
  return fmt::format("{}{}", bytes, unit);
}

}  // namespace mtvm::frontend
