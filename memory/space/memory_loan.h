#pragma once

// Lends a part of --memory to work that runs while the program stands still, and takes it back
// afterwards. First comes memory that no space is using. Then come frames, whose pages go to their
// backing meanwhile and return to the same frames. No policy or listener hears of that, and no
// counter but `stall_seconds`, so the program cannot tell.
//
// No space may be accessed, or hold a snapshot, between the first `borrow` and `repay`. Reading
// that makes no references (PageReader) is allowed, and finds the pages of lent frames absent.
// Both calls may throw StoreError.

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "memory/space/paged_space.h"
#include "memory/system/mapping.h"

namespace mtvm::memory {

class MemoryLoan {
 public:
  // The loan is from the budget that this space shares with the others.
  explicit MemoryLoan(PagedSpace& space);
  MemoryLoan(const MemoryLoan&) = delete;
  MemoryLoan& operator=(const MemoryLoan&) = delete;

  // Some more memory, in a multiple of `unit` bytes. Empty if there is no more to lend.
  std::span<std::byte> borrow(std::size_t unit);
  // Ends the use of all that was borrowed. Returns how many pages it read back from stores.
  std::uint64_t repay();

 private:
  std::span<std::byte> borrow_frames(PagedSpace& space, std::uint64_t count);
  std::uint64_t refill_frames(PagedSpace& space);

  SharedState& shared_;
  std::uint64_t limit_;
  std::uint64_t idle_bytes_;
  std::uint64_t lent_bytes_ = 0;
  std::vector<Mapping> idle_memory_;
  // What each lent frame's page was. Frames are lent from a pool's last position downwards.
  std::array<std::vector<Residence>, space_count> residences_;
};

}  // namespace mtvm::memory
