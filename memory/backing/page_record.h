#pragma once

#include <cstdint>

#include "policies/policy.h"

namespace mtvm::memory {

enum class Residence : std::uint8_t {
  absent,
  clean,
  // The rest are dirty, so their eviction counts as a write. Only the first may be mapped for
  // writing.
  modified,
  in_snapshot,  // The snapshot needs these contents, and the backing does not have them yet.
  saved,        // A snapshot has already taken these contents to the backing.
};

// Which staging area has a page's contents, or has asked for them.
enum class Staging : std::uint8_t { none, write_behind, read_ahead };

// What is known of a page. All zeroes for one that was never used.
struct PageRecord {
  policies::FrameId frame;  // Unless absent.
  Residence residence;

  // The rest belongs to Backing.
  bool backed : 1;  // The backing has contents for it.
  bool stored : 1;  // It takes room in the store, perhaps for dead contents.
  Staging staging : 2;
  std::uint16_t slot;  // Within that staging area.
};
static_assert(sizeof(PageRecord) == 8);

}  // namespace mtvm::memory
