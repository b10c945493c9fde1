#pragma once

// The enumerations and tables that are generated from the lists in opcodes.h and fusions.h.
//
// A fused opcode stands for a run of instructions. It replaces only the opcode of the first, so the
// others are still there to be jumped to, and all keep their own operands. Within a run, a result
// that only the next instruction needs is handed to it and never goes to the stack.

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "vm/bytecode/instruction.h"

// The enumerator for a run of two to five opcodes.
#define MTVM_FUSED_NAME(...) MTVM_FUSED_NAME_OF(__VA_ARGS__, , , , )
#define MTVM_FUSED_NAME_OF(first, second, third, fourth, fifth, ...) \
  first##_##second##third##fourth##fifth

namespace mtvm::vm {

enum class Opcode : std::uint16_t {
#define MTVM_OPCODE(name, format, primitive) name,
#include "vm/bytecode/opcodes.h"
#undef MTVM_OPCODE
#define MTVM_FUSION(...) MTVM_FUSED_NAME(__VA_ARGS__),
#include "vm/bytecode/fusions.h"
#undef MTVM_FUSION
};

inline constexpr std::size_t max_fused_run = 5;

// Which of an instruction's fields is the sole use of the result of the instruction before.
enum class Link : std::uint8_t { none, a, b, c };

// An opcode and a link, as a run names them: `Add_c` is an Add whose r[c] is handed to it.
enum class Step : std::uint16_t {
#define MTVM_OPCODE(name, format, primitive) name, name##_a, name##_b, name##_c,
#include "vm/bytecode/opcodes.h"
#undef MTVM_OPCODE
};

constexpr Step step_of(Opcode plain, Link link = Link::none) {
  return static_cast<Step>(static_cast<unsigned>(plain) * 4 + static_cast<unsigned>(link));
}
constexpr Opcode opcode_of(Step step) {
  return static_cast<Opcode>(static_cast<unsigned>(step) / 4);
}
constexpr Link link_of(Step step) { return static_cast<Link>(static_cast<unsigned>(step) % 4); }

// The letters that may follow the fields in a format (opcodes.h).
enum class Feature : char {
  wide_number = 'i',
  wide_value = 'v',
  cell = 'g',          // `wide` is its address.
  code_address = 't',  // Likewise.
  small_fixnum = 's',
  primitive_number = 'p',  // It is in `offset`.
  test = 'j',              // Branches if the result equals d.
  jump = 'J',              // Branches with no test.
  data_word = 'k',
  register_list = 'l',  // A word that lists c registers to read.
  call = 'c',           // The data is a ReturnWord.
  dead_end = 'x',       // Control never goes on to the next instruction.
};

struct OpcodeTraits {
  constexpr OpcodeTraits(std::string_view opcode_name, std::string_view format,
                         std::string_view primitive_name)
      : name(opcode_name), fields(format.substr(0, 4)), primitive(primitive_name) {
    for (const char letter : format.substr(4)) letters |= std::uint64_t{1} << (letter - 'A');
    words += static_cast<unsigned>(has(Feature::data_word)) +
             static_cast<unsigned>(has(Feature::register_list));
  }

  [[nodiscard]] constexpr bool has(Feature feature) const {
    return (letters >> (static_cast<char>(feature) - 'A') & 1) != 0;
  }
  [[nodiscard]] constexpr bool branches() const { return has(Feature::test) || has(Feature::jump); }
  [[nodiscard]] constexpr bool is_call() const { return has(Feature::call); }
  [[nodiscard]] constexpr bool writes() const { return fields[0] == 'w'; }

  std::string_view name;
  std::string_view fields;
  std::string_view primitive;
  std::uint64_t letters = 0;
  unsigned words = 1;
};

// Indexed by the opcodes that are not fused.
inline constexpr std::array opcode_traits{
#define MTVM_OPCODE(name, format, primitive) OpcodeTraits{#name, format, primitive},
#include "vm/bytecode/opcodes.h"
#undef MTVM_OPCODE
};

constexpr const OpcodeTraits& traits(Opcode plain) {
  return opcode_traits[static_cast<std::size_t>(plain)];
}

// Whether it is a call or a tail call.
constexpr bool leaves_procedure(Opcode plain) {
  return traits(plain).is_call() || plain == Opcode::TailCall || plain == Opcode::TailCallClosure;
}

// The steps that `opcode` stands for.
std::span<const Step> run_of(Opcode opcode);

inline constexpr auto first_steps = std::to_array<Step>({
#define MTVM_OPCODE(name, format, primitive) Step::name,
#include "vm/bytecode/opcodes.h"
#undef MTVM_OPCODE
#define MTVM_FUSION(first, ...) Step::first,
#include "vm/bytecode/fusions.h"
#undef MTVM_FUSION
});
constexpr bool is_opcode(Opcode opcode) {
  return static_cast<std::size_t>(opcode) < first_steps.size();
}
// The opcode of the first instruction of the run.
constexpr Opcode unfused(Opcode opcode) {
  return opcode_of(first_steps[static_cast<std::size_t>(opcode)]);
}

// The opcode for the longest run that `upcoming`, which is not empty, starts with. The first step's
// link is ignored, since nothing hands a value to the start of a run.
Opcode fuse(std::span<const Step> upcoming);

}  // namespace mtvm::vm
