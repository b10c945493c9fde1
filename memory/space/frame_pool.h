#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "memory/check.h"
#include "memory/page_id.h"
#include "memory/system/mapping.h"

namespace mtvm::memory {

using policies::FrameId;

// One space's frames. Their buffers are always packed at the start of one mapping, so that huge
// pages can back them and shrinking returns memory whatever the page size.
class FramePool {
 public:
  struct Frame {
    PageId page;
    std::byte* data;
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
  [[nodiscard]] std::byte* buffer(std::uint64_t position) const {
    return first_buffer_ + position * page_size_;
  }

  // Makes room for this many frames. May move every frame and buffer. Throws OutOfMemory.
  void reserve(std::uint64_t count);
  FrameId add();
  // Moves the last buffer into the gap.
  void remove(FrameId frame);
  void remove_all();
  // Returns the memory of removed frames to the system.
  void trim();

 private:
  std::size_t page_size_;
  std::uint64_t page_count_;
  LazyArray<Frame> frames_{0};
  LazyArray<FrameId> owners_{0};  // By the buffer's position.
  std::vector<FrameId> unused_;
  Mapping buffers_{0};
  std::byte* first_buffer_ = nullptr;
  std::uint64_t reserved_ = 0;
  std::uint64_t size_ = 0;
};

}  // namespace mtvm::memory
