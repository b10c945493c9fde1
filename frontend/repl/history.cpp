#include "frontend/repl/history.h"

#include <fmt/core.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <system_error>

// Readline's headers need <cstdio> first.
#include <readline/history.h>

namespace mtvm::frontend {
namespace {

constexpr int entries_kept = 1000;

std::string history_path() {
  if (const char* chosen = std::getenv("MTVM_HISTORY")) return chosen;
  const char* home = std::getenv("HOME");
  return home == nullptr ? "" : std::string(home) + "/.mtvm_history";
}

}  // namespace

History::History() : path_(history_path()) {
  // Timestamps are what separates entries of several lines in the file.
  history_write_timestamps = 1;
  history_comment_char = ';';
  stifle_history(entries_kept);
  if (path_.empty()) return;
  const int error = read_history(path_.c_str());
  const bool has_overflowed = history_base > 1;
  give_up_on(error == ENOENT || has_overflowed ? write_history(path_.c_str()) : error);
}

void History::add(const std::string& entry) {
  if (entry.find_first_not_of(" \t\n") == std::string::npos) return;
  const HIST_ENTRY* last = history_get(history_base + history_length - 1);
  if (last != nullptr && entry == last->line) return;
  add_history(entry.c_str());
  if (!path_.empty()) give_up_on(append_history(1, path_.c_str()));
}

void History::give_up_on(int error) {
  if (error == 0) return;
  fmt::print(stderr, "warning: history is not being saved in {}: {}\n", path_,
             std::generic_category().message(error));
  path_.clear();
}

}  // namespace mtvm::frontend
