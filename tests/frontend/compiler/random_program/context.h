#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "tests/frontend/compiler/random_program/forms.h"

namespace mtvm::testing::random_programs {

enum class Effects { none, reads, writes };  // Raising and escaping count as writes.
enum class Kind { number, list, vector, record, procedure, continuation };

struct Signature {
  int arity = 0;
  bool rest = false;
  Effects effects = Effects::none;
  std::size_t cost = 0;
  Text fuel{};  // The first argument of a recursive procedure, not counted in the arity.
};

struct Variable {
  Text name;
  Kind kind = Kind::number;
  bool assigned = false;
  Signature signature{};
};

// What surrounds the expression being generated.
struct Context {
  std::vector<Variable> scope;
  Effects effects = Effects::writes;
  int depth = 0;  // Levels that may still be nested.
  std::size_t repeats = 1;

  Context limited_to(Effects limit) const {
    Context inner = *this;
    inner.effects = std::min(effects, limit);
    return inner;
  }
  Context repeated(int times) const {
    Context inner = *this;
    inner.repeats *= times;
    return inner;
  }
  Context shallow() const {
    Context inner = *this;
    inner.depth = std::min(depth, 1);
    return inner;
  }
};

}  // namespace mtvm::testing::random_programs
