#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "policies/policy.h"

namespace mtvm::policies {

// A policy that a user can name. One that is not built in (a Scheme file) brings its own `make`.
struct PolicyKind {
  std::string name;
  std::string summary;
  std::function<std::unique_ptr<Policy>(std::size_t capacity)> make;
};

// The built-in policies that can run live, in the order of policy_list.h.
const std::vector<PolicyKind>& online_policies();

// Ignores case and knows aliases. Throws std::invalid_argument, with the names to choose from.
const PolicyKind& find_policy(std::string_view name);

}  // namespace mtvm::policies
