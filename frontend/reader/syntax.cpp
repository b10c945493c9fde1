#include "frontend/reader/syntax.h"

#include <string>
#include <utility>

namespace mtvm::frontend {

NameTable::NameTable(vm::SymbolSpace& symbols) : symbols_(symbols), slots_(4096) {}

Identifier*& NameTable::slot(std::string_view text) {
  const std::size_t mask = slots_.size() - 1;
  std::size_t index = std::hash<std::string_view>{}(text)&mask;
  while (slots_[index] != nullptr && slots_[index]->text != text) index = (index + 1) & mask;
  return slots_[index];
}

Identifier* NameTable::add(std::string_view text, bool is_static) {
  auto* added = arena_.make<Identifier>(
      is_static ? text : std::string_view{arena_.copy(text).data(), text.size()});
  added->plain = added;
  return added;
}

Identifier* NameTable::find_or_add(std::string_view text, bool is_static) {
  Identifier*& found = slot(text);
  if (found != nullptr) return found;
  Identifier* added = found = add(text, is_static);
  if (++count_ * 2 > slots_.size()) {
    for (Identifier* name : std::exchange(slots_, std::vector<Identifier*>(slots_.size() * 4))) {
      if (name != nullptr) slot(name->text) = name;
    }
  }
  return added;
}

vm::Value NameTable::symbol(Identifier* identifier) {
  Identifier& plain = *identifier->plain;
  if (plain.symbol == vm::Value::unbound()) plain.symbol = symbols_.intern(plain.text);
  return plain.symbol;
}

Identifier* NameTable::identifier(vm::Value symbol) {
  Identifier*& found = by_symbol_[symbol.bits()];
  if (found == nullptr) {
    const std::string text = symbols_.name(symbol);
    const bool is_interned = symbols_.intern(text) == symbol;
    found = is_interned ? intern(text) : add(text, false);
    found->symbol = symbol;
  }
  return found;
}

}  // namespace mtvm::frontend
