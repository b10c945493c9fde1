#include "vm/io/port.h"

#include <array>
#include <exception>

#include "vm/io/console.h"
#include "vm/io/file_table.h"
#include "vm/primitives/arguments.h"

namespace mtvm::vm {
namespace {

// A file port's storage is the file's number. Another's is what HeapSink::storage gives; an input
// port reads it from `position` to `end`, and an output port has filled it up to `end`.
enum PortField : std::uint8_t { flags_field, storage_field, position_field, end_field };

Value make_port(Heap& heap, unsigned flags, Value storage, std::uint64_t end = 0) {
  return heap.make_object(
      Kind::port, std::array{from_size(flags | port_open), storage, from_size(0), from_size(end)});
}

std::uint64_t port_number(Heap& heap, Value port, PortField field) {
  return static_cast<std::uint64_t>(heap.field(port, field).as_fixnum());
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

[[noreturn]] void wrong_port(Heap& heap, Value port, unsigned wanted) {
  const bool only_closed = ((port_flags(heap, port) | port_open) & wanted) == wanted;
  std::string expected = only_closed                    ? "an open"
                         : (wanted & port_textual) != 0 ? "a textual"
                         : (wanted & port_binary) != 0  ? "a binary"
                                                        : "an";
  expected += (wanted & port_input) != 0 ? " input port" : " output port";
  wrong_argument(expected, port);
}

[[gnu::always_inline]] inline Value usable_port(Machine& machine, Value port, PortFlag direction,
                                                PortFlag content) {
  Heap& heap = machine.heap();
  if (port.is_absent()) {
    port =
        current_port(machine, direction == port_input ? StandardPort::input : StandardPort::output);
  }
  const unsigned wanted = direction | content | port_open;
  if (!heap.is(port, Kind::port) || (port_number(heap, port, flags_field) & wanted) != wanted) {
    wrong_port(heap, port, wanted);
  }
  return port;
}

std::size_t file_number(Value storage) { return static_cast<std::size_t>(storage.as_fixnum()); }

template <bool take>
std::int32_t source_unit(Source& source, PortFlag content) {
  if (content == port_binary) return take ? source.take_byte() : source.peek_byte();
  return take ? source.take_character() : source.peek_character();
}

template <bool take>
std::int32_t read_unit(Machine& machine, Value given, PortFlag content) {
  Heap& heap = machine.heap();
  const Value port = usable_port(machine, given, port_input, content);
  const Value storage = heap.field(port, storage_field);
  if (storage.is_fixnum()) {
    return source_unit<take>(machine.state<FileTable>().input(file_number(storage)), content);
  }
  const std::uint64_t position = port_number(heap, port, position_field);
  if (position == port_number(heap, port, end_field)) return Source::end_of_input;
  const std::uint8_t byte = heap.read_span<std::uint8_t>(payload_address(storage) + position, 1)[0];
  if (byte >= 0x80 && content == port_textual) [[unlikely]] {
    return source_unit<take>(PortReader{machine, port, content}.source(), content);
  }
  if (take) heap.set_field(port, position_field, from_size(position + 1));
  return byte;
}

// False if a memory port's storage has to grow first.
bool try_put_byte(Machine& machine, Value port, char byte) {
  Heap& heap = machine.heap();
  const Value storage = heap.field(port, storage_field);
  if (storage.is_fixnum()) {
    OutputFile& file = machine.state<FileTable>().output(file_number(storage));
    file.put(byte);
    file.finish();
    return true;
  }
  const std::uint64_t end = port_number(heap, port, end_field);
  if (storage.is_false() || end == heap.header(storage).length()) return false;
  heap.write_span<char>(payload_address(storage) + end, 1)[0] = byte;
  heap.set_field(port, end_field, from_size(end + 1));
  return true;
}

}  // namespace

unsigned port_flags(Heap& heap, Value value) {
  return heap.is(value, Kind::port) ? static_cast<unsigned>(port_number(heap, value, flags_field))
                                    : 0;
}

void set_port_flag(Heap& heap, Value port, PortFlag flag, bool on) {
  const unsigned others = port_flags(heap, port) & ~unsigned{flag};
  heap.set_field(port, flags_field, from_size(on ? others | flag : others));
}

Value current_port(Machine& machine, StandardPort which) {
  return machine.symbols().load(current_cell(machine, which));
}

void set_current_port(Machine& machine, StandardPort which, Value port) {
  machine.symbols().store(current_cell(machine, which), port);
}

Value console_port(Machine& machine, StandardPort which) {
  return machine.symbols().load(
      machine.state<StandardPorts>().console[static_cast<std::size_t>(which)]);
}

void reset_current_ports(Machine& machine) {
  for (const StandardPort which :
       {StandardPort::input, StandardPort::output, StandardPort::error}) {
    const Value port = console_port(machine, which);
    set_port_flag(machine.heap(), port, port_open, true);
    set_current_port(machine, which, port);
  }
}

Value open_memory_input(Heap& heap, HeapSink& bytes, PortFlag content) {
  return make_port(heap, port_input | content, bytes.storage(), bytes.size());
}

Value open_memory_output(Heap& heap, PortFlag content) {
  return make_port(heap, port_output | content, Value::boolean(false));
}

Value open_file_port(Machine& machine, const std::string& path, PortFlag direction,
                     PortFlag content) {
  auto& files = machine.state<FileTable>();
  const std::size_t number = direction == port_input
                                 ? files.open_input(path, content == port_textual)
                                 : files.open_output(path);
  const Value port = make_port(machine.heap(), direction | content, from_size(number));
  files.close_with(number, port);
  return port;
}

void close_port(Machine& machine, Value port) {
  Heap& heap = machine.heap();
  if ((port_flags(heap, port) & port_open) == 0) return;
  set_port_flag(heap, port, port_open, false);
  const Value storage = heap.field(port, storage_field);
  if (storage.is_fixnum()) machine.state<FileTable>().close(file_number(storage));
}

Value memory_output(Heap& heap, Value port, PortFlag content) {
  const unsigned wanted = port_output | content;
  if ((port_flags(heap, port) & wanted) != wanted || heap.field(port, storage_field).is_fixnum()) {
    wrong_argument(content == port_textual ? "a port from open-output-string"
                                           : "a port from open-output-bytevector",
                   port);
  }
  HeapSink bytes(heap);
  bytes.resume(heap.field(port, storage_field), port_number(heap, port, end_field));
  return content == port_textual ? bytes.to_string() : bytes.to_bytevector();
}

std::int32_t peek_unit(Machine& machine, Value port, PortFlag content) {
  return read_unit<false>(machine, port, content);
}

std::int32_t take_unit(Machine& machine, Value port, PortFlag content) {
  return read_unit<true>(machine, port, content);
}

void put_unit(Machine& machine, Value port, PortFlag content, char32_t unit) {
  port = usable_port(machine, port, port_output, content);
  const bool one_byte = unit < 0x80 || content == port_binary;
  if (one_byte && try_put_byte(machine, port, static_cast<char>(unit))) return;
  PortWriter writer(machine, port, content);
  one_byte ? writer.sink().put(static_cast<char>(unit)) : writer.sink().put_character(unit);
  writer.finish();
}

PortReader::PortReader(Machine& machine, Value port, PortFlag content)
    : heap_(machine.heap()),
      port_(usable_port(machine, port, port_input, content)),
      memory_(heap_) {
  const Value storage = heap_.field(port_, storage_field);
  if (storage.is_fixnum()) {
    source_ = file_ = &machine.state<FileTable>().input(file_number(storage));
  } else {
    memory_.open(storage, port_number(heap_, port_, position_field),
                 port_number(heap_, port_, end_field));
  }
}

PortReader::~PortReader() noexcept(false) {
  if (file_ != nullptr) return;
  try {
    heap_.set_field(port_, position_field, from_size(memory_.position()));
  } catch (...) {
    // A store that fails during another exception will fail again at its next use.
    if (std::uncaught_exceptions() == 0) throw;
  }
}

bool PortReader::is_ready() { return file_ == nullptr || file_->is_ready(); }

PortWriter::PortWriter(Machine& machine, Value port, PortFlag content)
    : heap_(machine.heap()),
      port_(usable_port(machine, port, port_output, content)),
      memory_(heap_) {
  const Value storage = heap_.field(port_, storage_field);
  if (storage.is_fixnum()) {
    sink_ = file_ = &machine.state<FileTable>().output(file_number(storage));
  } else {
    memory_.resume(storage, port_number(heap_, port_, end_field));
  }
}

void PortWriter::finish() {
  if (file_ != nullptr) return file_->finish();
  heap_.set_field(port_, storage_field, memory_.storage());
  heap_.set_field(port_, end_field, from_size(memory_.size()));
}

void PortWriter::flush() { file_ != nullptr ? file_->flush() : finish(); }

}  // namespace mtvm::vm
