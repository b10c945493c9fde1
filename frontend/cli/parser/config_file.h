#pragma once

#include <string>
#include <vector>

namespace mtvm::frontend {

struct Setting {
  std::string option;
  std::vector<std::string> values;  // As they would be typed on the command line.
};

// Reads a TOML file, in which `frames` under `[heap]`, `heap.frames` and `heap_frames` all mean
// `--heap-frames`. Throws OptionError.
std::vector<Setting> read_settings(const std::string& path);

}  // namespace mtvm::frontend
