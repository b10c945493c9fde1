#include "vm/printer/printer.h"

#include <array>

#include "vm/data/lists.h"
#include "vm/printer/atoms.h"
#include "vm/printer/labels.h"
#include "vm/text/utf8.h"

namespace mtvm::vm {
namespace {

// Prints lists and compound objects from a work list. Every step puts at least one byte.
class StructurePrinter {
 public:
  StructurePrinter(Machine& machine, bool readable, Sink& sink)
      : machine_(machine), readable_(readable), sink_(sink), labels_(heap()), work_(heap()) {}

  ScratchMap& labels() { return labels_; }

  void run(Value value) {
    begin(value);
    while (!work_.empty()) {
      machine_.check_interrupt();
      const Task task = work_.pop();
      task.field == list_tail ? continue_list(task.value) : continue_object(task.value, task.field);
    }
  }

 private:
  static constexpr std::uint64_t list_tail = ~std::uint64_t{0};

  // What remains to be printed: the rest of a list, or an object's fields from `field` on.
  struct Task {
    Value value;
    std::uint64_t field;
  };

  Heap& heap() { return machine_.heap(); }

  bool has_label(Value object) {
    return !labels_.empty() && object.is_pointer() && labels_.get(object).is_true();
  }

  // Puts `#N=` or `#N#`, and says whether the object itself must follow.
  bool put_label(Value object) {
    const bool first = !labels_.get(object).is_fixnum();
    if (first) labels_.set(object, Value::fixnum(next_label_++));
    sink_.put('#');
    print_atom(machine_, labels_.get(object), readable_, sink_);
    sink_.put(first ? '=' : '#');
    return first;
  }

  void begin(Value value) {
    for (;;) {
      if (has_label(value) && !put_label(value)) return;
      if (!value.is_pair()) break;
      const Pair pair = load_pair(heap(), value);
      sink_.put('(');
      work_.push({pair.cdr, list_tail});
      value = pair.car;
    }
    if (value.is_object() && shown_fields(machine_, value)) return begin_object(value);
    print_atom(machine_, value, readable_, sink_);
  }

  void continue_list(Value tail) {
    if (tail.is_null()) return sink_.put(')');
    const bool dotted = !tail.is_pair() || has_label(tail);
    const Pair pair = dotted ? Pair{tail, Value::null()} : load_pair(heap(), tail);
    dotted ? sink_.put(" . ") : sink_.put(' ');
    work_.push({pair.cdr, list_tail});
    begin(pair.car);
  }

  void begin_object(Value object) {
    const Header header = heap().header(object);
    sink_.put(header.is(Kind::vector) ? "#(" : "#<");
    if (header.is(Kind::record)) sink_.put(record_type_label(machine_, header.record_type()));
    if (header.is(Kind::values)) sink_.put("values");
    if (header.is(Kind::error)) sink_.put("error");
    work_.push({object, header.is(Kind::error) ? std::uint64_t{error_message} : 0});
  }

  void continue_object(Value object, std::uint64_t field) {
    const Header header = heap().header(object);
    if (field == header.length()) return sink_.put(header.is(Kind::vector) ? ')' : '>');
    if (field != 0 || !header.is(Kind::vector)) sink_.put(' ');
    if (header.is(Kind::record)) {
      SymbolSpace& symbols = machine_.symbols();
      sink_.put(symbols.name(
          symbols.record_field_name(header.record_type(), static_cast<std::uint32_t>(field))));
      sink_.put(": ");
    }
    work_.push({object, field + 1});
    begin(heap().field(object, field));
  }

  Machine& machine_;
  bool readable_;
  Sink& sink_;
  std::int64_t next_label_ = 0;
  ScratchMap labels_;
  ScratchStack<Task> work_;
};

// Collects text up to a limit, and then stops the printer by throwing Full.
class LimitedSink final : public Sink {
 public:
  struct Full {};

  explicit LimitedSink(std::size_t limit) : limit_(limit) { set_buffer(buffer_); }

  std::string text() {
    text_ += pending();
    if (text_.size() <= limit_) return text_;
    std::size_t end = limit_;
    while (end != 0 && is_continuation_byte(text_[end])) --end;
    return text_.substr(0, end) + "...";
  }

 private:
  void drain() override {
    text_ += pending();
    clear();
    if (text_.size() > limit_) throw Full{};
  }

  std::size_t limit_;
  std::string text_;
  std::array<char, 64> buffer_{};
};

constexpr std::size_t description_limit = 2000;

void add_irritant(Machine& machine, std::string& text, Value irritant,
                  PrintStyle style = PrintStyle::write) {
  if (!text.empty() && text.back() != ' ') text += ' ';
  text += print_to_string(machine, irritant, style);
}

}  // namespace

void print(Machine& machine, Value value, PrintStyle style, Sink& sink) {
  const bool readable = style != PrintStyle::display;
  if (!value.is_pair() && !shown_fields(machine, value)) {
    return print_atom(machine, value, readable, sink);
  }
  StructurePrinter printer(machine, readable, sink);
  if (style != PrintStyle::write_simple) {
    find_labels(machine, value,
                style == PrintStyle::write_shared ? Labelled::shared : Labelled::cycles,
                printer.labels());
  }
  printer.run(value);
}

std::string print_to_string(Machine& machine, Value value, PrintStyle style, std::size_t limit) {
  LimitedSink sink(limit);
  try {
    StructurePrinter{machine, style != PrintStyle::display, sink}.run(value);
  } catch (const LimitedSink::Full&) {
    // The limit has been reached, and the text so far is all that is wanted.
  }
  return sink.text();
}

std::string describe_error(Machine& machine, const Error& error) {
  std::string text = error.what();
  for (const Value irritant : error.irritants()) add_irritant(machine, text, irritant);
  return text;
}

std::string describe_raised(Machine& machine, Value raised) {
  Heap& heap = machine.heap();
  if (!heap.is(raised, Kind::error)) {
    return "uncaught exception: " + print_to_string(machine, raised);
  }
  const Value message = heap.field(raised, error_message);
  Value irritants = heap.field(raised, error_irritants);
  std::string text = print_to_string(machine, message, PrintStyle::display, description_limit);
  // Many programs call `error` in R6RS's way: a procedure's name or #f, and then the message.
  if ((message.is_symbol() || message.is_false()) && irritants.is_pair() &&
      is_string(heap, heap.car(irritants))) {
    text = message.is_false() ? "" : text.ends_with(':') ? text : text + ':';
    add_irritant(machine, text, heap.car(irritants), PrintStyle::display);
    irritants = heap.cdr(irritants);
  }
  for (; irritants.is_pair(); irritants = heap.cdr(irritants)) {
    if (text.size() > description_limit) return text + " ...";
    add_irritant(machine, text, heap.car(irritants));
  }
  return text;
}

}  // namespace mtvm::vm
