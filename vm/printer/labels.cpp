#include "vm/printer/labels.h"

#include "memory/check.h"
#include "vm/data/lists.h"

namespace mtvm::vm {
namespace {

// Walks what the printer would, in its order. `enter(object)` says whether to go inside a pair or
// compound object; if `leave` is given, it is called once all inside has been walked. The work list
// grows with the depth of nesting, and not with the length of a list or a vector.
template <class Enter, class Leave = std::nullptr_t>
class PartWalk {
 public:
  PartWalk(Machine& machine, Enter enter, Leave leave = nullptr)
      : machine_(machine), enter_(enter), leave_(leave), work_(machine.heap()) {}

  void run(Value value) {
    descend(value, false);
    while (!work_.empty()) {
      const Task task = work_.pop();
      if (task.count == 0) {
        descend(task.value, true);
      } else if (task.first != leaving) {
        if (task.count > 1) work_.push({task.value, task.first + 1, task.count - 1});
        descend(machine_.heap().field(task.value, task.first), false);
      } else if constexpr (leaves) {
        leave_chain(task.value, task.count);
      }
    }
  }

 private:
  static constexpr bool leaves = !std::is_null_pointer_v<Leave>;

  // Work that remains. If `count` is not zero, it is to walk that many of the value's fields, from
  // `first` on. Otherwise it is to walk the value itself, which is the cdr of a pair.
  struct Task {
    Value value;
    std::uint64_t first;
    std::uint64_t count;
  };
  // A task whose `first` is this calls `leave` for a chain of `count` objects: the value, its cdr,
  // and so on.
  static constexpr std::uint64_t leaving = ~std::uint64_t{0};

  void descend(Value value, bool is_tail) {
    while (value.is_pair()) {
      if (!enter_(value)) return;
      leave_later(value, is_tail);
      const Pair pair = load_pair(machine_.heap(), value);
      is_tail = !pair.car.is_pointer();
      if (!is_tail && pair.cdr.is_pointer()) work_.push({pair.cdr, 0, 0});
      value = is_tail ? pair.cdr : pair.car;
    }
    if (!value.is_object()) return;
    const std::uint64_t fields = shown_fields(machine_, value).value_or(0);
    if (fields == 0 || !enter_(value)) return;
    leave_later(value, is_tail);
    work_.push({value, 0, fields});
  }

  // Arranges for `leave` to be called. All the pairs of a list are finished together at its end, so
  // a tail is added to the task of the pair before it. That task is on top of the work list,
  // because the pair's car has been walked.
  void leave_later(Value object, bool is_tail) {
    if constexpr (leaves) {
      Task chain = is_tail ? work_.pop() : Task{object, leaving, 0};
      MTVM_CHECK(chain.first == leaving,
                 "a list's task is on top once its last car has been walked");
      ++chain.count;
      work_.push(chain);
    }
  }

  void leave_chain(Value object, std::uint64_t count) {
    for (leave_(object); --count != 0; leave_(object)) object = machine_.heap().cdr(object);
  }

  Machine& machine_;
  Enter enter_;
  Leave leave_;
  ScratchStack<Task> work_;
};

// A quick test that needs no marks, so ordinary data is checked at the speed of a plain walk. It
// may also return true for data that has sharing but no cycle.
bool may_have_cycle(Machine& machine, Value value) {
  RepeatWatch watch(machine);
  bool repeated = false;
  const auto enter = [&](Value object) {
    repeated = repeated || watch.repeats(object);
    return !repeated;
  };
  PartWalk{machine, enter}.run(value);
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
  VisitMarks marks(machine.heap());
  const auto enter = [&](Value object) {
    machine.check_interrupt();
    const Progress before = marks.begin(object);
    if (before == Progress::begun) labels.set(object, Value::boolean(true));
    return before == Progress::none;
  };
  // An object gets a label if the walk meets it again before it is finished, which only a cycle can
  // cause. To label all shared objects, the walk simply never marks one as finished.
  if (labelled == Labelled::shared) return PartWalk{machine, enter}.run(value);
  PartWalk{machine, enter, [&](Value object) { marks.finish(object); }}.run(value);
}

}  // namespace mtvm::vm
