#include "vm/printer/labels.h"

#include "vm/data/lists.h"

namespace mtvm::vm {
namespace {

// Walks what the printer would, in its order. `enter(object)` says whether to go inside a pair or
// compound object; if `leave` is given, it is called once all inside has been walked.
class PartWalk {
 public:
  explicit PartWalk(Machine& machine) : machine_(machine), work_(machine.heap()) {}

  template <class Enter, class Leave = std::nullptr_t>
  void run(Value value, Enter enter, Leave leave = nullptr) {
    constexpr bool leaves = !std::is_null_pointer_v<Leave>;
    descend<leaves>(value, enter);
    while (!work_.empty()) {
      const Task task = work_.pop();
      if (task.next < task.end) {
        if (task.next + 1 < task.end) work_.push({task.value, task.next + 1, task.end});
        descend<leaves>(machine_.heap().field(task.value, task.next), enter);
      } else if (task.next == task.end) {
        descend<leaves>(task.value, enter);
      } else if constexpr (leaves) {
        leave(task.value);
      }
    }
  }

 private:
  // The value's fields from `next` to `end`. If those are equal it means the value itself, and if
  // they have crossed, leaving it.
  struct Task {
    Value value;
    std::uint64_t next;
    std::uint64_t end;
  };

  template <bool leaves, class Enter>
  void descend(Value value, Enter& enter) {
    while (value.is_pair()) {
      if (!enter(value)) return;
      if (leaves) work_.push({value, 1, 0});
      const Pair pair = load_pair(machine_.heap(), value);
      if (pair.car.is_pointer() && pair.cdr.is_pointer()) work_.push({pair.cdr, 0, 0});
      value = pair.car.is_pointer() ? pair.car : pair.cdr;
    }
    if (!value.is_object()) return;
    const std::uint64_t fields = shown_fields(machine_, value).value_or(0);
    if (fields == 0 || !enter(value)) return;
    if (leaves) work_.push({value, 1, 0});
    work_.push({value, 0, fields});
  }

  Machine& machine_;
  ScratchStack<Task> work_;
};

// Needs no table, so ordinary data is checked at the speed of a plain walk.
bool may_have_cycle(Machine& machine, Value value) {
  RepeatWatch watch(machine);
  bool repeated = false;
  PartWalk{machine}.run(value, [&](Value object) {
    repeated = repeated || watch.repeats(object);
    return !repeated;
  });
  return repeated;
}

}  // namespace

std::optional<std::uint64_t> shown_fields(Machine& machine, Value value) {
  if (!value.is_object()) return std::nullopt;
  const Header header = machine.heap().header(value);
  switch (header.kind()) {
    case Kind::record: {
      SymbolSpace& symbols = machine.symbols();
      if (symbols.name(symbols.record_type_name(header.record_type())).starts_with('%')) break;
      return header.length();
    }
    case Kind::vector:
    case Kind::values:
    case Kind::error: return header.length();
    default: break;
  }
  return std::nullopt;
}

void find_labels(Machine& machine, Value value, Labelled labelled, ScratchMap& labels) {
  if (labelled == Labelled::cycles && !may_have_cycle(machine, value)) return;
  constexpr Value entered = Value::unspecified();
  constexpr Value left = Value::null();
  PartWalk{machine}.run(
      value,
      [&](Value object) {
        machine.check_interrupt();
        const Value state = labels.get(object);
        if (state != left) labels.set(object, state.is_false() ? entered : Value::boolean(true));
        return state.is_false();
      },
      [&](Value object) {
        if (labelled == Labelled::cycles && labels.get(object) == entered) labels.set(object, left);
      });
}

}  // namespace mtvm::vm
