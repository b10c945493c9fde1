// R7RS 6.13.3.

#include <array>

#include "vm/io/port_writer.h"
#include "vm/primitives/arguments.h"
#include "vm/printer/printer.h"

namespace mtvm::vm {
namespace {

template <PrintStyle style>
Value print_value(Machine& machine, Value value, Optional port) {
  write_to_port(machine, port, port_textual,
                [&](Sink& sink) { print(machine, value, style, sink); });
  return Value::unspecified();
}

Value write_char(Machine& machine, Value character, Optional port) {
  put_unit(machine, port, port_textual, expect_character(character));
  return Value::unspecified();
}

Value write_newline(Machine& machine, Optional port) {
  return write_char(machine, Value::character('\n'), port);
}

Value write_string(Machine& machine, Value string, Optional port, Optional start, Optional end) {
  const Text text = expect_text(machine.heap(), string, start, end);
  write_to_port(machine, port, port_textual,
                [&](Sink& sink) { sink.put_text(machine.heap(), text); });
  return Value::unspecified();
}

Value write_u8(Machine& machine, Value value, Optional port) {
  put_unit(machine, port, port_binary, expect_byte(value));
  return Value::unspecified();
}

Value write_bytevector(Machine& machine, Value bytevector, Optional port, Optional start,
                       Optional end) {
  Heap& heap = machine.heap();
  const Range range = expect_part(heap, bytevector, Kind::bytevector, start, end);
  write_to_port(machine, port, port_binary, [&](Sink& sink) {
    sink.put_bytes(heap, bytes_as_text(bytevector, range.start, range.end));
  });
  return Value::unspecified();
}

Value flush_output_port(Machine& machine, Optional port) {
  flush_port(machine, port);
  return Value::unspecified();
}

}  // namespace

PrimitiveTable output_primitives() {
  static constexpr std::array table{
      primitive<print_value<PrintStyle::display>>("display", library::write),
      primitive<print_value<PrintStyle::write>>("write", library::write),
      primitive<print_value<PrintStyle::write_shared>>("write-shared", library::write),
      primitive<print_value<PrintStyle::write_simple>>("write-simple", library::write),
      primitive<write_char>("write-char", library::base),
      primitive<write_newline>("newline", library::base),
      primitive<write_string>("write-string", library::base),
      primitive<write_u8>("write-u8", library::base),
      primitive<write_bytevector>("write-bytevector", library::base),
      primitive<flush_output_port>("flush-output-port", library::base),
  };
  return table;
}

}  // namespace mtvm::vm
