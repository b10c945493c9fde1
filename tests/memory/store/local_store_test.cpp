#include <catch2/catch.hpp>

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

}  // namespace
}  // namespace mtvm::memory
