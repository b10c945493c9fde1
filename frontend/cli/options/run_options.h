#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "frontend/cli/parser/command_line.h"
#include "frontend/session/session.h"

namespace mtvm::frontend {

// Something that an option adds to a run, such as a trace or a set of nodes. It outlives the
// session. The calls come in this order.
class RunExtension {
 public:
  RunExtension() = default;
  RunExtension(const RunExtension&) = delete;
  RunExtension& operator=(const RunExtension&) = delete;
  virtual ~RunExtension() = default;

  virtual void configure(SessionOptions& /*options*/) {}
  // Called when the program's file has been read, before any of it runs.
  virtual void attach(Session& /*session*/) {}
  // Called however the program ended, even if another extension's `finish` has thrown.
  virtual void finish(Session& /*session*/) {}
};

struct RunOptions {
  SessionOptions session{};
  std::optional<std::string> expression{};
  // The program's file, unless there is an expression, and then its arguments.
  std::vector<std::string> operands{};
  // Sends the program's output to standard error, because a trace or a table takes standard output.
  bool diverts_output = false;
  std::optional<std::chrono::nanoseconds> progress_interval{};
  std::vector<std::shared_ptr<RunExtension>> extensions{};

  [[nodiscard]] bool has_program() const { return expression || !operands.empty(); }

  template <class Extension>
  Extension& extend() {
    const auto extension = std::make_shared<Extension>();
    extensions.push_back(extension);
    return *extension;
  }
};

// Declares every option of a run, and the operands FILE [ARG...].
void add_run_options(CommandLine& line, RunOptions& options);

// `add_run_options` calls these two, which have source files of their own.

// Declares --distributed and the options that remote stores share.
void add_remote_options(CommandLine& line, RunOptions& options);
// Declares --stats, --stats-json, --stats-every, --trace, --profile and the cost model.
void add_observation_options(CommandLine& line, RunOptions& options);

}  // namespace mtvm::frontend
