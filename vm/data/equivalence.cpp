#include "vm/data/equivalence.h"

#include <algorithm>
#include <bit>

#include "vm/data/lists.h"
#include "vm/data/work_lists.h"
#include "vm/text/text.h"

namespace mtvm::vm {
namespace {

// Compares a cell at a time, which for short contents is quicker than finding their spans.
bool equal_bytes(Heap& heap, Value left, Value right, Header header) {
  constexpr std::uint64_t short_length = 32;
  if (header.length() > short_length) {
    return equal_text(heap, bytes_as_text(left, 0, header.length()),
                      bytes_as_text(right, 0, header.length()));
  }
  static_assert(std::endian::native == std::endian::little);
  for (std::uint64_t cell = 0; cell * cell_size < header.length(); ++cell) {
    const std::uint64_t bytes = std::min(header.length() - cell * cell_size, cell_size);
    const std::uint64_t first = heap.field(left, cell).bits();
    if ((first ^ heap.field(right, cell).bits()) << 8 * (cell_size - bytes) != 0) return false;
  }
  return true;
}

// For objects other than vectors.
bool equal_leaves(Heap& heap, Value left, Header left_header, Value right) {
  const Header right_header = heap.header(right);
  const bool alike = left_header.cell() == right_header.cell();
  if (alike && (left_header.is(Kind::narrow_string) || left_header.is(Kind::bytevector))) {
    return equal_bytes(heap, left, right, left_header);
  }
  if (is_string(left_header)) {
    return is_string(right_header) && equal_text(heap, text_of(heap, left), text_of(heap, right));
  }
  return alike && are_same_number(heap, left, right);
}

// Long stretches of plain comparison alternate with short ones that also record, in a union-find
// forest, which objects are taken to be equal. A recording stretch ends only after enough new
// unions in a row, and those run out, so cycles end. The idea is Adams and Dybvig's.
class EqualityWalk {
 public:
  explicit EqualityWalk(Machine& machine)
      : machine_(machine), heap_(machine.heap()), work_(heap_), parents_(heap_) {}

  bool run(Value left, Value right) {
    if (!compare(left, right)) return false;
    while (!work_.empty()) {
      const Task task = work_.pop();
      if (!(task.elements == 0 ? compare(task.left, task.right) : compare_elements(task))) {
        return false;
      }
    }
    return true;
  }

 private:
  static constexpr std::int64_t first_plain_steps = 4096;
  static constexpr std::int64_t plain_steps = 1021;
  static constexpr std::int64_t recorded_steps = 8;

  // Two values; or, if `elements` is not zero, that many from the start of two vectors.
  struct Task {
    Value left;
    Value right;
    std::uint64_t elements;
  };

  // Compares one path, and leaves the branches off it in `work_`.
  bool compare(Value left, Value right) {
    while (left != right) {
      if (!left.is_pair()) return compare_objects(left, right);
      if (!right.is_pair()) return false;
      if (already_equated(left, right)) break;
      const Pair first = load_pair(heap_, left);
      const Pair second = load_pair(heap_, right);
      if (first.car == second.car) {
        left = first.cdr;
        right = second.cdr;
      } else {
        if (first.cdr != second.cdr) work_.push({first.cdr, second.cdr, 0});
        left = first.car;
        right = second.car;
      }
    }
    return true;
  }

  bool compare_objects(Value left, Value right) {
    if (!left.is_object() || !right.is_object()) return false;
    const Header header = heap_.header(left);
    if (!header.is(Kind::vector)) return equal_leaves(heap_, left, header, right);
    if (header.cell() != heap_.header(right).cell()) return false;
    if (header.length() != 0 && !already_equated(left, right)) {
      work_.push({left, right, header.length()});
    }
    return true;
  }

  bool compare_elements(Task task) {
    while (task.elements != 0) {
      --task.elements;
      const Value left = heap_.field(task.left, task.elements);
      const Value right = heap_.field(task.right, task.elements);
      if (left != right) {
        if (task.elements != 0) work_.push(task);
        return compare(left, right);
      }
    }
    return true;
  }

  bool already_equated(Value left, Value right) {
    return (left == landmark_.left && right == landmark_.right) ||
           (--steps_ < 0 && equate(left, right));
  }

  [[gnu::noinline]] bool equate(Value left, Value right) {
    machine_.check_interrupt();
    const Task met{left, right, 0};
    left = root(left);
    right = root(right);
    if (left == right) {
      steps_ = 0;
      return true;
    }
    parents_.set(left, right);
    if (std::has_single_bit(++unions_)) landmark_ = met;
    if (steps_ <= -recorded_steps) steps_ = plain_steps;
    return false;
  }

  Value root(Value object) {
    for (;;) {
      const Value parent = parents_.get(object);
      if (parent.is_false()) return object;
      const Value grandparent = parents_.get(parent);
      if (grandparent.is_false()) return parent;
      parents_.set(object, grandparent);
      object = grandparent;
    }
  }

  Machine& machine_;
  Heap& heap_;
  std::int64_t steps_ = first_plain_steps;
  std::uint64_t unions_ = 0;
  // Checked at every step, or a long ring would go round many times before a recording met another.
  Task landmark_{Value::null(), Value::null(), 0};
  ScratchStack<Task> work_;
  ScratchMap parents_;
};

class EqualHasher {
 public:
  EqualHasher(Heap& heap, Identity identity) : heap_(heap), identity_(identity) {}

  Hash run(Value value) {
    add(value, max_depth);
    return hash_;
  }

 private:
  static constexpr unsigned max_depth = 32;

  void mix(std::uint64_t bits) {
    hash_.bits = std::rotl((hash_.bits ^ bits) * 0x9E3779B97F4A7C15, 29);
  }

  // NOLINTNEXTLINE(misc-no-recursion): no deeper than max_depth.
  void add(Value value, unsigned depth) {
    if (depth == 0) return;
    for (; value.is_pair(); --budget_) {
      if (budget_ <= 0) return;
      const Pair pair = load_pair(heap_, value);
      if (pair.car.is_pointer()) {
        --budget_;
        mix(1);
        add(pair.car, depth - 1);
      } else {
        mix(pair.car.bits());
      }
      value = pair.cdr;
    }
    if (!value.is_pointer()) return mix(value.bits());
    const Header header = heap_.header(value);
    if (!header.is(Kind::vector)) return mix(leaf_hash(value, header));
    mix(header.length());
    for (std::uint64_t index = 0; index < header.length() && budget_-- > 0; ++index) {
      add(heap_.field(value, index), depth - 1);
    }
  }

  std::uint64_t leaf_hash(Value object, Header header) {
    if (is_string(header)) return hash_text(heap_, text_of(heap_, object));
    if (header.is(Kind::bytevector)) {
      return hash_text(heap_, bytes_as_text(object, 0, header.length()));
    }
    if (is_number(header)) return hash_number(heap_, object);
    if (identity_ == Identity::ignored) return header.cell().bits();
    hash_.moves = hash_.moves || heap_.is_young(object);
    return object.bits();
  }

  Heap& heap_;
  Identity identity_;
  int budget_ = 1024;
  Hash hash_{0x243F6A8885A308D3, false};
};

}  // namespace

bool equal_contents(Machine& machine, Value left, Value right) {
  if (left.is_object() && right.is_object()) {
    const Header header = machine.heap().header(left);
    if (!header.is(Kind::vector)) return equal_leaves(machine.heap(), left, header, right);
  }
  return EqualityWalk{machine}.run(left, right);
}

Hash equal_hash(Heap& heap, Value value, Identity identity) {
  return EqualHasher{heap, identity}.run(value);
}

}  // namespace mtvm::vm
