#pragma once

#include <memory>

#include "memory/store/store.h"

namespace mtvm::memory {

// Keeps pages in this process, outside the budget.
std::unique_ptr<Store> open_memory_store(const StoreOptions& options);

}  // namespace mtvm::memory
