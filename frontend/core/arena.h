#pragma once

#include <array>
#include <cstddef>
#include <initializer_list>
#include <memory>
#include <memory_resource>
#include <span>
#include <type_traits>
#include <utility>

namespace mtvm::core {

// Owns the nodes of one compilation. Destructors never run.
class Arena {
 public:
  Arena() {}  // NOLINT(modernize-use-equals-default): a default one would zero the first block.

  template <class Node, class... Arguments>
  Node* make(Arguments&&... arguments) {
    static_assert(std::is_trivially_destructible_v<Node>);
    // NOLINTNEXTLINE(bugprone-sizeof-expression): a node may be a pointer.
    return new (memory_.allocate(sizeof(Node), alignof(Node)))
        Node{std::forward<Arguments>(arguments)...};
  }
  template <class Range>
  auto copy(const Range& range) {
    using Element = std::remove_cvref_t<decltype(*range.begin())>;
    // NOLINTNEXTLINE(bugprone-sizeof-expression): elements are often pointers.
    auto* first = static_cast<Element*>(memory_.allocate(range.size() * sizeof(Element) + 1));
    std::uninitialized_copy(range.begin(), range.end(), first);
    return std::span<Element>{first, range.size()};
  }
  template <class Element>
  std::span<Element> array(std::size_t size) {
    Element* first = std::pmr::polymorphic_allocator<Element>(&memory_).allocate(size + 1);
    std::uninitialized_value_construct_n(first, size);
    return {first, size};
  }
  template <class Element>
  std::span<Element> list(std::initializer_list<Element> elements) {
    return copy(elements);
  }
  // Frees all that has been made here.
  void clear() { memory_.release(); }

 private:
  static std::pmr::memory_resource* block_source();

  // Most forms are small, and so need no call of malloc.
  alignas(std::max_align_t) std::array<std::byte, 1024> first_block_;
  std::pmr::monotonic_buffer_resource memory_{first_block_.data(), first_block_.size(),
                                              block_source()};
};

}  // namespace mtvm::core
