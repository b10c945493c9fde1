#pragma once

// The values of options. Each function throws UsageError, saying what it expected.

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

namespace mtvm::frontend {

inline constexpr std::uint64_t no_limit = std::numeric_limits<std::uint64_t>::max();

// Bytes: `4096`, `4K`, `64MB`, `1.5GiB`. Every unit is a power of 1024.
std::uint64_t parse_size(std::string_view text, std::uint64_t least = 0,
                         std::uint64_t most = no_limit);
std::uint64_t parse_count(std::string_view text, std::uint64_t least = 0,
                          std::uint64_t most = no_limit);
double parse_seconds(std::string_view text);
// `on` or `off`; also `true` and `false`, as TOML has them.
bool parse_switch(std::string_view text);
// Refuses a Scheme file, so that leaving out an option's value cannot destroy a program.
std::string parse_output_path(std::string_view text);

// In the largest unit that divides it, as `parse_size` reads it.
std::string format_size(std::uint64_t bytes);

}  // namespace mtvm::frontend
