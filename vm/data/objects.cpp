#include "vm/data/objects.h"

#include <fmt/core.h>

#include "vm/error.h"

namespace mtvm::vm {

void wrong_kind(Kind expected, Value got) {
  const std::string_view name = Header{expected, 0}.layout().name;
  wrong_argument(fmt::format("{} {}", expected == Kind::error ? "an" : "a", name), got);
}

}  // namespace mtvm::vm
