#pragma once

// Code as the compiler hands it to the loader: instructions that name labels, not addresses.

#include <array>
#include <cstdint>

#include "vm/bytecode/opcode.h"
#include "vm/source_position.h"

namespace mtvm::vm {

enum class Label : std::uint32_t { none = 0 };

// Places where code can be turned into a jump, at no cost until then. The loader keeps them, and
// this names the newest.
enum class PatchList : std::uint32_t { empty = 0 };

struct Operation {
  enum class Role : std::uint8_t {
    instruction,
    label,       // Defines `label`.
    patch_site,  // The loader adds a site, whose target is `label`, to `sites`.
    removed,
  };

  Role role = Role::instruction;
  Link link = Link::none;
  bool calls_pure_primitive = false;
  Instruction instruction{};  // Not fused.
  // Where a branch or a `t` goes. For a Make, the code of the closure.
  Label label = Label::none;
  OriginId origin = OriginId::none;
  std::uint64_t data = 0;
  std::array<std::uint8_t, sizeof(Instruction)> listed{};
  PatchList* sites = nullptr;

  [[nodiscard]] bool is_instruction() const { return role == Role::instruction; }
  [[nodiscard]] bool is(Opcode opcode) const {
    return is_instruction() && instruction.opcode == opcode;
  }
  [[nodiscard]] const OpcodeTraits& format() const { return traits(instruction.opcode); }
};

}  // namespace mtvm::vm
