#include "memory/system/output_file.h"

#include <sys/resource.h>

#include <catch2/catch.hpp>
#include <climits>
#include <csignal>
#include <filesystem>

#include "memory/options.h"
#include "memory/system/temporary_file.h"
#include "tests/support/temporary_directory.h"

namespace mtvm::memory {
namespace {

namespace fs = std::filesystem;

TEST_CASE("an output replaces the older file only when it is complete, also through a link") {
  const testing::TemporaryDirectory directory;
  constexpr auto owner_only = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(directory.write("file", "old"), owner_only);
  fs::create_symlink("file", directory.path("link"));
  const std::string path = directory.path(GENERATE("file", "link"));

  OutputFile(path).write("abandoned");
  CHECK(directory.read("file") == "old");
  OutputFile(path).commit("new");
  CHECK(directory.read("file") == "new");
  CHECK(fs::is_symlink(directory.path("link")));
  CHECK(fs::status(path).permissions() == owner_only);
  CHECK(std::distance(fs::directory_iterator(directory.path()), {}) == 2);
}

TEST_CASE("an output that names a descriptor adds to what it has") {
  const TemporaryFile log;
  CHECK(log.contents().empty());
  OutputFile(log.path()).commit("one ");
  OutputFile(log.path()).commit("two");
  CHECK(log.contents() == "one two");
}

TEST_CASE("an output that cannot be written says why") {
  const testing::TemporaryDirectory directory;
  CHECK_THROWS_AS(OutputFile(directory.path()), OptionError);
  CHECK_THROWS_WITH(OutputFile(directory.path("missing/file")),
                    Catch::EndsWith("missing/file: No such file or directory"));
  CHECK_THROWS_WITH(OutputFile(directory.path(std::string(300, 'x'))), Catch::Contains("too long"));
  CHECK_THROWS_WITH(OutputFile("/dev/full").commit("x"),
                    "cannot write /dev/full: No space left on device");
}

TEST_CASE("a new output may have the longest name, or be reached by a link") {
  const testing::TemporaryDirectory directory;
  const std::string longest(NAME_MAX, 'x');
  fs::create_symlink(longest, directory.path("link"));
  OutputFile(directory.path(GENERATE(false, true) ? "link" : longest)).commit("new");
  CHECK(directory.read(longest) == "new");
  CHECK(fs::is_symlink(directory.path("link")));
}

TEST_CASE("an output that has lost some bytes is never completed") {
  const testing::TemporaryDirectory directory;
  OutputFile output(directory.write("file", "old"));
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit small{2, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  CHECK_THROWS_AS(output.write("too long"), WriteError);
  setrlimit(RLIMIT_FSIZE, &usual);
  static_cast<void>(std::signal(SIGXFSZ, handler));
  CHECK_THROWS_AS(output.commit(), WriteError);
  CHECK(directory.read("file") == "old");
}

}  // namespace
}  // namespace mtvm::memory
