#pragma once

// Arrays of plain data that come and go: what is known of each piece of loaded code, and old
// source texts. They lie in one PagedBytes, so the first are in ordinary memory, and any access may
// fault on the symbol space.

#include <cstdint>
#include <span>
#include <vector>

#include "vm/spaces/extents.h"
#include "vm/spaces/paged_vector.h"

namespace mtvm::vm {

// The place of one element in a TableStore. Zero stands for none.
template <class Element>
struct StoredRow {
  std::uint32_t offset = 0;

  explicit operator bool() const { return offset != 0; }
  friend bool operator==(StoredRow, StoredRow) = default;
};

template <class Element>
struct StoredTable {
  StoredRow<Element> first{};
  std::uint32_t size = 0;

  StoredRow<Element> operator[](std::size_t index) const {
    return {static_cast<std::uint32_t>(first.offset + index * sizeof(Element))};
  }
};

// The collector does not see the elements, so they must not point into the heap.
class TableStore {
 public:
  explicit TableStore(SymbolSpace& symbols);

  // Its elements are unspecified. Throws Error if the symbol space is full.
  template <class Element>
  StoredTable<Element> make(std::size_t size) {
    static_assert(std::is_trivially_copyable_v<Element>);
    return {{take(size * sizeof(Element))}, static_cast<std::uint32_t>(size)};
  }
  template <class Element>
  StoredTable<Element> add(std::span<const Element> elements) {
    const StoredTable<Element> table = make<Element>(elements.size());
    bytes_.write(table.first.offset, std::as_bytes(elements));
    return table;
  }
  template <class Element>
  void free(StoredTable<Element> table) {
    give_back(table.first.offset, table.size * sizeof(Element));
  }

  template <class Element>
  [[nodiscard]] Element get(StoredRow<Element> row) const {
    Element element;
    bytes_.read(row.offset, std::as_writable_bytes(std::span{&element, 1}));
    return element;
  }
  template <class Element>
  [[nodiscard]] std::vector<Element> get(StoredTable<Element> table) const {
    std::vector<Element> elements(table.size);
    bytes_.read(table.first.offset, std::as_writable_bytes(std::span{elements}));
    return elements;
  }
  template <class Element>
  void set(StoredRow<Element> row, const Element& element) {
    bytes_.write(row.offset, std::as_bytes(std::span{&element, 1}));
  }
  template <class Element, class Change>
  void update(StoredRow<Element> row, Change change) {
    Element element = get(row);
    change(element);
    set(row, element);
  }

  // All that has ever been made.
  [[nodiscard]] std::uint64_t allocated_bytes() const { return allocated_bytes_; }

 private:
  std::uint32_t take(std::uint64_t bytes);
  void give_back(std::uint32_t offset, std::uint64_t bytes);

  SymbolSpace& symbols_;
  PagedBytes bytes_;
  Extents units_;
  std::uint64_t allocated_bytes_ = 0;
};

}  // namespace mtvm::vm
