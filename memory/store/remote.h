#pragma once

// What the stores on other machines have in common.

#include <optional>
#include <string>
#include <utility>

#include "memory/net/deadline.h"
#include "memory/store/store.h"

namespace mtvm::memory {

// Divides `--timeout` between waiting for a failed server and cleaning up, so that the run has
// exited by the time that the timeout is over.
struct Patience {
  explicit Patience(const RemoteOptions& options)
      : answer(net::from_seconds(options.timeout_seconds * 0.7)),
        farewell(net::from_seconds(options.timeout_seconds * 0.04)) {}

  net::Duration answer;    // For a server to say anything, reconnections included.
  net::Duration farewell;  // For each space to clean up.
};

// Spares a system call for each of many small reads that are made back to back. The first few leave
// at once, as does every large one. The others are held until enough have gathered, or until the
// store is next asked for anything else.
class ReadBurst {
 public:
  // Notes a read, and says whether to send it, with those that are held.
  [[nodiscard]] bool is_time_to_send(std::size_t pages) {
    constexpr std::size_t prompt_reads = 4;
    constexpr std::size_t enough_pages = 32;
    constexpr std::size_t large_read_pages = 8;
    held_pages_ += pages;
    if (++reads_ > prompt_reads && pages < large_read_pages && held_pages_ < enough_pages)
      return false;
    held_pages_ = 0;
    return true;
  }
  // Says whether any reads were held. The caller must then send them.
  [[nodiscard]] bool end() {
    reads_ = 0;
    return std::exchange(held_pages_, 0) != 0;
  }

 private:
  std::size_t reads_ = 0;
  std::size_t held_pages_ = 0;
};

// Keeps a store's promise that after one StoreError every call throws.
class FailureLatch {
 public:
  void check() const {
    if (error_) throw StoreError(*error_);
  }
  [[noreturn]] void fail(std::string_view store, std::string_view cause) {
    throw StoreError(error_.emplace(store, cause));
  }

 private:
  std::optional<StoreError> error_;
};

}  // namespace mtvm::memory
