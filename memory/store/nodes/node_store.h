#pragma once

#include <memory>

#include "memory/store/store.h"

namespace mtvm::memory {

// A space on one or more nodes: `tcp://HOST:PORT`, `unix:PATH`, or a comma-separated list.
std::unique_ptr<Store> open_node_store(const StoreOptions& options);

}  // namespace mtvm::memory
