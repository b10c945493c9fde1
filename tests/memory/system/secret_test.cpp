#include "memory/system/secret.h"

#include <catch2/catch.hpp>

#include "tests/support/process.h"

namespace mtvm::memory {
namespace {

TEST_CASE("a secret is the same however an editor has saved it") {
  const testing::TemporaryDirectory directory;
  const std::string saved =
      GENERATE("a b\nc", "a b\nc\n\n", "\xEF\xBB\xBF a b\r\nc\r\n", "a b\rc\r", "a b \t\n\nc ");
  CHECK(read_secret(directory.write("secret", saved)) == "a b\nc");
}

TEST_CASE("a secret from a pipe serves every space and node") {
  const testing::Outcome outcome =
      testing::Process(
          {"sh", "-c",
           "echo 0123456789abcdef | \"$0\" --distributed --secret-file /dev/stdin -e '(display 1)'",
           testing::mtvm_program()})
          .wait();
  CHECK(outcome.errors.empty());
  CHECK(outcome.output == "1");
}

}  // namespace
}  // namespace mtvm::memory
