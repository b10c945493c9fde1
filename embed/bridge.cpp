#include "embed/bridge.h"

#include "embed/paging.h"
#include "frontend/core/restorer.h"
#include "frontend/diagnostics/outcome.h"
#include "vm/data/lists.h"
#include "vm/io/console.h"
#include "vm/numbers/representation.h"
#include "vm/printer/printer.h"
#include "vm/text/utf8.h"

namespace mtvm::embed {
namespace {

template <class... Cases>
struct Overloads : Cases... {
  using Cases::operator()...;
};
template <class... Cases>
Overloads(Cases...) -> Overloads<Cases...>;

SchemeError error_from_report(const std::string& report) {
  return SchemeError{report.substr(0, report.find_last_not_of('\n') + 1)};
}

}  // namespace

Root::~Root() {
  if (const auto owner = bridge_.lock()) owner->machine().symbols().release_cell(cell_);
}

std::shared_ptr<Bridge> Root::bridge() const {
  auto owner = bridge_.lock();
  if (!owner) throw std::logic_error("this value's machine has been destroyed");
  return owner;
}

vm::Value Bridge::to_scheme(const Value& value) {
  vm::Heap& heap = machine().heap();
  return std::visit(
      Overloads{[](std::monostate) { return vm::Value::unspecified(); },
                [](bool truth) { return vm::Value::boolean(truth); },
                [&](std::int64_t number) { return vm::make_integer(heap, number); },
                [&](double number) { return vm::numbers::make_real(heap, number); },
                [&](const std::string& text) { return vm::make_string(heap, text); },
                [&](const Value::List& elements) {
                  vm::ListBuilder list(heap);
                  for (const Value& element : elements) list.add(to_scheme(element));
                  return list.list();
                },
                [&](const std::shared_ptr<const Root>& root) {
                  if (root->bridge().get() != this) {
                    throw std::invalid_argument("this value belongs to another machine");
                  }
                  return machine().symbols().load(root->cell());
                }},
      value.contents_);
}

Value Bridge::to_host(vm::Value value) {
  if (value == vm::Value::unspecified()) return {};
  if (value.is_boolean()) return value.is_true();
  if (value.is_fixnum()) return value.as_fixnum();
  if (value.is_small_flonum() || machine().heap().is(value, vm::Kind::flonum)) {
    return vm::numbers::flonum_of(machine().heap(), value);
  }
  Value held;
  held.contents_ =
      std::make_shared<const Root>(weak_from_this(), machine().symbols().add_cell(value));
  return held;
}

Value::List Bridge::to_host_list(vm::Value list) {
  Value::List elements;
  vm::for_each_pair(machine(), list,
                    [&](vm::Value, vm::Value element) { elements.push_back(to_host(element)); });
  return elements;
}

void Bridge::inspect(const std::function<void()>& work) {
  with_public_store_errors([&] {
    try {
      work();
    } catch (const frontend::SourceError& error) {
      throw error_from_report(report(session_, error));
    } catch (const vm::Uncaught& uncaught) {
      throw error_from_report(report(session_, uncaught));
    } catch (const vm::Error& error) {
      throw SchemeError(vm::describe_error(machine(), error));
    } catch (const vm::Exit& exit) {
      throw Exit(exit.status);
    }
  });
}

Value Bridge::run(const std::function<vm::Value()>& work) {
  if (is_running_) {
    throw std::logic_error("a function that Scheme called cannot run the same machine");
  }
  const core::Restorer restorer(is_running_);
  is_running_ = true;
  Value result;
  try {
    inspect([&] {
      session_.on_large_stack([&] { result = to_host(work()); });
      vm::flush_all_ports(machine());
    });
  } catch (const StoreError&) {
    throw;
  } catch (...) {
    unwind();
    throw;
  }
  return result;
}

// The first error is the one to report, so those of `dynamic-wind`'s after thunks are dropped.
void Bridge::unwind() {
  inspect([&] {
    for (bool is_done = false; !is_done;) {
      try {
        session_.recover();
        is_done = true;
      } catch (const vm::Uncaught&) {
        // The next attempt goes on with the next thunk.
      }
    }
    vm::flush_all_ports(machine());
  });
}

}  // namespace mtvm::embed
