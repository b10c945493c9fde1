#pragma once

// Divides --memory among the spaces' frames, their staging areas, the collector's buffer and the
// pages that run-ahead copies.
//
// A space without explicit frames starts with a small share and grows as it fills. Once nothing is
// free, frames move from the space that evicts least for its size to the one that evicts most. Only
// counts decide, so a run repeats exactly, with any store.

#include <array>
#include <cstdint>
#include <optional>

#include "memory/backing/backing.h"
#include "memory/options.h"

namespace mtvm::memory {

// `options.budget` if the user gave it. The default is lowered to what this process may use.
std::uint64_t budget_in_force(const MemoryOptions& options);

class Budget {
 public:
  // Throws OptionError.
  explicit Budget(const MemoryOptions& options);

  [[nodiscard]] std::uint64_t frames(Space space) const { return account(space).frames; }
  // The most that `frames` becomes without a call of `set_frames`.
  [[nodiscard]] std::uint64_t frame_ceiling(Space space) const;
  [[nodiscard]] StagingSize staging(Space space) const { return account(space).staging; }
  [[nodiscard]] std::uint64_t collector_bytes() const { return collector_bytes_; }
  [[nodiscard]] std::uint64_t total_bytes() const { return total_; }
  // What no space has been given yet.
  [[nodiscard]] std::uint64_t free_bytes() const { return free_; }
  [[nodiscard]] std::uint64_t preview_bytes() const { return preview_bytes_; }

  // The space has faulted with all its frames in use. May raise its frames, or lower those of
  // some space, which it then returns.
  std::optional<Space> note_shortage(Space space);
  // The space now uses no more than its frames, so what it gave up can be handed on.
  void settle(Space space);

  // Zero leaves the space to the budget. Every space must then fit its frames and settle. Throws
  // OptionError.
  void set_frames(Space space, std::uint64_t frames);

 private:
  struct Account {
    std::uint64_t page_size = 0;
    std::uint64_t explicit_frames = 0;
    std::uint64_t frames = 0;
    std::uint64_t floor = 0;     // Frames that it keeps in any case.
    std::uint64_t owed = 0;      // Bytes that it has lost but still uses.
    std::uint64_t pressure = 0;  // Bytes that it evicted lately.
    StagingSize staging;

    [[nodiscard]] bool automatic() const { return explicit_frames == 0; }
    [[nodiscard]] std::uint64_t frame_cost() const;
    [[nodiscard]] std::uint64_t bytes() const { return frames * frame_cost(); }
    [[nodiscard]] double need() const;
  };
  using Accounts = std::array<Account, space_count>;

  Account& account(Space space) { return accounts_[index_of(space)]; }
  [[nodiscard]] const Account& account(Space space) const { return accounts_[index_of(space)]; }
  [[nodiscard]] std::uint64_t spare_bytes(const Accounts& accounts) const;
  [[nodiscard]] std::uint64_t step() const { return pool_ / 16; }
  void size_buffers(std::uint64_t spare);
  void divide();
  void check_accounts() const;
  std::optional<Space> rebalance();

  std::uint64_t total_;
  bool total_is_explicit_;
  Accounts accounts_;
  std::uint64_t buffer_bytes_ = 0;
  std::uint64_t collector_bytes_ = 0;
  std::uint64_t preview_bytes_ = 0;
  std::uint64_t pool_ = 0;  // What the automatic spaces share, beyond their least frames.
  std::uint64_t free_ = 0;
  std::optional<Space> neediest_;  // If any, what is free is kept for it.
  std::uint64_t evicted_since_rebalance_ = 0;
};

}  // namespace mtvm::memory
