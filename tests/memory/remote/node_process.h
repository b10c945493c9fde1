#pragma once

#include <memory>
#include <string>
#include <vector>

#include "tests/support/process.h"

namespace mtvm::testing {

// A real `mtvm serve` on loopback.
class NodeProcess {
 public:
  explicit NodeProcess(std::vector<std::string> options = {}) : options_(std::move(options)) {
    start();
  }

  [[nodiscard]] const std::string& address() const { return address_; }
  Process& process() { return *process_; }

  // Empty, at the same address as before.
  void start() {
    process_.reset();
    std::vector<std::string> command{mtvm_program(), "serve", "--listen", address_};
    command.insert(command.end(), options_.begin(), options_.end());
    process_ = std::make_unique<Process>(command);
    address_ = process_->read_line().substr(std::string_view("listening on ").size());
  }

 private:
  std::vector<std::string> options_;
  std::string address_ = "tcp://127.0.0.1:0";
  std::unique_ptr<Process> process_;
};

inline constexpr std::string_view workload_answer = "124750\n";

// Runs workload.scm with few frames.
inline std::vector<std::string> workload_command(const std::vector<std::string>& options) {
  std::vector<std::string> command{mtvm_program(), "run", "--frames",  "8",
                                   "--page-size",  "16K", "--nursery", "64K"};
  command.insert(command.end(), options.begin(), options.end());
  command.push_back(source_path("tests/memory/remote/workload.scm"));
  return command;
}

// Fills its stores, says so, and then goes on using them for ever.
inline std::vector<std::string> endless_command(std::vector<std::string> options) {
  const std::string program =
      "(define data (iota 50000)) (display \"ready\\n\")"
      "(flush-output-port) (let loop () (apply + data) (loop))";
  options.insert(options.begin(), {mtvm_program(), "--frames", "8", "-e", program});
  return options;
}

}  // namespace mtvm::testing
