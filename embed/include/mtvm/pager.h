#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <type_traits>

#include "mtvm/errors.h"
#include "mtvm/paging.h"

namespace mtvm {

// An array of bytes, zero at first, of which only some pages are in local memory. One thread uses
// it at a time. Any call may throw StoreError, and a range past the end throws std::out_of_range.
class Pager {
 public:
  static constexpr std::uint64_t max_size = std::uint64_t{1} << 42;

  explicit Pager(std::uint64_t size, const SpaceOptions& space = {},
                 const RemoteOptions& remote = {});
  Pager(Pager&&) noexcept;
  Pager& operator=(Pager&&) noexcept;
  ~Pager();

  void read(std::uint64_t address, std::span<std::byte> to);
  void write(std::uint64_t address, std::span<const std::byte> from);

  template <class Plain>
  Plain load(std::uint64_t address) {
    static_assert(std::is_trivially_copyable_v<Plain>);
    Plain value;
    read(address, std::as_writable_bytes(std::span{&value, 1}));
    return value;
  }
  template <class Plain>
  void store(std::uint64_t address, const Plain& value) {
    static_assert(std::is_trivially_copyable_v<Plain>);
    write(address, std::as_bytes(std::span{&value, 1}));
  }

  // Frees the store's copies of the pages that lie wholly in the range. They read as zero again.
  void discard(std::uint64_t address, std::uint64_t size);

  [[nodiscard]] Counters counters() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace mtvm
