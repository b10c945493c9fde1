#include "frontend/lab/study/progress_bar.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <utility>

namespace mtvm::frontend::lab {

ProgressBar::ProgressBar(std::string label)
    : label_(std::move(label)), on_terminal_(isatty(STDERR_FILENO) != 0) {}

ProgressBar::~ProgressBar() {
  if (drawn_) std::fputs("\r\x1b[K", stderr);
}

void ProgressBar::show(double share) {
  constexpr std::chrono::milliseconds interval{150};
  constexpr int width = 30;
  const auto now = std::chrono::steady_clock::now();
  if (!on_terminal_ || now - last_drawn_ < interval) return;
  last_drawn_ = now;
  drawn_ = true;
  share = std::clamp(share, 0.0, 1.0);
  const std::string done(static_cast<std::size_t>(share * width), '#');
  fmt::print(stderr, "\r{} [{:<{}}] {:3.0f}%", label_, done, width, 100 * share);
}

}  // namespace mtvm::frontend::lab
