#include "memory/option_values.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <charconv>
#include <cmath>

namespace mtvm::memory {
namespace {

constexpr std::string_view size_units = "KMGT";

[[noreturn]] void refuse_value(std::string_view expected, std::string_view text) {
  throw OptionError(fmt::format("expected {}, got '{}'", expected, text));
}

// Says whether `text` began with a number, and removes it.
template <class Number, class... Format>
bool take_number(std::string_view& text, Number& number, Format... format) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, format...);
  text = {end, text.end()};
  return error == std::errc{};
}

bool means_on(std::string_view text) { return text == "on" || text == "true"; }
bool means_off(std::string_view text) { return text == "off" || text == "false"; }

// Writes a size in the largest unit that divides it.
std::string format_size(std::uint64_t bytes) {
  std::string_view unit;
  for (std::size_t power = 0; power < size_units.size() && bytes != 0 && bytes % 1024 == 0;
       ++power) {
    bytes /= 1024;
    unit = size_units.substr(power, 1);
  }
  return fmt::format("{}{}", bytes, unit);
}

}  // namespace

// CLI11's AsSizeValue would refuse 1.5G, take 010 for 8 and take -1 for 2^64 - 1.
std::uint64_t parse_size(std::string_view text, std::uint64_t least, std::uint64_t most) {
  std::string_view rest = text;
  double bytes = 0;
  const bool has_number = take_number(rest, bytes, std::chars_format::fixed);
  std::string unit(rest.substr(rest.starts_with(' ') ? 1 : 0));
  boost::to_upper(unit);
  if (const std::size_t power = size_units.find(unit[0]); power != std::string_view::npos) {
    bytes *= static_cast<double>(std::uint64_t{1024} << (10 * power));
    unit.erase(0, unit.ends_with("IB") ? 2 : 1);
  }
  if (!has_number || !(unit.empty() || unit == "B") || !(bytes >= 0)) {
    refuse_value("a size like 4096, 4K, 64M or 2GiB", text);
  }
  if (bytes < static_cast<double>(least)) refuse_value("at least " + format_size(least), text);
  most = std::min(most, std::uint64_t{1} << 53);  // Up to here a double is exact.
  if (bytes > static_cast<double>(most)) refuse_value("at most " + format_size(most), text);
  return static_cast<std::uint64_t>(bytes);
}

std::uint64_t parse_page_size(std::string_view text, std::uint64_t least, std::uint64_t most) {
  const std::uint64_t size = parse_size(text, least, most);
  if (!std::has_single_bit(size)) refuse_value("a power of two", text);
  return size;
}

std::uint64_t parse_count(std::string_view text, std::uint64_t least, std::uint64_t most) {
  std::string_view rest = text;
  std::uint64_t count = 0;
  if (!take_number(rest, count) || !rest.empty() || count < least || count > most) {
    refuse_value(fmt::format("a whole number from {} to {}", least, most), text);
  }
  return count;
}

std::uint64_t parse_frames(std::string_view text) {
  return text == "auto" ? 0 : parse_count(text, min_frames, max_frames);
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
  if (!means_on(text) && !means_off(text)) refuse_value("on or off", text);
  return means_on(text);
}

AutoSwitch parse_auto_switch(std::string_view text) {
  if (text == "auto") return AutoSwitch::automatic;
  if (!means_on(text) && !means_off(text)) refuse_value("auto, on or off", text);
  return means_on(text) ? AutoSwitch::on : AutoSwitch::off;
}

double parse_bandwidth(std::string_view text) {
  std::string_view unit = text;
  double rate = 0;
  const bool has_number = take_number(unit, rate, std::chars_format::fixed);
  if (unit.starts_with(' ')) unit.remove_prefix(1);
  const std::size_t power = size_units.find(boost::to_upper_copy(std::string(unit))[0]);
  if (power != std::string_view::npos) {
    rate *= std::pow(1000.0, static_cast<double>(power + 1));
    unit.remove_prefix(1);
  }
  // A unit is required, since a bare `100M` could mean bits or bytes.
  const bool is_bits = unit == "bit" || unit == "bit/s" || unit == "bps" || unit == "b/s";
  if (!has_number || !(is_bits || unit == "B/s")) {
    refuse_value("a rate like 100Mbit, 2.5Gbit or 125MB/s", text);
  }
  const double bytes = is_bits ? rate / 8 : rate;
  if (!(bytes >= 1e6 / 8 && bytes <= 1e12 / 8)) refuse_value("a rate from 1Mbit to 1Tbit", text);
  return bytes;
}

std::optional<Space> find_space(std::string_view name) {
  const auto* found = std::ranges::find(all_spaces, name, name_of);
  return found == all_spaces.end() ? std::nullopt : std::optional(*found);
}

std::vector<std::string> split_list(std::string_view text) {
  std::vector<std::string> items;
  if (!text.empty()) boost::split(items, text, [](char letter) { return letter == ','; });
  for (std::string& item : items) boost::trim(item);
  return items;
}

}  // namespace mtvm::memory
