#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <memory>
#include <span>

namespace mtvm::memory::net {

// Contiguous bytes that are added at the back and taken from the front.
class ByteQueue {
 public:
  [[nodiscard]] std::size_t size() const { return end_ - begin_; }
  [[nodiscard]] bool empty() const { return begin_ == end_; }
  [[nodiscard]] std::span<const std::byte> bytes() const { return {data_.get() + begin_, size()}; }
  std::span<std::byte> bytes() { return {data_.get() + begin_, size()}; }

  // Room at the back, which `commit` then adds. Invalidates earlier spans.
  std::span<std::byte> prepare(std::size_t count) {
    if (capacity_ - end_ < count) {
      make_room(count);
    }
    return {data_.get() + end_, count};
  }
  void commit(std::size_t count) { end_ += count; }
  void append(std::span<const std::byte> more) {
    // GCC 12's ranges::copy would go a byte at a time.
    std::copy_n(more.data(), more.size(), prepare(more.size()).data());
    commit(more.size());
  }

  // The bytes stay readable until the next `prepare` or `append`.
  void consume(std::size_t count) {
    begin_ += count;
    if (empty()) {
      begin_ = end_ = 0;
    }
  }
  void truncate(std::size_t count) { end_ = begin_ + count; }

 private:
  using Storage = std::unique_ptr<std::byte[]>;

  void make_room(std::size_t count) {
    const std::span<const std::byte> kept = bytes();
    if (kept.size() + count <= capacity_) {
      std::memmove(data_.get(), kept.data(), kept.size());
    } else {
      capacity_ = std::max(kept.size() + count, capacity_ + capacity_ / 2);
      Storage larger = std::make_unique_for_overwrite<std::byte[]>(capacity_);
      std::copy_n(kept.data(), kept.size(), larger.get());
      data_ = std::move(larger);
    }
    begin_ = 0;
    end_ = kept.size();
  }

  Storage data_;
  std::size_t capacity_ = 0;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
};

}  // namespace mtvm::memory::net
