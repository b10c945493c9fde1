#pragma once

// What each of the processor's registers is for. Only the instructions that every x86-64 processor
// has are used, so there are no extensions to detect.

#include <asmjit/x86.h>

#include <array>
#include <span>

#include "vm/bytecode/return_word.h"
#include "vm/native/exchange.h"

namespace mtvm::vm::native::x86_64 {

namespace x86 = asmjit::x86;
using asmjit::Label;
using x86::CondCode;
using Gp = x86::Gpq;
using x86::Mem;
using x86::Xmm;

// Neither of these holds anything from one instruction of bytecode to the next. Moving a value
// between places may use the first.
using x86::rax;
using x86::rdx;
inline constexpr Xmm spare_double = x86::xmm15;
inline constexpr Xmm other_spare_double = x86::xmm14;

inline constexpr Gp record_register = x86::rbp;
inline constexpr Gp machine_register = x86::r12;
inline constexpr Gp heap_entry_register = x86::r13;  // See Exchange::heap_entry.
inline constexpr Gp heap_table_register = x86::r14;  // The heap's table for reading.
inline constexpr Gp nursery_top_register = x86::r15;

inline Gp word_register(Place place) {
  static constexpr std::array<Gp, word_places> registers{x86::rsi, x86::rdi, x86::rcx, x86::rbx,
                                                         x86::r8,  x86::r9,  x86::r10, x86::r11};
  return registers[place];
}
inline Xmm double_register(Place place) { return x86::xmm(place); }

// Where the parts of a pair or an object lie, from a pointer that has its tag.
inline constexpr std::int32_t car_displacement = -static_cast<int>(Tag::pair);
inline constexpr std::int32_t cdr_displacement = car_displacement + cell_size;
inline constexpr std::int32_t header_displacement = -static_cast<int>(Tag::object);
inline constexpr std::int32_t payload_displacement = header_displacement + cell_size;
inline constexpr std::int32_t code_displacement = 4 - static_cast<int>(Tag::closure);

// A return word's distance lies just above its tag, so these bits are the distance in bytes.
inline constexpr std::uint32_t distance_bytes_mask = ReturnWord{{}, 0xff, 0}.cell().bits();

// That byte tells the kind of an immediate value, or of a header.
constexpr std::uint8_t low_byte(Value value) { return static_cast<std::uint8_t>(value.bits()); }
constexpr std::uint8_t low_byte(Kind kind) { return low_byte(Header{kind, 0}.cell()); }

inline Mem record_cell(int index) { return x86::qword_ptr(record_register, index * 8); }
// For what lies in the CodeMemory, and so is near.
inline Mem near(const void* address) {
  return x86::qword_ptr_rel(reinterpret_cast<std::uint64_t>(address));
}
inline Mem in_machine(const void* machine, const void* member) {
  return x86::qword_ptr(machine_register, static_cast<std::int32_t>(static_cast<Code>(member) -
                                                                    static_cast<Code>(machine)));
}

// An assembler for code that will be copied to `start`. It throws std::bad_alloc.
class Emitter : public x86::Assembler, private asmjit::ErrorHandler {
 public:
  explicit Emitter(Code start);
  Emitter(const Emitter&) = delete;
  Emitter& operator=(const Emitter&) = delete;
  ~Emitter() override;

  [[nodiscard]] Code here() const { return start_ + offset(); }
  [[nodiscard]] std::span<const std::byte> finished_code() const;

 private:
  void handleError(asmjit::Error error, const char* message, asmjit::BaseEmitter*) override;

  Code start_;
  asmjit::CodeHolder holder_;
};

}  // namespace mtvm::vm::native::x86_64
