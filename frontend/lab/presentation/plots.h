#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "frontend/lab/study/study.h"

namespace mtvm::frontend::lab {

enum class PictureFormat : std::uint8_t { svg, png };

// Chooses by the path's extension; standard output gets SVG. Throws std::invalid_argument.
PictureFormat picture_format_of(std::string_view path);

// Each returns a picture's bytes, with a panel for each study. Throws std::runtime_error if gnuplot
// fails.

// Faults against frames; with one number of frames, a bar for each policy.
std::string plot_faults(std::span<const Study> studies, PictureFormat format);

// Draws the pages touched over time. The studies must have been made with `wants_activity`.
std::string plot_activity(std::span<const Study> studies, PictureFormat format);

}  // namespace mtvm::frontend::lab
