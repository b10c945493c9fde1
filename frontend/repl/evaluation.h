#pragma once

#include <string>
#include <string_view>

#include "frontend/session/session.h"
#include "frontend/statistics/statistics.h"

namespace mtvm::frontend {

// The machine's counters on either side of an entry.
struct Cost {
  Statistics before;
  Statistics after;
  bool was_observed = false;
};

// What `,stats` shows. It leaves out the figures that were not being counted.
std::string format_counts(const Cost& cost);
// What `,time` shows.
std::string format_times(const Cost& cost, double real_seconds, double processor_seconds);

// Runs what the user enters, prints its values, and remembers what it cost.
class Evaluation {
 public:
  explicit Evaluation(Session& session);

  Session& session() { return session_; }

  // These throw what Session::evaluate throws.
  void run_and_print(const Source& source);
  void run_silently(const Source& source);

  // The cost of the last run, whether it finished or not. It includes compiling, but not printing
  // the last value.
  [[nodiscard]] const Cost& last_cost() const { return cost_; }

  // To standard output, from the start of a line.
  void show(std::string_view text);

 private:
  void run(const Source& source, bool prints);
  void print(vm::Value value);

  Session& session_;
  Cost cost_;
};

}  // namespace mtvm::frontend
