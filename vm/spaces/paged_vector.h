#pragma once

// Tables that grow with the code and the source text that a machine holds, and so must stay inside
// --memory. The start of each is ordinary memory, so that the symbol space's counts for a program
// of usual size show only its own names and globals. The rest lies in pages of that space.
//
// Any access may fault on the symbol space. Growing throws Error if that is full.

#include <algorithm>
#include <boost/iterator/counting_iterator.hpp>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <vector>

#include "vm/value.h"

namespace mtvm::vm {

class SymbolSpace;

class PagedBytes {
 public:
  static constexpr std::uint64_t usual_local_bytes = std::uint64_t{256} << 10;

  explicit PagedBytes(SymbolSpace& symbols, std::uint64_t local_bytes = usual_local_bytes)
      : symbols_(symbols), local_bytes_(local_bytes) {}
  PagedBytes(const PagedBytes&) = delete;
  PagedBytes& operator=(const PagedBytes&) = delete;
  ~PagedBytes() = default;

  [[nodiscard]] std::uint64_t size() const { return size_; }
  // Makes it at least this long. What is added has unspecified contents.
  void grow(std::uint64_t size);
  // Its pages stay, for when it grows again.
  void truncate(std::uint64_t size) { size_ = size; }
  void append(std::span<const std::byte> bytes);
  // These stay below `size`.
  void read(std::uint64_t offset, std::span<std::byte> to) const {
    if (offset + to.size() > local_bytes_) return read_parts(offset, to);
    std::copy_n(local_.data() + offset, to.size(), to.data());
  }
  void write(std::uint64_t offset, std::span<const std::byte> from) {
    if (offset + from.size() > local_bytes_) return write_parts(offset, from);
    std::ranges::copy(from, local_.data() + offset);
  }

 private:
  void read_parts(std::uint64_t offset, std::span<std::byte> to) const;
  void write_parts(std::uint64_t offset, std::span<const std::byte> from);
  template <class Byte, class Local, class Paged>
  void for_each_part(std::uint64_t offset, std::span<Byte> bytes, Local local, Paged paged) const;

  SymbolSpace& symbols_;
  std::uint64_t local_bytes_;
  std::uint64_t size_ = 0;
  std::vector<std::byte> local_;
  std::vector<SymbolAddress> segments_;
};

// A binary search of the indices below `size`.
template <class Test>
std::size_t first_index_not(std::size_t size, Test is_before) {
  using Index = boost::counting_iterator<std::size_t>;
  return *std::partition_point(Index{0}, Index{size}, is_before);
}

// The collector does not see the elements, so they must not point into the heap.
template <class Element>
class PagedVector {
  static_assert(std::is_trivially_copyable_v<Element>);

 public:
  explicit PagedVector(SymbolSpace& symbols) : bytes_(symbols) {}

  [[nodiscard]] std::size_t size() const { return bytes_.size() / sizeof(Element); }
  [[nodiscard]] bool empty() const { return size() == 0; }
  [[nodiscard]] Element operator[](std::size_t index) const {
    Element element;
    bytes_.read(index * sizeof(Element), std::as_writable_bytes(std::span{&element, 1}));
    return element;
  }
  // The index of the first element of which `is_before` is false, if all the others come first.
  template <class Test>
  [[nodiscard]] std::size_t partition_point(Test is_before) const {
    return first_index_not(size(), [&](std::size_t index) { return is_before((*this)[index]); });
  }
  void set(std::size_t index, const Element& element) {
    bytes_.write(index * sizeof(Element), std::as_bytes(std::span{&element, 1}));
  }
  void truncate(std::size_t size) { bytes_.truncate(size * sizeof(Element)); }
  void push_back(const Element& element) { bytes_.append(std::as_bytes(std::span{&element, 1})); }

 private:
  PagedBytes bytes_;
};

}  // namespace mtvm::vm
