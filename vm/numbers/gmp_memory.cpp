#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <exception>
#include <memory>
#include <mutex>
#include <unordered_map>

#include "memory/system/out_of_memory.h"
#include "memory/system/usable_memory.h"
#include "vm/numbers/gmp_numbers.h"

namespace mtvm::vm::numbers {
namespace {

// GMP takes scratch of up to about twice this size from the stack.
constexpr std::size_t large_block_bytes = std::size_t{16} << 10;

// Unlike a std::thread::id, it is never given to a later thread, and blocks outlive their threads.
std::uint64_t thread_number() {
  static std::atomic<std::uint64_t> next{0};
  thread_local const std::uint64_t number = next++;
  return number;
}

class BlockLedger {
 public:
  // Null if there is no room. May throw std::bad_alloc too.
  void* allocate(std::size_t bytes) {
    const std::lock_guard lock(mutex_);
    if (bytes_ + bytes > memory::container_memory() / 2) return nullptr;
    std::unique_ptr<void, void (*)(void*)> block(std::malloc(bytes), std::free);
    if (!block) return nullptr;
    entries_.emplace(block.get(), Entry{bytes, thread_number()});
    bytes_ += bytes;
    return block.release();
  }

  // Returns false, and does nothing, for a block that is not in the ledger.
  bool free(void* block) {
    const std::lock_guard lock(mutex_);
    const auto found = entries_.find(block);
    if (found == entries_.end()) return false;
    erase(found);
    return true;
  }

  void free_those_of(std::uint64_t thread) {
    const std::lock_guard lock(mutex_);
    for (auto entry = entries_.begin(); entry != entries_.end();) {
      entry = entry->second.thread == thread ? erase(entry) : std::next(entry);
    }
  }

 private:
  struct Entry {
    std::size_t bytes;
    std::uint64_t thread;
  };
  using Entries = std::unordered_map<void*, Entry>;

  Entries::iterator erase(Entries::iterator entry) {
    bytes_ -= entry->second.bytes;
    std::free(entry->first);
    return entries_.erase(entry);
  }

  std::mutex mutex_;
  Entries entries_;
  std::uint64_t bytes_ = 0;
};

// It is never destroyed, because a computation that Ctrl-C abandoned may outlast `main`.
BlockLedger& block_ledger() {
  static auto* const ledger = new BlockLedger;
  return *ledger;
}

thread_local bool allocation_has_failed = false;

void* allocate_for_gmp(std::size_t bytes) {
  allocation_has_failed = true;  // Until it has succeeded, since the ledger may throw as well.
  void* block = bytes < large_block_bytes ? std::malloc(bytes) : block_ledger().allocate(bytes);
  if (block == nullptr) {
    throw memory::OutOfMemory(
        fmt::format("an operation on exact numbers needs {} more bytes", bytes));
  }
  allocation_has_failed = false;
  return block;
}

// A host that embeds mtvm may have used GMP's own allocator before, which is malloc.
void free_for_gmp(void* block, std::size_t bytes) {
  if (bytes < large_block_bytes || !block_ledger().free(block)) std::free(block);
}

void* reallocate_for_gmp(void* block, std::size_t old_bytes, std::size_t bytes) {
  void* moved = allocate_for_gmp(bytes);
  std::memcpy(moved, block, std::min(old_bytes, bytes));
  free_for_gmp(block, old_bytes);
  return moved;
}

// This is done before `main`, so that a host that sets GMP's allocator itself replaces this one.
[[gnu::constructor]] void install_gmp_allocator() {
  mp_set_memory_functions(allocate_for_gmp, reallocate_for_gmp, free_for_gmp);
}

}  // namespace

bool is_unwinding_from_gmp() {
  if (allocation_has_failed) [[unlikely]] {
    allocation_has_failed = std::uncaught_exceptions() > 0;
  }
  return allocation_has_failed;
}

void discard_limbs(mpz_srcptr integer) { block_ledger().free(integer->_mp_d); }

void free_blocks_of_this_thread() { block_ledger().free_those_of(thread_number()); }

}  // namespace mtvm::vm::numbers
