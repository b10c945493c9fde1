#pragma once

#include <typeinfo>

#include "policies/arc.h"
#include "policies/clock.h"
#include "policies/dll_lru.h"
#include "policies/fifo.h"
#include "policies/lfu.h"
#include "policies/lirs.h"
#include "policies/mru.h"
#include "policies/random.h"
#include "policies/s3_fifo.h"
#include "policies/sieve.h"
#include "policies/stack_lru.h"
#include "policies/two_queue.h"

namespace mtvm::policies {

template <class... Policies>
struct PolicyList {};

// To add a policy, write a final class with a `name` and a `summary`, and list it here.
using BuiltInPolicies =
    PolicyList<Fifo, StackLru, DllLru, Clock, Random, Mru, Lfu, TwoQueue, Arc, Lirs, Sieve, S3Fifo>;

template <class Function>
auto with_concrete_type(Policy& policy, const Function& function, PolicyList<> /*list*/) {
  return function(policy);
}

template <class Function, class First, class... Rest>
auto with_concrete_type(Policy& policy, const Function& function,
                        PolicyList<First, Rest...> /*list*/) {
  if (typeid(policy) == typeid(First)) return function(static_cast<First&>(policy));
  return with_concrete_type(policy, function, PolicyList<Rest...>{});
}

// Calls a generic function with the policy as its own final class (or as a plain Policy, if it is
// not built in). Call it once, to choose a hot loop that then makes no virtual calls.
template <class Function>
auto with_concrete_type(Policy& policy, const Function& function) {
  return with_concrete_type(policy, function, BuiltInPolicies{});
}

}  // namespace mtvm::policies
