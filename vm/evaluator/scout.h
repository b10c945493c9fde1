#pragma once

// The scout, which runs the program on from a fault to find the pages that it will want next
// (memory/space/run_ahead.h says when).
//
// It uses the evaluator's own steps, slow paths and primitives, on the machine itself, during a
// preview in which no page really changes. All that it adds is the *unknown* value, which it gets
// in place of whatever is on a page that is not at hand. An instruction that needs an unknown value
// is skipped, and its result is unknown too. A branch on one is guessed (guesses.h).
//
// Invariants:
// - A pass has no effect. It calls only confined primitives (Trait::confined), and it puts back
//   the little that they and the evaluator change outside pages.
// - Wrong guesses may lead it anywhere in the program's code, with any values. Errors only make
//   results unknown, and the preview bounds its time and memory.

#include <cstddef>
#include <memory>

#include "memory/space/run_ahead.h"
#include "vm/primitives/primitive.h"

namespace mtvm::vm {

class Evaluator;

class Scout final : public memory::Previewer {
 public:
  // The machine's memory uses it for as long as it lives.
  Scout(Machine& machine, Evaluator& evaluator);
  Scout(const Scout&) = delete;
  Scout& operator=(const Scout&) = delete;
  virtual ~Scout();

  [[nodiscard]] bool can_start() const override;
  void run(memory::Preview& preview) override;

 private:
  class Pass;
  struct Experience;

  Machine& machine_;
  Evaluator& evaluator_;
  std::unique_ptr<Experience> experience_;  // Made for the first pass.
};

// Calls the primitive if the scout may, and otherwise returns the unknown value or ends the
// preview.
Value call_in_preview(Machine& machine, const Primitive& primitive, const Value* arguments,
                      std::size_t count);

}  // namespace mtvm::vm
