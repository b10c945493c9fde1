#pragma once

// Ports are heap objects that carry bytes; textual ones carry UTF-8. String and bytevector ports
// keep theirs in the heap. File ports name an entry of the machine's FileTable.

#include <cstdint>
#include <string>

#include "vm/io/heap_buffer.h"
#include "vm/value.h"

namespace mtvm::vm {

class Heap;
class InputFile;
class Machine;
class OutputFile;

enum PortFlag : std::uint8_t {
  port_any_content = 0,
  port_input = 1,
  port_output = 2,
  port_textual = 4,
  port_binary = 8,
  port_open = 16,
  port_folds_case = 32,  // `read` has met #!fold-case.
};

enum class StandardPort : std::uint8_t { input, output, error };

// Zero for anything but a port.
unsigned port_flags(Heap& heap, Value value);
void set_port_flag(Heap& heap, Value port, PortFlag flag, bool on);

Value current_port(Machine& machine, StandardPort which);
void set_current_port(Machine& machine, StandardPort which, Value port);
// The process's own stream, whatever the current port is.
Value console_port(Machine& machine, StandardPort which);

// `content` is port_textual or port_binary. The input port takes the sink's bytes over.
Value open_memory_input(Heap& heap, HeapSink& bytes, PortFlag content);
Value open_memory_output(Heap& heap, PortFlag content);
// May collect, when the process is out of descriptors. Throws a file Error.
Value open_file_port(Machine& machine, const std::string& path, PortFlag direction,
                     PortFlag content);
// Throws a file Error if the last bytes cannot be written.
void close_port(Machine& machine, Value port);

// A copy of what a string or bytevector port has been given so far.
Value memory_output(Heap& heap, Value port, PortFlag content);

// One character of a textual port, or one byte of a binary one: what a PortReader or PortWriter
// would do, in half the time. The first two may return Source::end_of_input.
std::int32_t peek_unit(Machine& machine, Value port, PortFlag content);
std::int32_t take_unit(Machine& machine, Value port, PortFlag content);
void put_unit(Machine& machine, Value port, PortFlag content, char32_t unit);

// Reads a port from inside one primitive: no collection may happen while it lives.
//
//   PortReader reader(machine, port, port_textual);
//   reader.source().take_character();
class PortReader {
 public:
  // An absent port means the current one. Throws unless it is an open input port of that content.
  PortReader(Machine& machine, Value port, PortFlag content);
  PortReader(const PortReader&) = delete;
  PortReader& operator=(const PortReader&) = delete;
  // Stores a memory port's position, which may fault.
  ~PortReader() noexcept(false);

  Source& source() { return *source_; }
  [[nodiscard]] Value port() const { return port_; }
  // Whether the next byte, or the end, can be taken without waiting.
  bool is_ready();

 private:
  Heap& heap_;
  Value port_;
  HeapSource memory_;
  InputFile* file_ = nullptr;
  Source* source_ = &memory_;
};

// Writes to a port from inside one primitive. Nothing is sure to reach the port before `finish`.
class PortWriter {
 public:
  // An absent port means the current one. Throws unless it is an open output port of that content.
  PortWriter(Machine& machine, Value port, PortFlag content);

  Sink& sink() { return *sink_; }
  void finish();
  // `finish`, and hand a file's bytes to the system.
  void flush();

 private:
  Heap& heap_;
  Value port_;
  HeapSink memory_;
  OutputFile* file_ = nullptr;
  Sink* sink_ = &memory_;
};

}  // namespace mtvm::vm
