#include <array>

#include "vm/io/port.h"
#include "vm/io/printer.h"
#include "vm/primitives/arguments.h"

namespace mtvm::vm {
namespace {

template <class Write>
Value write_to_port(Machine& machine, Value port, PortFlag content, Write write) {
  PortWriter writer(machine, port, content);
  write(writer.sink());
  writer.finish();
  return Value::unspecified();
}

template <PrintStyle style>
Value print_value(Machine& machine, Value value, Optional port) {
  print(machine, value, style, port);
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
  return write_to_port(machine, port, port_textual,
                       [&](Sink& sink) { sink.put_text(machine.heap(), text); });
}

Value write_u8(Machine& machine, Value value, Optional port) {
  put_unit(machine, port, port_binary, expect_byte(value));
  return Value::unspecified();
}

Value write_bytevector(Machine& machine, Value bytevector, Optional port, Optional start,
                       Optional end) {
  Heap& heap = machine.heap();
  const Range range = expect_range(start, end, expect_object(heap, bytevector, Kind::bytevector));
  return write_to_port(machine, port, port_binary, [&](Sink& sink) {
    sink.put_bytes(heap, payload_address(bytevector) + range.start, range.size());
  });
}

Value flush_output_port(Machine& machine, Optional port) {
  PortWriter{machine, port, port_any_content}.flush();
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
