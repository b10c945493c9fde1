#pragma once

#include <memory>

#include "memory/store/store.h"

namespace mtvm::memory {

// A space on Redis or Valkey, one server or a cluster: `redis://…`, or `rediss://…` for TLS.
std::unique_ptr<Store> open_redis_store(const StoreOptions& options);

}  // namespace mtvm::memory
