#include "frontend/lab/study/frame_counts.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <stdexcept>

#include "memory/option_values.h"

namespace mtvm::frontend::lab {

namespace {

constexpr std::uint64_t most_frames = 0xFFFF'FFFE;

[[noreturn]] void refuse_frames(std::string_view item) {
  throw std::invalid_argument(
      fmt::format("--frames: '{}' is not a count from 1 to {}, a share of the footprint (10%) or a "
                  "rising range (1-8, 100-1000:100, 2-4096:x2)",
                  item, most_frames));
}

std::vector<std::uint64_t> spread_up_to(std::uint64_t footprint) {
  constexpr int points = 16;
  std::vector<std::uint64_t> counts{memory::min_frames};
  for (int left = points - 1; left > 0 && counts.back() < footprint; --left) {
    const auto last = static_cast<double>(counts.back());
    const double next = last * std::pow(static_cast<double>(footprint) / last, 1.0 / left);
    counts.push_back(std::max<std::uint64_t>(counts.back() + 1, std::llround(next)));
  }
  return counts;
}

}  // namespace

FrameCounts::FrameCounts(std::string_view text) {
  for (const std::string& item : memory::split_list(text)) add(item);
}

void FrameCounts::add(std::string_view item) {
  if (item.ends_with('%')) {
    double percentage = 0;
    if (std::from_chars(item.data(), &item.back(), percentage).ptr != &item.back() ||
        !(percentage > 0 && percentage <= 100)) {
      refuse_frames(item);
    }
    percentages_.push_back(percentage);
    return;
  }

  std::string_view rest = item;
  const auto take = [&](std::string_view mark) {
    const bool found = rest.starts_with(mark);
    rest.remove_prefix(found ? mark.size() : 0);
    return found;
  };
  const auto take_count = [&] {
    std::uint64_t count = 0;
    rest.remove_prefix(std::from_chars(rest.data(), rest.data() + rest.size(), count).ptr -
                       rest.data());
    if (count == 0 || count > most_frames) refuse_frames(item);
    return count;
  };
  const std::uint64_t first = take_count();
  const bool range = take("-") || take("..");
  const std::uint64_t last = range ? take_count() : first;
  const std::uint64_t factor = range && take(":x") ? take_count() : 1;
  const std::uint64_t step = factor > 1 ? 0 : range && take(":") ? take_count() : 1;
  if (!rest.empty() || last < first) refuse_frames(item);
  for (std::uint64_t count = first; count <= last; count = count * factor + step) {
    if (counts_.size() == limit) {
      throw std::invalid_argument(
          fmt::format("--frames: more than {} counts; give '{}' a step", limit, item));
    }
    counts_.push_back(count);
  }
}

std::vector<std::uint64_t> FrameCounts::resolve(std::uint64_t footprint) const {
  std::vector<std::uint64_t> counts = counts_;
  for (const double percentage : percentages_) {
    counts.push_back(std::max<std::uint64_t>(
        memory::min_frames, std::llround(static_cast<double>(footprint) * percentage / 100)));
  }
  if (counts.empty()) return spread_up_to(footprint);
  std::ranges::sort(counts);
  counts.erase(std::unique(counts.begin(), counts.end()), counts.end());
  return counts;
}

}  // namespace mtvm::frontend::lab
