#pragma once

#include <span>
#include <string>
#include <vector>

#include "frontend/session/session.h"
#include "vm/spaces/code_space.h"

namespace mtvm::frontend {

// Whether this is the inside of a field's accessor or modifier, whose position is that of the
// record type's definition.
bool is_record_accessor(const vm::Origin& origin);

// The calls that the user wrote and that were waiting when a program stopped.
class Backtrace {
 public:
  // Make it before the machine runs again: it reads the stack.
  explicit Backtrace(Session& session);

  // Their positions are unknown if there is no call.
  [[nodiscard]] vm::Origin innermost() const;
  [[nodiscard]] vm::Origin outermost() const;
  // Whether the innermost call itself failed, and not a library procedure that it led to.
  [[nodiscard]] bool failed_in_users_code() const;
  // If a built-in procedure has filled a deep stack by calling itself, the position of that call in
  // its source. Otherwise unknown.
  [[nodiscard]] vm::SourcePosition runaway_library_call() const;

  // A line for each call, with repeats folded. Empty if that would tell no more than innermost().
  [[nodiscard]] std::string text() const;

 private:
  [[nodiscard]] bool is_cut() const;
  [[nodiscard]] std::string lines_for(std::span<const vm::Origin> calls, bool are_cut) const;

  Session& session_;
  std::vector<vm::CodeAddress> returns_;  // Innermost first, as are the calls.
  std::vector<vm::Origin> calls_;
  std::vector<vm::Origin> first_calls_;  // The oldest, if the stack is too deep to examine whole.
};

}  // namespace mtvm::frontend
