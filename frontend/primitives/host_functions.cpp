#include "frontend/primitives/host_functions.h"

#include <array>
#include <deque>

#include "vm/primitives/arguments.h"
#include "vm/primitives/primitive.h"

namespace mtvm::frontend {
namespace {

struct HostFunctions {
  explicit HostFunctions(vm::Machine& /*machine*/) {}
  std::deque<HostFunction> functions;  // Adding one must not move one that is running.
};

vm::Value call_host(vm::Machine& machine, vm::Value number, vm::Value arguments) {
  const auto& functions = machine.state<HostFunctions>().functions;
  return functions[vm::expect_index(number, functions.size())](arguments);
}

}  // namespace

std::size_t add_host_function(vm::Machine& machine, HostFunction function) {
  auto& functions = machine.state<HostFunctions>().functions;
  functions.push_back(std::move(function));
  return functions.size() - 1;
}

vm::PrimitiveTable host_primitives() {
  static constexpr std::array table{vm::primitive<call_host>("%call-host", vm::library::internal)};
  return table;
}

}  // namespace mtvm::frontend
