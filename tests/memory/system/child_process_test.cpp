#include "memory/system/child_process.h"

#include <catch2/catch.hpp>

#include "memory/system/temporary_file.h"

namespace mtvm::memory {
namespace {

TEST_CASE("a child process gets its words and streams, and tells how it ended") {
  const TemporaryFile output;
  CHECK(ChildProcess("echo", {"echo", "a  b", "$c"}, {.output = output.descriptor()}).succeeds());
  CHECK(output.contents() == "a  b $c\n");
  CHECK_FALSE(ChildProcess("false", {"false"}, {}).succeeds());
  CHECK_THROWS_WITH(ChildProcess("/missing", {"missing"}, {}),
                    "cannot start /missing: No such file or directory");
}

}  // namespace
}  // namespace mtvm::memory
