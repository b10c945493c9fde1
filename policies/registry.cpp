#include "policies/registry.h"

#include <fmt/core.h>

#include <boost/algorithm/string/case_conv.hpp>
#include <stdexcept>

#include "policies/policy_list.h"

namespace mtvm::policies {
namespace {

template <class... Policies>
std::vector<PolicyKind> kinds_of(PolicyList<Policies...> /*list*/) {
  return {PolicyKind{Policies::name, Policies::summary,
                     [](std::size_t capacity) -> std::unique_ptr<Policy> {
                       return std::make_unique<Policies>(capacity);
                     }}...};
}

}  // namespace

const std::vector<PolicyKind>& online_policies() {
  static const std::vector<PolicyKind> kinds = kinds_of(BuiltInPolicies{});
  return kinds;
}

const PolicyKind& find_policy(std::string_view name) {
  std::string wanted = boost::to_lower_copy(std::string(name));
  if (wanted == "lru") wanted = DllLru::name;
  if (wanted == "opt") {
    throw std::invalid_argument("policy 'opt' needs the future: use it with replay or sweep");
  }
  std::string names;
  for (const PolicyKind& kind : online_policies()) {
    if (kind.name == wanted) return kind;
    names += kind.name + ", ";
  }
  throw std::invalid_argument(
      fmt::format("unknown policy '{}': choose from {}or, for replay and sweep, opt", name, names));
}

}  // namespace mtvm::policies
