// Vectors and bytevectors: R7RS 6.8 and 6.9. They differ only in their elements.

#include <array>
#include <functional>

#include "vm/primitives/arguments.h"
#include "vm/primitives/predicates.h"
#include "vm/primitives/sequences.h"

namespace mtvm::vm {
namespace {

template <Kind kind>
struct Array {
  static constexpr bool holds_values = kind == Kind::vector;
  using Element = std::conditional_t<holds_values, Value, std::uint8_t>;

  static Element element_of(Value value) {
    if constexpr (holds_values) {
      return value;
    } else {
      return expect_byte(value);
    }
  }
  static HeapAddress address(Value array, std::uint64_t index) {
    return payload_address(array) + index * sizeof(Element);
  }
  static HeapAddress place(Heap& heap, Value array, Value index) {
    return address(array, expect_index(index, expect_object(heap, array, kind)));
  }

  static Value length(Machine& machine, Value array) {
    return from_size(expect_object(machine.heap(), array, kind));
  }

  static Value make(Machine& machine, Value length, Optional fill) {
    const std::uint64_t count = expect_length(length);
    const Element element = element_of(fill.is_absent() ? Value::fixnum(0) : fill);
    if constexpr (holds_values) return machine.heap().make_filled(kind, count, element);
    const Value array = machine.heap().allocate(Header{kind, count});
    fill_elements(machine.heap(), address(array, 0), count, element);
    return array;
  }

  static Value of_arguments(Machine& machine, Rest elements) {
    Heap& heap = machine.heap();
    const Value array = heap.allocate(Header{kind, elements.size()});
    for (std::size_t index = 0; index < elements.size(); ++index) {
      const Element element = element_of(elements[index]);
      heap.write_span<Element>(address(array, index), 1)[0] = element;
    }
    return array;
  }

  static Value ref(Machine& machine, Value array, Value index) {
    Heap& heap = machine.heap();
    const HeapAddress element = place(heap, array, index);
    return holds_values ? heap.load(element)
                        : Value::fixnum(heap.read_span<std::uint8_t>(element, 1)[0]);
  }

  static Value set(Machine& machine, Value array, Value index, Value value) {
    Heap& heap = machine.heap();
    const HeapAddress element = place(heap, array, index);
    if constexpr (holds_values) {
      heap.store(element, value);
    } else {
      heap.write_span<Element>(element, 1)[0] = element_of(value);
    }
    return Value::unspecified();
  }

  static Value copy(Machine& machine, Value array, Optional start, Optional end) {
    Heap& heap = machine.heap();
    const Range range = expect_part(heap, array, kind, start, end);
    const Value result = heap.allocate(Header{kind, range.size()});
    copy_elements<Element>(heap, address(result, 0), address(array, range.start), range.size());
    return result;
  }

  // This and `fill` add the range to the remembered set before they write it, because Ctrl-C may
  // stop them midway.
  static Value copy_into(Machine& machine, Value to, Value at, Value from, Optional start,
                         Optional end) {
    Heap& heap = machine.heap();
    const std::uint64_t room = expect_object(heap, to, kind);
    const Range range = expect_part(heap, from, kind, start, end);
    const HeapAddress target = address(to, expect_destination(at, range.size(), room));
    if (holds_values && !heap.is_young(to)) heap.remember(target, range.size());
    copy_elements<Element>(heap, target, address(from, range.start), range.size());
    return Value::unspecified();
  }

  static Value fill(Machine& machine, Value array, Value value, Optional start, Optional end) {
    Heap& heap = machine.heap();
    const Range range = expect_part(heap, array, kind, start, end);
    const Element element = element_of(value);
    const HeapAddress first = address(array, range.start);
    if (heap.is_young(value) && !heap.is_young(array)) heap.remember(first, range.size());
    fill_elements(heap, first, range.size(), element);
    return Value::unspecified();
  }

  static Value append(Machine& machine, Rest arrays) {
    Heap& heap = machine.heap();
    std::uint64_t count = 0;
    for (const Value array : arrays) count += expect_object(heap, array, kind);
    const Value result = heap.allocate(Header{kind, count});
    std::uint64_t index = 0;
    for (const Value array : arrays) {
      const std::uint64_t length = heap.header(array).length();
      copy_elements<Element>(heap, address(result, index), address(array, 0), length);
      index += length;
    }
    return result;
  }
};

using Vectors = Array<Kind::vector>;
using Bytevectors = Array<Kind::bytevector>;

Value vector_to_list(Machine& machine, Value vector, Optional start, Optional end) {
  const Range range = expect_part(machine.heap(), vector, Kind::vector, start, end);
  return elements_to_list<Value>(machine.heap(), field_address(vector, range.start), range.size(),
                                 std::identity{});
}

Value list_to_vector(Machine& machine, Value list) {
  const Value vector = machine.heap().allocate(Header{Kind::vector, expect_list(machine, list)});
  list_to_elements<Value>(machine.heap(), list, payload_address(vector), std::identity{});
  return vector;
}

}  // namespace

PrimitiveTable vectors_primitives() {
  static constexpr auto table = all_confined(std::array{
      predicate<test_kind<Kind::vector>>("vector?", library::base, Effect::none),
      primitive<Vectors::make>("make-vector", library::base),
      primitive<Vectors::of_arguments>("vector", library::base, Effect::removable)
          .as(Intrinsic::vector),
      primitive<Vectors::length>("vector-length", library::base),
      primitive<Vectors::ref>("vector-ref", library::base).as(Intrinsic::vector_ref),
      primitive<Vectors::set>("vector-set!", library::base, Effect::mutates)
          .as(Intrinsic::vector_set),
      primitive<Vectors::copy>("vector-copy", library::base),
      primitive<Vectors::copy_into>("vector-copy!", library::base, Effect::mutates),
      primitive<Vectors::append>("vector-append", library::base),
      primitive<Vectors::fill>("vector-fill!", library::base, Effect::mutates),
      primitive<vector_to_list>("vector->list", library::base),
      primitive<list_to_vector>("list->vector", library::base),

      predicate<test_kind<Kind::bytevector>>("bytevector?", library::base, Effect::none),
      primitive<Bytevectors::make>("make-bytevector", library::base),
      primitive<Bytevectors::of_arguments>("bytevector", library::base),
      primitive<Bytevectors::length>("bytevector-length", library::base)
          .with(Shortcut::bytevector_length),
      primitive<Bytevectors::ref>("bytevector-u8-ref", library::base),
      primitive<Bytevectors::set>("bytevector-u8-set!", library::base, Effect::mutates),
      primitive<Bytevectors::copy>("bytevector-copy", library::base),
      primitive<Bytevectors::copy_into>("bytevector-copy!", library::base, Effect::mutates),
      primitive<Bytevectors::append>("bytevector-append", library::base),
      primitive<Bytevectors::fill>("bytevector-fill!", library::extras, Effect::mutates),
  });
  return table;
}

}  // namespace mtvm::vm
