#pragma once

#include <cstdint>
#include <functional>
#include <unordered_map>
#include <utility>

#include "vm/gc/collector.h"
#include "vm/machine.h"

namespace mtvm::frontend {

// C++ objects that Scheme code refers to, each through a handle: a pair whose car is its
// number, and whose cdr is free for the user. Use it as `machine.state<Handles<Object>>()`.
template <class Object>
class Handles {
 public:
  explicit Handles(vm::Machine& machine) : machine_(machine) {}

  // A collection that finds the handle dead calls `release`, and destroys the object.
  vm::Value add(Object object, std::function<void()> release = {}) {
    const std::int64_t number = next_number_++;
    const vm::Value handle = machine_.heap().cons(vm::Value::fixnum(number), vm::Value::null());
    objects_.emplace(number, std::move(object));
    machine_.collector().watch(handle, [this, number, release = std::move(release)] {
      if (release) release();
      objects_.erase(number);
    });
    return handle;
  }
  Object& at(vm::Value handle) { return objects_.at(machine_.heap().car(handle).as_fixnum()); }

 private:
  vm::Machine& machine_;
  std::unordered_map<std::int64_t, Object> objects_;
  std::int64_t next_number_ = 0;
};

}  // namespace mtvm::frontend
