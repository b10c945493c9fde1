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

}  // namespace mtvm::testing
