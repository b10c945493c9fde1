#pragma once

#include <fstream>
#include <string>
#include <string_view>
#include <vector>

#include "tests/support/process.h"

namespace mtvm::testing {

inline constexpr std::string_view workload_answer = "124750\n";

// Runs workload.scm with few frames.
inline std::vector<std::string> workload_command(const std::vector<std::string>& options) {
  std::vector<std::string> command{mtvm_program(), "run", "--frames",  "8",
                                   "--page-size",  "16K", "--nursery", "64K"};
  command.insert(command.end(), options.begin(), options.end());
  command.push_back(source_path("tests/memory/support/workload.scm"));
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

// Zero if the process is gone, or is a zombie.
inline std::size_t anonymous_kibibytes(pid_t process) {
  std::ifstream status("/proc/" + std::to_string(process) + "/status");
  std::size_t size = 0;
  for (std::string word; status >> word && !(word == "RssAnon:" && status >> size);) {
  }
  return size;
}

}  // namespace mtvm::testing
