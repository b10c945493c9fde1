#include <fcntl.h>
#include <unistd.h>

#include <catch2/catch.hpp>
#include <filesystem>

#include "memory/system/temporary_file.h"
#include "tests/memory/support/local_stores.h"
#include "tests/memory/support/store_model.h"

namespace mtvm::memory {
namespace {

TEST_CASE("a local store does the requests for a page in order, however many are under way") {
  testing::StoreModel model(testing::remote_options(GENERATE(from_range(testing::local_stores()))));
  CHECK_NOTHROW(model.exercise(1500));
  CHECK_NOTHROW(model.check_all());
  CHECK(model.page_count() > 0);
}

// Returns how many temporary files this process has.
int evict_temporary_files_from_cache() {
  int count = 0;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {
    if (TemporaryFile::describe(entry.path()) == entry.path()) continue;
    const int file = std::stoi(entry.path().filename());
    fdatasync(file);
    posix_fadvise(file, 0, 0, POSIX_FADV_DONTNEED);
    ++count;
  }
  return count;
}

TEST_CASE("the file store keeps that order when reads have to wait for the disk") {
  testing::StoreModel model(testing::remote_options("file"));
  for (int round = 0; round < 10; ++round) {
    CHECK_NOTHROW(model.exercise(100));
    REQUIRE(evict_temporary_files_from_cache() > 0);
  }
  CHECK_NOTHROW(model.check_all());
}

}  // namespace
}  // namespace mtvm::memory
