#include "vm/io/port_reader.h"

#include <exception>

#include "vm/text/characters.h"

namespace mtvm::vm {
namespace {

template <bool take>
std::int32_t source_unit(BufferedSource& source, PortFlag content) {
  if (content == port_binary) return take ? source.take_byte() : source.peek_byte();
  return take ? source.take_character() : source.peek_character();
}

template <bool take>
std::int32_t read_unit(Machine& machine, Value given, PortFlag content) {
  OpenPort port{machine, given, port_input, content};
  if (port.is_file()) return source_unit<take>(port.file_source(), content);
  const std::uint64_t position = port.number(port_position);
  if (position == port.number(port_end)) return BufferedSource::end_of_input;
  const std::uint8_t byte =
      machine.heap().read_span<std::uint8_t>(payload_address(port.storage()) + position, 1)[0];
  if (byte >= ascii_end && content == port_textual) [[unlikely]] {
    return source_unit<take>(PortReader{machine, given, content}.source(), content);
  }
  if (take) port.set_number(port_position, position + 1);
  return byte;
}

}  // namespace

PortReader::PortReader(Machine& machine, Value port, PortFlag content)
    : port_(machine, port, port_input, content), memory_(machine.heap()) {
  if (port_.is_file()) {
    source_ = &port_.file_source();
  } else {
    memory_.open(port_.storage(), port_.number(port_position), port_.number(port_end));
  }
}

PortReader::~PortReader() noexcept(false) {
  if (port_.is_file()) return;
  try {
    port_.set_number(port_position, memory_.position());
  } catch (...) {
    // A second exception cannot be thrown now. If the store has failed, its next use will say so.
    if (std::uncaught_exceptions() == 0) throw;
  }
}

std::int32_t peek_unit(Machine& machine, Value port, PortFlag content) {
  return read_unit<false>(machine, port, content);
}

std::int32_t take_unit(Machine& machine, Value port, PortFlag content) {
  return read_unit<true>(machine, port, content);
}

}  // namespace mtvm::vm
