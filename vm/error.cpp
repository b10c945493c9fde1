#include "vm/error.h"

namespace mtvm::vm {

void wrong_argument(std::string_view expected, Value got) {
  throw ArgumentError("expected " + std::string(expected) + ", got", {got});
}

}  // namespace mtvm::vm
