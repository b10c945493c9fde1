#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <set>
#include <vector>

#include "memory/check.h"
#include "memory/page_id.h"
#include "memory/system/mapping.h"

namespace mtvm::memory {

using policies::FrameId;

// One space's frames. Their buffers are packed at the start of one mapping, so that huge pages can
// back them and shrinking returns memory whatever the page size.
//
// A pool may instead begin *at home*: each page's buffer is then at one base plus the page's
// address, so every table entry is that base, and native code can predict it. That lasts until a
// frame is used for another page or removed. The buffers stay where they are, and later ones are
// packed.
class FramePool {
 public:
  struct Frame {
    PageId page;
    std::byte* data;
    std::uint64_t position;
  };

  // There are never more frames than the space has pages.
  FramePool(std::size_t page_size, std::uint64_t page_count);

  [[nodiscard]] std::uint64_t size() const { return size_; }
  Frame& operator[](FrameId frame) const {
    MTVM_CHECK(number(frame) < size_ + unused_.size(), "a frame's number was given out by `add`");
    return frames_[number(frame)];
  }
  // For `position` below `size`. Adding a frame keeps the others' positions.
  [[nodiscard]] Frame& at_position(std::uint64_t position) const {
    return (*this)[owners_[position]];
  }
  // The base, or zero if the pool is not at home.
  [[nodiscard]] std::uintptr_t home() const {
    return is_at_home_ ? reinterpret_cast<std::uintptr_t>(home_) : 0;
  }

  // For an empty pool. It does nothing if the pool is small or addresses are scarce.
  void start_at_home();
  // Makes room for this many frames. May move every frame and buffer. Throws OutOfMemory.
  void reserve(std::uint64_t count);
  FrameId add(PageId page);
  void reuse(FrameId frame, PageId page);
  // Moves the last buffer into the gap.
  void remove(FrameId frame);
  void remove_all();
  // Returns the memory of removed frames to the system.
  void trim();

 private:
  [[nodiscard]] std::byte* buffer(std::uint64_t position) const {
    return first_buffer_ + position * page_size_;
  }
  bool stays_dense_at_home(PageId page);

  std::size_t page_size_;
  std::uint64_t page_count_;
  LazyArray<Frame> frames_{0};
  LazyArray<FrameId> owners_{0};  // By the buffer's position.
  std::vector<FrameId> unused_;
  Mapping buffers_{0};
  std::byte* first_buffer_ = nullptr;
  std::uint64_t reserved_ = 0;
  std::uint64_t size_ = 0;

  std::optional<Mapping> home_mapping_;
  std::byte* home_ = nullptr;
  bool is_at_home_ = false;
  std::set<std::uint64_t> huge_pages_;  // Those at home that have been touched.
  std::vector<std::byte*> vacated_;     // Buffers at home that `trim` has yet to give back.
};

}  // namespace mtvm::memory
