#include "vm/code/variables.h"

#include <algorithm>

namespace mtvm::vm {

Cell Variables::add(Value value) {
  const Value anchor = new_anchor();
  const Cell cell = pool_.add(value);
  symbols_.store(anchor_cell(cell), anchor);
  return cell;
}

void Variables::ensure_anchor(Cell cell) {
  if (!anchor_of(cell)) lasting_anchors_.emplace(cell, symbols_.add_cell(new_anchor()));
}

std::optional<Value> Variables::anchor_of(Cell cell) {
  const std::uint64_t page_mask = ~std::uint64_t{symbols_.pager().page_size() - 1};
  const auto page = static_cast<SymbolAddress>(static_cast<std::uint64_t>(cell) & page_mask);
  if (std::ranges::binary_search(pool_.pages(), page)) return symbols_.load(anchor_cell(cell));
  const auto lasting = lasting_anchors_.find(cell);
  if (lasting == lasting_anchors_.end()) return std::nullopt;
  return symbols_.load(lasting->second);
}

void Variables::forward(Cell from, Cell to) {
  const Value anchor = anchor_of(from).value();
  heap_.set_field(anchor, target_field, Value::fixnum(static_cast<std::uint32_t>(to)));
  heap_.set_field(anchor, target_anchor_field, anchor_of(to).value_or(Value::fixnum(0)));
  symbols_.store(from, Value::unbound());
}

Value Variables::value_behind(Cell cell) {
  const std::optional<Value> anchor = anchor_of(cell);
  const auto target =
      static_cast<Cell>(anchor ? heap_.field(*anchor, target_field).as_fixnum() : 0);
  if (target == Cell{}) return Value::unbound();
  const Value value = symbols_.load(target);
  return value == Value::unbound() ? value_behind(target) : value;
}

void Variables::for_each(const std::function<void(Cell cell, Value anchor)>& visit) {
  for (const SymbolAddress page : pool_.pages()) {
    for (std::uint64_t offset = 0; offset < symbols_.pager().page_size(); offset += 2 * cell_size) {
      const auto cell = static_cast<Cell>(static_cast<std::uint64_t>(page) + offset);
      const Value anchor = symbols_.load(anchor_cell(cell));
      if (anchor.is_pointer()) visit(cell, anchor);
    }
  }
}

void Variables::copy_values_to_anchors() {
  for_each([&](Cell cell, Value anchor) {
    // An anchor that is not written keeps its page clean, so the page need not be sent again.
    const Value value = symbols_.load(cell);
    if (heap_.field(anchor, value_field) != value) heap_.set_field(anchor, value_field, value);
  });
}

void Variables::free_unless(const std::function<bool(Value anchor)>& survives) {
  for_each([&](Cell cell, Value anchor) {
    if (!survives(anchor)) pool_.free(cell);
  });
}

}  // namespace mtvm::vm
