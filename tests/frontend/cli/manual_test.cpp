#include <catch2/catch.hpp>

#include "memory/store/store.h"
#include "policies/registry.h"
#include "tests/frontend/cli/runs.h"

namespace mtvm::frontend::runs {
namespace {

std::string manual_page(const std::string& name) {
  return testing::read_file(testing::source_path("docs/" + name + ".md"));
}

TEST_CASE("the manual has every policy and every store") {
  for (const policies::PolicyKind& kind : policies::online_policies()) {
    INFO("docs/policies.md needs a row for " << kind.name);
    CHECK(manual_page("policies").find("\n| `" + kind.name + '`') != std::string::npos);
  }
  for (const std::string_view form : memory::store_forms()) {
    INFO("docs/paging.md needs a row for " << form);
    CHECK(manual_page("paging").find('`' + std::string(form) + '`') != std::string::npos);
  }
}

}  // namespace
}  // namespace mtvm::frontend::runs
