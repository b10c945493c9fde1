// What tests/scheme/ cannot see of strings.

#include <catch2/catch.hpp>

#include "vm/machine.h"
#include "vm/machine_options.h"
#include "vm/text/utf8.h"

namespace mtvm::vm {

TEST_CASE("a new string is narrow whenever its characters allow") {
  Machine machine{MachineOptions{}};
  Heap& heap = machine.heap();
  const Text wide = text_of(heap, make_string(heap, "λé"));
  CHECK(wide.wide);
  CHECK_FALSE(text_of(heap, make_string(heap, "é")).wide);
  CHECK_FALSE(text_of(heap, make_string(heap, wide.slice(1, 2))).wide);
}

TEST_CASE("malformed UTF-8 becomes replacement characters") {
  Machine machine{MachineOptions{}};
  Heap& heap = machine.heap();
  CHECK(to_utf8(heap, make_string(heap, "a\xFFz\xCE")) == "a\uFFFDz\uFFFD");
}

}  // namespace mtvm::vm
