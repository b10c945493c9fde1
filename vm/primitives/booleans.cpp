// R7RS 6.3.

#include <array>

#include "vm/primitives/predicates.h"

namespace mtvm::vm {
namespace {

Value expect_boolean(Value value) {
  if (!value.is_boolean()) wrong_argument("a boolean", value);
  return value;
}

}  // namespace

PrimitiveTable booleans_primitives() {
  static constexpr std::array table{
      predicate<test_value<&Value::is_false>>("not", library::base, Effect::none)
          .as(Intrinsic::is_false),
      predicate<test_value<&Value::is_boolean>>("boolean?", library::base, Effect::none)
          .with(Shortcut::is_boolean),
      predicate<all_identical<expect_boolean>>("boolean=?", library::base, Effect::foldable),
  };
  return table;
}

}  // namespace mtvm::vm
