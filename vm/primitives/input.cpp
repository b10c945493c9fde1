// R7RS 6.13.2, but for `read`.

#include <array>

#include "vm/io/port_reader.h"
#include "vm/primitives/arguments.h"

namespace mtvm::vm {
namespace {

Value character_or_eof(std::int32_t code) {
  return code == BufferedSource::end_of_input ? Value::eof()
                                              : Value::character(static_cast<char32_t>(code));
}

Value byte_or_eof(std::int32_t byte) {
  return byte == BufferedSource::end_of_input ? Value::eof() : Value::fixnum(byte);
}

// Whether the input has ended. If so, the end of file is consumed, as a character would be.
bool take_if_ended(BufferedSource& source) {
  return source.peek_byte() == BufferedSource::end_of_input &&
         source.take_byte() == BufferedSource::end_of_input;
}

// Moves the ASCII at the start of `wanted`, which the source has buffered, or else one character.
// Returns how many characters it moved.
std::size_t move_characters(BufferedSource& source, std::string_view wanted, Sink& sink) {
  const std::size_t ascii = ascii_prefix(wanted);
  if (ascii == 0) {
    sink.put_character(static_cast<char32_t>(source.take_character()));
    return 1;
  }
  sink.put(wanted.substr(0, ascii));
  source.skip(ascii);
  return ascii;
}

// Gives `consume` up to `limit` bytes, a buffer's worth at a time. Returns how many there were.
template <class Consume>
std::uint64_t move_bytes(BufferedSource& source, std::uint64_t limit, Consume consume) {
  std::uint64_t moved = 0;
  while (moved < limit && source.peek_byte() != BufferedSource::end_of_input) {
    const std::string_view part = source.buffered().substr(0, limit - moved);
    consume(part, moved);
    source.skip(part.size());
    moved += part.size();
  }
  return moved;
}

Value read_char(Machine& machine, Optional port) {
  return character_or_eof(take_unit(machine, port, port_textual));
}

Value peek_char(Machine& machine, Optional port) {
  return character_or_eof(peek_unit(machine, port, port_textual));
}

Value read_u8(Machine& machine, Optional port) {
  return byte_or_eof(take_unit(machine, port, port_binary));
}

Value peek_u8(Machine& machine, Optional port) {
  return byte_or_eof(peek_unit(machine, port, port_binary));
}

template <PortFlag content>
Value input_ready(Machine& machine, Optional port) {
  return Value::boolean(PortReader{machine, port, content}.is_ready());
}

Value read_line(Machine& machine, Optional port) {
  PortReader reader(machine, port, port_textual);
  BufferedSource& source = reader.source();
  if (take_if_ended(source)) return Value::eof();
  HeapSink line(machine.heap());
  for (;;) {
    const std::int32_t byte = source.peek_byte();
    if (byte == BufferedSource::end_of_input) break;
    if (byte == '\n' || byte == '\r') {
      source.skip(1);
      if (byte == '\r' && source.peek_byte() == '\n') source.skip(1);
      break;
    }
    // The window is short, since it is searched again after each character that is not ASCII.
    std::string_view wanted = source.buffered().substr(0, byte < 0x80 ? 256 : 0);
    wanted = wanted.substr(0, wanted.find('\n'));
    move_characters(source, wanted.substr(0, wanted.find('\r')), line);
  }
  return line.to_string();
}

Value read_string(Machine& machine, Value count, Optional port) {
  std::uint64_t left = expect_length(count);
  PortReader reader(machine, port, port_textual);
  BufferedSource& source = reader.source();
  if (left != 0 && take_if_ended(source)) return Value::eof();
  HeapSink text(machine.heap());
  while (left != 0 && source.peek_byte() != BufferedSource::end_of_input) {
    left -= move_characters(source, source.buffered().substr(0, left), text);
  }
  return text.to_string();
}

Value read_bytevector(Machine& machine, Value count, Optional port) {
  const std::uint64_t limit = expect_length(count);
  PortReader reader(machine, port, port_binary);
  if (limit != 0 && take_if_ended(reader.source())) return Value::eof();
  HeapSink bytes(machine.heap());
  move_bytes(reader.source(), limit,
             [&](std::string_view part, std::uint64_t) { bytes.put(part); });
  return bytes.to_bytevector();
}

Value read_into_bytevector(Machine& machine, Value bytevector, Optional port, Optional start,
                           Optional end) {
  Heap& heap = machine.heap();
  const Range range = expect_part(heap, bytevector, Kind::bytevector, start, end);
  PortReader reader(machine, port, port_binary);
  if (range.size() != 0 && take_if_ended(reader.source())) return Value::eof();
  return from_size(
      move_bytes(reader.source(), range.size(), [&](std::string_view part, std::uint64_t offset) {
        heap.write_bytes(payload_address(bytevector) + range.start + offset,
                         std::as_bytes(std::span{part}));
      }));
}

Value eof_object(Machine& /*machine*/) { return Value::eof(); }

Value test_eof(Machine& /*machine*/, Value value) { return Value::boolean(value == Value::eof()); }

}  // namespace

PrimitiveTable input_primitives() {
  static constexpr auto table = all_confined(std::array{
      primitive<read_char>("read-char", library::base),
      primitive<peek_char>("peek-char", library::base),
      primitive<read_u8>("read-u8", library::base),
      primitive<peek_u8>("peek-u8", library::base),
      predicate<input_ready<port_textual>>("char-ready?", library::base),
      predicate<input_ready<port_binary>>("u8-ready?", library::base),
      primitive<read_line>("read-line", library::base),
      primitive<read_string>("read-string", library::base),
      primitive<read_bytevector>("read-bytevector", library::base),
      primitive<read_into_bytevector>("read-bytevector!", library::base, Effect::mutates),
      primitive<eof_object>("eof-object", library::base, Effect::none),
      predicate<test_eof>("eof-object?", library::base, Effect::none).as(Intrinsic::is_end_of_file),
  });
  return table;
}

}  // namespace mtvm::vm
