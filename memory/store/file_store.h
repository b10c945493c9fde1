#pragma once

#include <memory>

#include "memory/store/store.h"

namespace mtvm::memory {

// An unlinked file in $TMPDIR, or else /var/tmp, made at the first write.
std::unique_ptr<Store> open_file_store(const StoreOptions& options);

}  // namespace mtvm::memory
