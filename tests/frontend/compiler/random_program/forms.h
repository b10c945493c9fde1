#pragma once

// Scheme text. Parts are joined from braced lists, which C++ evaluates left to right, so a seed
// means one program.

#include <cstddef>
#include <string>
#include <vector>

namespace mtvm::testing::random_programs {

using Text = std::string;
using Texts = std::vector<Text>;

inline Text joined(const Texts& parts) {
  Text text;
  for (const Text& part : parts) text += (text.empty() || part.empty() ? "" : " ") + part;
  return text;
}

inline Text form(const Texts& parts) { return "(" + joined(parts) + ")"; }

inline Text bindings(const Texts& names, const Texts& values) {
  Texts pairs;
  for (std::size_t i = 0; i < names.size(); ++i) pairs.push_back(form({names[i], values[i]}));
  return form(pairs);
}

}  // namespace mtvm::testing::random_programs
