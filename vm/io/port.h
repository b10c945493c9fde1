#pragma once

// Ports are heap objects that carry bytes; textual ones carry UTF-8. String and bytevector ports
// keep theirs in the heap. File ports name an entry of the machine's FileTable.

#include <cstdint>
#include <string>

#include "vm/data/objects.h"
#include "vm/io/file_table.h"
#include "vm/io/previewed_input.h"
#include "vm/machine.h"

namespace mtvm::vm {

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
// Makes the console the current input, output and error port again.
void reset_current_ports(Machine& machine);

// `content` is port_textual or port_binary. The input port reads the bytevector itself, not a copy.
Value open_memory_input(Heap& heap, Value bytevector, PortFlag content);
Value open_memory_output(Heap& heap, PortFlag content);
// May collect, when the process is out of descriptors. Throws a file Error.
Value open_file_port(Machine& machine, const std::string& path, PortFlag direction,
                     PortFlag content);
// Throws a file Error if the last bytes cannot be written.
void close_port(Machine& machine, Value port);

// A copy of what a string or bytevector port has been given so far.
Value memory_output(Heap& heap, Value port, PortFlag content);

// A file port's storage is the file's number. Any other port's is what HeapSink::storage gives; an
// input port reads it from `position` to `end`, and an output port has filled it up to `end`.
enum PortField : std::uint8_t { port_flag_bits, port_storage, port_position, port_end };

// A view of an open port, for port_reader.h and port_writer.h. Good until the next collection.
class OpenPort {
 public:
  // An absent port means the current one. Throws unless it is open and has both those flags.
  [[gnu::always_inline]] OpenPort(Machine& machine, Value port, PortFlag direction,
                                  PortFlag content)
      : machine_(machine), value_(port), content_(content) {
    if (port.is_absent()) {
      value_ = current_port(machine,
                            direction == port_input ? StandardPort::input : StandardPort::output);
    }
    const unsigned wanted = direction | content | port_open;
    if (!heap().is(value_, Kind::port) || (number(port_flag_bits) & wanted) != wanted) {
      refuse(heap(), value_, wanted);
    }
    storage_ = heap().field(value_, port_storage);
  }

  [[nodiscard]] Value value() const { return value_; }
  [[nodiscard]] Heap& heap() const { return machine_.heap(); }

  [[nodiscard]] bool is_file() const { return storage_.is_fixnum(); }
  [[nodiscard]] BufferedSource& file_source() const {
    return heap().is_previewed() ? previewed_input(machine_, to_size(storage_)) : input_file();
  }
  [[nodiscard]] InputFile& input_file() const {
    if (heap().is_previewed()) memory::end_preview();
    InputFile& file = machine_.state<FileTable>().input(to_size(storage_));
    if (content_ == port_binary) file.treat_as_binary();
    return file;
  }
  [[nodiscard]] FileSink& output_file() const {
    return machine_.state<FileTable>().output(to_size(storage_));
  }

  // These are for string and bytevector ports.
  [[nodiscard]] Value storage() const { return storage_; }
  void set_storage(Value storage) { heap().set_field(value_, port_storage, storage_ = storage); }
  [[nodiscard]] std::uint64_t number(PortField field) const {
    return to_size(heap().field(value_, field));
  }
  void set_number(PortField field, std::uint64_t number) {
    heap().set_field(value_, field, from_size(number));
  }

 private:
  [[noreturn]] static void refuse(Heap& heap, Value port, unsigned wanted);

  Machine& machine_;
  Value value_;
  Value storage_;
  PortFlag content_;
};

}  // namespace mtvm::vm
