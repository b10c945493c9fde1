#pragma once

#include <algorithm>
#include <boost/beast/core/flat_buffer.hpp>
#include <cstddef>
#include <span>

namespace mtvm::memory::net {

using Bytes = std::span<const std::byte>;

// Contiguous bytes that are added at the back and taken from the front: Beast's buffer, in spans.
// A span is good until the next `prepare` or `append`, even if its bytes have been consumed.
class ByteQueue : private boost::beast::flat_buffer {
 public:
  using basic_flat_buffer::capacity;
  using basic_flat_buffer::commit;
  using basic_flat_buffer::consume;
  using basic_flat_buffer::reserve;
  using basic_flat_buffer::size;

  [[nodiscard]] bool empty() const { return size() == 0; }
  [[nodiscard]] Bytes bytes() const {
    return {static_cast<const std::byte*>(data().data()), size()};
  }

  // Returns room at the back. What is written there joins the queue at `commit`.
  std::span<std::byte> prepare(std::size_t count) {
    return {static_cast<std::byte*>(basic_flat_buffer::prepare(count).data()), count};
  }
  void append(Bytes more) {
    std::copy_n(more.data(), more.size(), prepare(more.size()).data());
    commit(more.size());
  }
};

}  // namespace mtvm::memory::net
