#pragma once

#include <string_view>

#include "frontend/session/session.h"
#include "frontend/session/statistics.h"

namespace mtvm::frontend {

// Runs what the user enters, prints its values, and remembers what it cost.
class Evaluation {
 public:
  explicit Evaluation(Session& session);

  Session& session() { return session_; }

  // These throw what Session::evaluate throws.
  void run_and_print(const Source& source);
  void run_silently(const Source& source);

  // What the last of those added to each counter, whether it finished or not. Compiling is part of
  // it, and printing its last value is not.
  [[nodiscard]] Statistics last_cost() const;
  [[nodiscard]] bool last_was_observed() const { return was_observed_; }

  // To standard output, from the start of a line.
  void show(std::string_view text);

 private:
  void run(const Source& source, bool prints);
  void print(vm::Value value);

  Session& session_;
  Statistics before_;
  Statistics after_;
  bool was_observed_ = false;
};

}  // namespace mtvm::frontend
