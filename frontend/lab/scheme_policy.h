#pragma once

#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

#include "policies/registry.h"

namespace mtvm::frontend::lab {

// A policy written in Scheme failed. The message starts with its file's name.
class PolicyError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Whether a name given for a policy is that of a file.
inline bool is_policy_file(std::string_view name) { return name.ends_with(".scm"); }

// The policy that a file defines, named after the file; docs/policies.md gives the procedures. Each
// instance runs on a machine of its own, so it disturbs no count. Making or using one may throw
// PolicyError. Throws std::invalid_argument if the file cannot be read.
std::shared_ptr<const policies::PolicyKind> load_policy_file(const std::string& path);

}  // namespace mtvm::frontend::lab
