#include "vm/io/port.h"

#include <array>

#include "vm/io/heap_buffer.h"

namespace mtvm::vm {
namespace {

Value make_port(Heap& heap, unsigned flags, Value storage, std::uint64_t end = 0) {
  return heap.make_object(
      Kind::port, std::array{from_size(flags | port_open), storage, from_size(0), from_size(end)});
}

// The console's three ports and the current three, in cells where the collector finds them.
struct StandardPorts {
  explicit StandardPorts(Machine& machine) {
    for (std::size_t number = 0; number < console.size(); ++number) {
      const unsigned direction = number == 0 ? port_input : port_output;
      // The console carries both kinds, so that a program can be a filter of binary data.
      const Value port =
          make_port(machine.heap(), direction | port_textual | port_binary, from_size(number));
      console[number] = machine.symbols().add_cell(port);
      current[number] = machine.symbols().add_cell(port);
    }
  }

  std::array<Cell, 3> console{};
  std::array<Cell, 3> current{};
};

Cell current_cell(Machine& machine, StandardPort which) {
  return machine.state<StandardPorts>().current[static_cast<std::size_t>(which)];
}

}  // namespace

unsigned port_flags(Heap& heap, Value value) {
  return heap.is(value, Kind::port)
             ? static_cast<unsigned>(heap.field(value, port_flag_bits).as_fixnum())
             : 0;
}

void set_port_flag(Heap& heap, Value port, PortFlag flag, bool on) {
  const unsigned others = port_flags(heap, port) & ~unsigned{flag};
  heap.set_field(port, port_flag_bits, from_size(on ? others | flag : others));
}

Value current_port(Machine& machine, StandardPort which) {
  return machine.symbols().load(current_cell(machine, which));
}

void set_current_port(Machine& machine, StandardPort which, Value port) {
  machine.symbols().store(current_cell(machine, which), port);
}

void reset_current_ports(Machine& machine) {
  const auto& ports = machine.state<StandardPorts>();
  for (std::size_t number = 0; number < ports.console.size(); ++number) {
    const Value port = machine.symbols().load(ports.console[number]);
    set_port_flag(machine.heap(), port, port_open, true);
    machine.symbols().store(ports.current[number], port);
  }
}

Value open_memory_input(Heap& heap, Value bytevector, PortFlag content) {
  return make_port(heap, port_input | content, bytevector, heap.header(bytevector).length());
}

Value open_memory_output(Heap& heap, PortFlag content) {
  return make_port(heap, port_output | content, Value::boolean(false));
}

Value open_file_port(Machine& machine, const std::string& path, PortFlag direction,
                     PortFlag content) {
  auto& files = machine.state<FileTable>();
  const std::size_t number =
      direction == port_input ? files.open_input(path) : files.open_output(path);
  const Value port = make_port(machine.heap(), direction | content, from_size(number));
  files.close_with(number, port);
  return port;
}

void close_port(Machine& machine, Value port) {
  Heap& heap = machine.heap();
  if ((port_flags(heap, port) & port_open) == 0) return;
  set_port_flag(heap, port, port_open, false);
  const Value storage = heap.field(port, port_storage);
  if (storage.is_fixnum()) machine.state<FileTable>().close(to_size(storage));
}

Value memory_output(Heap& heap, Value port, PortFlag content) {
  const unsigned wanted = port_output | content;
  if ((port_flags(heap, port) & wanted) != wanted || heap.field(port, port_storage).is_fixnum()) {
    wrong_argument(content == port_textual ? "a port from open-output-string"
                                           : "a port from open-output-bytevector",
                   port);
  }
  HeapSink bytes(heap);
  bytes.resume(heap.field(port, port_storage), to_size(heap.field(port, port_end)));
  return content == port_textual ? bytes.to_string() : bytes.to_bytevector();
}

void OpenPort::refuse(Heap& heap, Value port, unsigned wanted) {
  const bool only_closed = ((port_flags(heap, port) | port_open) & wanted) == wanted;
  std::string expected = only_closed                    ? "an open"
                         : (wanted & port_textual) != 0 ? "a textual"
                         : (wanted & port_binary) != 0  ? "a binary"
                                                        : "an";
  expected += (wanted & port_input) != 0 ? " input port" : " output port";
  wrong_argument(expected, port);
}

}  // namespace mtvm::vm
