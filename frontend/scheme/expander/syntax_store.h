#pragma once

#include <memory>
#include <unordered_set>
#include <utility>
#include <vector>

#include "frontend/scheme/reader/syntax.h"
#include "frontend/source/sources.h"

namespace mtvm::frontend {

class Environment;

// The syntax of one expansion, and the environments of the libraries that it defines. It lives for
// as long as one of its macros or one of those libraries' variables can be used.
class SyntaxStore : public SyntaxArena, public std::enable_shared_from_this<SyntaxStore> {
 public:
  SyntaxStore() = default;
  SyntaxStore(const SyntaxStore&) = delete;
  SyntaxStore& operator=(const SyntaxStore&) = delete;
  // Without recursion: macros that define macros make chains of any length.
  ~SyntaxStore() {
    while (!dependencies_.empty()) {
      const std::shared_ptr<SyntaxStore> older =
          std::move(dependencies_.extract(dependencies_.begin()).value());
      if (older.use_count() == 1) dependencies_.merge(older->dependencies_);
    }
  }

  // Keeps `other` alive, because a macro of that one has inserted syntax here, or a library of this
  // one has imported from it. It is this store or an older one, so there are no cycles.
  void depend_on(SyntaxStore& other) {
    if (&other != this) dependencies_.insert(other.shared_from_this());
  }
  void adopt(std::shared_ptr<Environment> library) { libraries_.push_back(std::move(library)); }
  // A macro's template, or a library's procedure, may give its positions to later code.
  void keep_text(Sources::Hold text) {
    if (texts_.empty() || texts_.back() != text) texts_.push_back(std::move(text));
  }

 private:
  std::unordered_set<std::shared_ptr<SyntaxStore>> dependencies_;
  std::vector<std::shared_ptr<Environment>> libraries_;
  std::vector<Sources::Hold> texts_;
};

}  // namespace mtvm::frontend
