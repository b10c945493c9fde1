#pragma once

// Settings as users write them, on the command line, in a configuration file or at the REPL. Each
// `parse_` function throws OptionError, saying what it expected.

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "memory/options.h"

namespace mtvm::memory {

inline constexpr std::uint64_t no_limit = std::numeric_limits<std::uint64_t>::max();

// Bytes: `4096`, `4K`, `64MB`, `1.5GiB`. Every unit is a power of 1024.
std::uint64_t parse_size(std::string_view text, std::uint64_t least = 0,
                         std::uint64_t most = no_limit);
// A size that is a power of two.
std::uint64_t parse_page_size(std::string_view text, std::uint64_t least = min_page_size,
                              std::uint64_t most = max_page_size);
std::uint64_t parse_count(std::string_view text, std::uint64_t least = 0,
                          std::uint64_t most = no_limit);
// A space's frames; zero for `auto`.
std::uint64_t parse_frames(std::string_view text);
double parse_seconds(std::string_view text);
// `on` or `off`; also `true` and `false`, as TOML has them.
bool parse_switch(std::string_view text);
// As `parse_switch`, or `auto`.
AutoSwitch parse_auto_switch(std::string_view text);
// Bits a second, in powers of 1000: `1Gbit`, `100Mbit/s`, `2.5Gbps`; or bytes, as in `125MB/s`.
// Returns bytes a second.
double parse_bandwidth(std::string_view text);

std::optional<Space> find_space(std::string_view name);

// The trimmed items between commas, empty ones included. An empty text has none.
std::vector<std::string> split_list(std::string_view text);

}  // namespace mtvm::memory
