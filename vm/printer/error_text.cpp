#include "vm/printer/error_text.h"

#include "vm/machine.h"
#include "vm/printer/printer.h"
#include "vm/text/text.h"

namespace mtvm::vm {
namespace {

constexpr std::size_t description_limit = 2000;

void add_irritant(Machine& machine, std::string& text, Value irritant,
                  PrintStyle style = PrintStyle::write) {
  if (!text.empty() && text.back() != ' ') text += ' ';
  text += print_to_string(machine, irritant, style);
}

}  // namespace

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
