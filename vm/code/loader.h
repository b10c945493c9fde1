#pragma once

// Lays code out for the code space's page size, so that only a FarJump, a call or a return can
// leave a page, and fuses instructions. Everything here may fault on the code and symbol spaces.

#include <array>
#include <span>
#include <vector>

#include "vm/code/operation.h"
#include "vm/spaces/code_space.h"

namespace mtvm::vm {

class Machine;

class Loader {
 public:
  explicit Loader(Machine& machine);

  // Labels last as long as the loader, so later code may call earlier code by its label.
  Label new_label();
  [[nodiscard]] CodeAddress address(Label label) const {
    return addresses_[static_cast<std::size_t>(label)];
  }

  // Its branches stay inside it. It ends in an instruction that does not go on to the next.
  // Once the code space is full, this and every later call throws Error.
  void add_procedure(Value name, std::span<const Operation> operations);
  // Writes what has been added to the code space. Every label in use must be defined by now.
  void finish();

  // Makes each site jump to its target from now on, and empties the list.
  void patch(PatchList& sites);

 private:
  // A word that cannot be completed until its label is defined.
  struct Fixup {
    std::size_t word;
    Label label;
  };

  // Sites at one address nest. They are numbered from the outermost, whose jump prevails.
  struct Site {
    CodeAddress address;
    Label target;
    PatchList older;           // The rest of its list.
    std::uint32_t outermost;   // The first site at this address.
    std::uint32_t prevailing;  // In that one: the site whose jump is here, or zero.
    // How many words back lie the instructions whose fused opcodes may run through it, or zero.
    std::array<std::uint8_t, max_fused_run - 1> before;
  };

  [[nodiscard]] CodeAddress next_address() const {
    return start_ + static_cast<std::int64_t>(words_.size());
  }
  [[nodiscard]] std::size_t room_in_page() const;
  void check_capacity() const;
  void skip_to_next_page();
  [[nodiscard]] std::size_t piece_room() const;
  void define(Label label) { addresses_.set(static_cast<std::size_t>(label), next_address()); }
  void add_piece(std::span<const Operation> operations, Label next_piece);
  void add_instruction(const Operation& operation);
  void add_far_jump(Label target);
  void add_site(const Operation& site);
  void fuse_piece();
  void resolve_branches(CodeAddress piece_start);
  void divert(const Site& site);

  CodeSpace& code_;
  // Element zero of each stands for none.
  PagedVector<CodeAddress> addresses_;
  PagedVector<Site> sites_;

  CodeAddress start_{};  // Of `words_`.
  std::vector<Instruction> words_;
  std::vector<Fixup> far_fixups_;
  // For the piece that is being added.
  std::vector<std::size_t> instruction_words_;
  std::vector<Step> steps_;
  std::vector<Fixup> branch_fixups_;
};

}  // namespace mtvm::vm
