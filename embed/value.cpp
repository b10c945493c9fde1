#include "mtvm/value.h"

#include <fmt/core.h>

#include <array>

#include "embed/bridge.h"
#include "vm/numbers/representation.h"
#include "vm/text/utf8.h"

namespace mtvm {
namespace {

// `from_object` is given the machine's object, if the value is one.
template <class Result, class Contents, class FromObject>
Result convert(const Contents& contents, std::string_view expected, FromObject from_object) {
  if (const auto* plain = std::get_if<Result>(&contents)) return *plain;
  const auto* root = std::get_if<std::shared_ptr<const embed::Root>>(&contents);
  if (root == nullptr) {
    constexpr std::array alternatives{"the unspecified value", "a boolean", "an exact integer",
                                      "an inexact real",       "a string",  "a list"};
    throw SchemeError(fmt::format("expected {}, got {}", expected, alternatives[contents.index()]));
  }
  const std::shared_ptr<embed::Bridge> bridge = (*root)->bridge();
  Result result{};
  bridge->inspect(
      [&] { result = from_object(*bridge, bridge->machine().symbols().load((*root)->cell())); });
  return result;
}

}  // namespace

bool Value::is_true() const {
  const bool* truth = std::get_if<bool>(&contents_);
  return truth == nullptr || *truth;
}

std::int64_t Value::as_integer() const {
  return convert<std::int64_t>(
      contents_, "an exact integer", [](embed::Bridge& bridge, vm::Value object) {
        vm::Heap& heap = bridge.machine().heap();
        const auto wide =
            vm::numbers::wide_of(heap, vm::numbers::expect_exact_integer(heap, object).value);
        if (!wide || *wide != static_cast<std::int64_t>(*wide)) {
          vm::wrong_argument("an integer that fits 64 bits", object);
        }
        return static_cast<std::int64_t>(*wide);
      });
}

double Value::as_real() const {
  if (const auto* integer = std::get_if<std::int64_t>(&contents_)) {
    return static_cast<double>(*integer);
  }
  return convert<double>(contents_, "a real number", [](embed::Bridge& bridge, vm::Value object) {
    return vm::numbers::to_double(bridge.machine().heap(), object);
  });
}

std::string Value::as_string() const {
  return convert<std::string>(contents_, "a string", [](embed::Bridge& bridge, vm::Value object) {
    return object.is_symbol() ? bridge.machine().symbols().name(object)
                              : vm::to_utf8(bridge.machine().heap(), object);
  });
}

Value::List Value::as_list() const {
  return convert<List>(contents_, "a list", [](embed::Bridge& bridge, vm::Value object) {
    vm::Heap& heap = bridge.machine().heap();
    if (!heap.is(object, vm::Kind::vector) && !heap.is(object, vm::Kind::values)) {
      return bridge.to_host_list(object);
    }
    List elements(heap.header(object).length());
    for (std::size_t index = 0; index < elements.size(); ++index) {
      elements[index] = bridge.to_host(heap.field(object, index));
    }
    return elements;
  });
}

}  // namespace mtvm
