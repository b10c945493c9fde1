#pragma once

#include <sys/types.h>

#include <string>
#include <string_view>
#include <vector>

#include "tests/support/process.h"
#include "tests/support/temporary_directory.h"

namespace mtvm::testing {

inline Outcome piped_to_repl(const std::string& input) { return run_mtvm({}, {.input = input}); }

// mtvm with a real pseudo-terminal as its controlling terminal, and `home` as its home and working
// directory.
class Terminal {
 public:
  // Returns once it has printed `greeting`, which by default is the REPL's prompt.
  explicit Terminal(const TemporaryDirectory& home, const std::vector<std::string>& options = {},
                    const std::string& type = "xterm", std::string_view greeting = "\n> ");
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;
  ~Terminal();

  void type(std::string_view keys) const;
  // Waits for the text, and returns what came before it. Escape sequences and carriage returns are
  // left out. Throws if it does not come.
  std::string await(std::string_view wanted);
  // Types a line at the prompt, and returns what is printed between it and the next prompt.
  std::string enter(std::string_view line);
  void send_signal(int signal) const;
  // The identifiers of the processes that it has started, with a space after each.
  [[nodiscard]] std::string children() const;
  int exit_status();

 private:
  bool receive();

  int master_ = -1;
  pid_t id_;
  std::string unread_;
};

}  // namespace mtvm::testing
