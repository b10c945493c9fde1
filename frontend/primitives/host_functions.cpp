#include "frontend/primitives/host_functions.h"

#include <array>
#include <cstdint>
#include <unordered_map>

#include "vm/gc/collector.h"
#include "vm/primitives/primitive.h"

namespace mtvm::frontend {
namespace {

struct HostFunctions {
  explicit HostFunctions(vm::Machine& /*machine*/) {}
  std::unordered_map<std::int64_t, HostFunction> by_number;
  std::int64_t next_number = 0;
};

vm::Value call_host(vm::Machine& machine, vm::Value handle, vm::Value arguments) {
  const std::int64_t number = machine.heap().car(handle).as_fixnum();
  return machine.state<HostFunctions>().by_number.at(number)(arguments);
}

}  // namespace

vm::Value add_host_function(vm::Machine& machine, HostFunction function) {
  auto& functions = machine.state<HostFunctions>();
  const std::int64_t number = functions.next_number++;
  const vm::Value handle = machine.heap().cons(vm::Value::fixnum(number), vm::Value::null());
  functions.by_number.emplace(number, std::move(function));
  machine.collector().watch(handle, [&functions, number] { functions.by_number.erase(number); });
  return handle;
}

vm::PrimitiveTable host_primitives() {
  static constexpr std::array table{vm::primitive<call_host>("%call-host", vm::library::internal)};
  return table;
}

}  // namespace mtvm::frontend
