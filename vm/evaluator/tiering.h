#pragma once

// Runs a program partly as native code (vm/native/). Cold code goes through the steps one at a
// time, which also fills the notebook; where calls, returns and loops keep arriving, native code
// takes over. It comes back here for every instruction that is not a common case, and for every
// miss.
//
//   tiering.cpp  when to translate, and the way back into native code after an exit
//   warming.cpp  the steps, one at a time

#include <chrono>
#include <exception>
#include <memory>
#include <optional>

#include "vm/evaluator/evaluator.h"
#include "vm/native/engine.h"

namespace mtvm::vm {

class Tiering : private native::Host {
 public:
  explicit Tiering(Evaluator& evaluator);
  Tiering(const Tiering&) = delete;
  Tiering& operator=(const Tiering&) = delete;
  ~Tiering();

  // False if the plain `switch` would be faster, or there can be no native code.
  [[nodiscard]] bool is_worthwhile();
  // As Evaluator::run_plain. If an Error ends native code, it is not thrown a second time: this
  // returns what Evaluator::prepare_raise has made of it. Otherwise the result is absent.
  Value run();

 private:
  using Clock = std::chrono::steady_clock;
  // What the native stack agreed with when native code left off.
  struct Bearings {
    std::uint64_t top;
    std::uint64_t rearrangements;
    Value return_word;
  };

  // Does one instruction, and says whether it was a call, a return or a jump that may close a loop.
  bool step();
  template <Opcode opcode>
  static bool step_for(Tiering& self);
  // Of the instruction at hand, whose unfused opcode this is.
  void note_operands(native::Note& note, Opcode opcode) const;

  static native::Resumption on_exit(Host& host, native::ExitId id) noexcept;
  static native::Resumption on_call(Host& host, unsigned count) noexcept;
  static native::Resumption on_return(Host& host) noexcept;
  static Value on_primitive(Host& host, const Value* arguments, std::size_t count,
                            Primitive::Function function, CodeAddress site, Value* record) noexcept;
  template <class Work>
  auto serve(Work work) noexcept;

  void keep_failure() noexcept;
  void keep_error(const Error& error) noexcept;
  native::Resumption take(native::SideExit& exit);
  native::Resumption go_on(const Bearings& before, bool has_arrived);
  native::Resumption warm_up();
  native::Resumption resume(native::Resumption how, native::Code target);
  native::Code entry_here();
  native::Code replacement(native::SideExit& exit);
  bool is_hot(CodeAddress address);
  template <class Translate>
  native::Code translate(Translate work);
  bool drop_outdated_code();
  void drop_code(bool is_full);
  void take_place(CodeAddress address);
  Bearings bearings();
  CodeAddress code_of(Value closure);

  Evaluator& evaluator_;
  Machine& machine_ = evaluator_.machine_;
  Stack& stack_ = machine_.stack();
  CodeSpace& code_ = machine_.code();
  Registers& registers_ = evaluator_.registers_;
  const bool is_eager_;
  const unsigned hot_arrivals_;  // Before code is translated.
  native::Notebook notebook_;
  bool is_notebook_outdated_ = false;
  std::unique_ptr<native::Engine> engine_;  // Made when some code is first hot.
  // Since code was last dropped.
  Clock::time_point fresh_at_ = Clock::now();
  Clock::duration translating_{};
  unsigned waste_ = 0;  // Rises while code is dropped before it has paid for itself.
  // Until then the plain `switch` runs. It does not come back here before its run ends.
  std::optional<Clock::time_point> resting_until_;
  bool has_dropped_code_ = false;  // Since the last exit.
  Value raised_ = Value::absent();
  std::exception_ptr failure_;  // On its way out of native code.
};

}  // namespace mtvm::vm
