#pragma once

// What has been translated: the versions of each join, and the exits by which native code hands an
// instruction back to the evaluator.

#include <cstdint>
#include <deque>
#include <optional>
#include <unordered_map>
#include <vector>

#include "vm/native/exchange.h"

namespace mtvm::vm::native {

// A context that the catalogue keeps.
struct SavedContext {
  std::uint32_t first = 0;
  std::uint8_t count = 0;
  bool is_code_mapped = false;
};

// A translation of the code from one address on, for the contexts that this one admits.
struct Version {
  CodeAddress address;
  SavedContext context;
  Code code = nullptr;           // Null until it is translated.
  std::optional<ExitId> stub{};  // Set while `code` is only an exit, because the code is cold.
};

struct SideExit {
  enum class Reason : std::uint8_t {
    // After these two the evaluator does what is needed, and native code goes on if it can.
    unusual,          // A miss, a safe point or an error.
    unmapped_return,  // A return has come to a page of code that is not mapped.
    // These are replaced by more native code once they have been taken often enough.
    cold,
    other_operands,  // They are not what the translator guessed.
    hard_case,       // Native code has no path for it, so it needs a call of the step.
  };

  CodeAddress address;
  Reason reason;
  std::uint8_t guesses = 0;  // How many have already failed at this instruction.
  std::uint16_t times_taken = 0;
  SavedContext context;
  // Where native code goes on after the instruction, if that is simple.
  SavedContext sequel_context{};
  Code sequel = nullptr;
  Code code = nullptr;
  Version* version = nullptr;  // The one that this stands in for.
  std::vector<Code> jumps{};   // Where those that lead here end, unless it is never replaced.
};

class Catalogue {
 public:
  enum class Approach : std::uint8_t { forward, looping, calling };

  Catalogue();

  // The version to go to from `context`, which has only live registers. It may be a new one.
  Version& choose_version(CodeAddress address, const Context& context, Approach approach);

  ExitId add(SideExit exit);
  // The reference is good until `clear`.
  SideExit& operator[](ExitId id) { return exits_[static_cast<std::uint32_t>(id)]; }

  SavedContext save(const Context& context);
  [[nodiscard]] std::span<const Slot> slots(SavedContext saved) const {
    return std::span{slots_}.subspan(saved.first, saved.count);
  }
  [[nodiscard]] Context restore(SavedContext saved) const {
    return {slots(saved), saved.is_code_mapped};
  }

  [[nodiscard]] std::size_t bytes() const;

 private:
  std::unordered_multimap<CodeAddress, Version> versions_;
  std::deque<SideExit> exits_;
  std::vector<Slot> slots_;
  SavedContext last_saved_;
};

}  // namespace mtvm::vm::native
