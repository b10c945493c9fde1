#include "memory/store/store.h"

#include <fmt/core.h>

#include <array>

#include "memory/store/file_store.h"
#include "memory/store/memory_store.h"
#include "memory/store/nodes/node_store.h"
#include "memory/store/redis/redis_store.h"

namespace mtvm::memory {
namespace {

struct StoreKind {
  std::string_view prefix;  // Without a colon, it must be the whole address.
  std::unique_ptr<Store> (*open)(const StoreOptions&);
};

constexpr std::array store_kinds{
    StoreKind{"file", open_file_store},    StoreKind{"memory", open_memory_store},
    StoreKind{"tcp:", open_node_store},    StoreKind{"unix:", open_node_store},
    StoreKind{"redis:", open_redis_store}, StoreKind{"rediss:", open_redis_store},
};

}  // namespace

StoreError::StoreError(std::string_view store, std::string_view cause)
    : std::runtime_error(fmt::format("{}: {}", store, cause)) {}

std::string StoreOptions::name() const {
  return fmt::format("{} store {}", name_of(space), address);
}

std::unique_ptr<Store> open_store(const StoreOptions& options) {
  for (const StoreKind& kind : store_kinds) {
    const bool is_scheme = kind.prefix.find(':') != std::string_view::npos;
    if (is_scheme ? options.address.starts_with(kind.prefix) : options.address == kind.prefix) {
      return kind.open(options);
    }
  }
  throw OptionError(fmt::format(
      "unknown store '{}'; expected file, memory, tcp://HOST:PORT, unix:PATH or redis://HOST:PORT",
      options.address));
}

}  // namespace mtvm::memory
