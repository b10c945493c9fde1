// Runs real programs, mtvm above all, from tests:
//
//   const Outcome outcome = run_mtvm({"-e", "(display (read))"}, {.input = "42"});
//   Process node({mtvm_program(), "serve", "--listen", "127.0.0.1:0"});
//   const std::string line = node.read_line();
#pragma once

#include <sys/types.h>

#include <chrono>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tests/support/temporary_directory.h"

namespace mtvm::testing {

struct ProcessOptions {
  std::string input{};                     // All of standard input.
  std::string directory{};                 // The working directory; by default the test's.
  std::vector<std::string> environment{};  // NAME=VALUE, beside the test's own.
  std::chrono::seconds timeout{60};        // For each wait; passing it throws.
};

struct Outcome {
  int status;  // The exit status, or 128 plus the signal's number.
  std::string output;
  std::string errors;
  std::size_t peak_rss_bytes;  // Linux counts the test's own size at the fork as a minimum.
};

// A child process whose output goes to files. It is killed with the object, or if the test dies.
class Process {
 public:
  // The command's first word is looked up in PATH.
  explicit Process(const std::vector<std::string>& command, const ProcessOptions& options = {});
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  pid_t id() const { return id_; }
  bool running();
  void send_signal(int signal);

  // Waits for the next line of standard output, and returns it without the newline.
  std::string read_line();
  // Waits for the end. The outcome holds all the output, lines already read included.
  Outcome wait();

 private:
  TemporaryDirectory files_;
  std::chrono::seconds timeout_;
  pid_t id_;
  std::size_t output_read_ = 0;
  std::optional<Outcome> outcome_;
};

// The built mtvm. Only the target `all` rebuilds it along with the tests.
std::string mtvm_program();
// The absolute path of a file in the source tree.
std::string source_path(std::string_view relative_path);

Outcome run_mtvm(std::vector<std::string> arguments, const ProcessOptions& options = {});

}  // namespace mtvm::testing
