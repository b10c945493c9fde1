#pragma once

// Code as the compiler hands it to the loader: instructions that name labels, not addresses.

#include <array>
#include <cstdint>

#include "vm/bytecode/opcode.h"
#include "vm/source_position.h"

namespace mtvm::vm {

enum class Label : std::uint32_t { none = 0 };

struct Operation {
  enum class Role : std::uint8_t {
    instruction,
    label,       // Defines `label`.
    patch_site,  // Becomes a jump to `label` once the premise whose index is `data` fails.
    removed,
  };

  // The bit-fields keep this to 32 bytes, and a large program has millions. CodeSpace::describe
  // refuses an object that has more origins than fit.
  Role role : 2 = Role::instruction;
  Link link : 2 = Link::none;
  OriginId origin : 28 = OriginId::none;
  // Where a branch or a `t` goes. For a Make, the code of the closure.
  Label label : 31 = Label::none;
  bool calls_pure_primitive : 1 = false;
  Instruction instruction{};  // Not fused.
  std::uint64_t data = 0;
  std::array<std::uint8_t, sizeof(Instruction)> listed{};

  [[nodiscard]] bool is_instruction() const { return role == Role::instruction; }
  [[nodiscard]] bool is(Opcode opcode) const {
    return is_instruction() && instruction.opcode == opcode;
  }
  [[nodiscard]] const OpcodeTraits& format() const { return traits(instruction.opcode); }
};

static_assert(sizeof(Operation) == 32);

}  // namespace mtvm::vm
