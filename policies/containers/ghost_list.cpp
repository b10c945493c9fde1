#include "policies/containers/ghost_list.h"

namespace mtvm::policies {

// Adds one free slot. Buckets stay at most half full, since most lookups fail.
void GhostList::grow() {
  free_ = static_cast<Slot>(ghosts_.size());
  ghosts_.emplace_back();
  if (2 * ghosts_.size() <= buckets_.size()) return;
  buckets_.assign(2 * buckets_.size(), absent);
  --shift_;
  for (Slot slot = 1; slot < free_; ++slot) {
    Slot& bucket = bucket_of(ghosts_[slot].page);
    ghosts_[slot].same_bucket = bucket;
    bucket = slot;
  }
}

}  // namespace mtvm::policies
