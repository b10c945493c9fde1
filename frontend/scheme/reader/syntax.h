#pragma once

// Source code as data with positions. It lives in C++ memory, for one compilation or for as long as
// a macro needs it.

#include <cstdint>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "frontend/core/core.h"
#include "vm/source_position.h"
#include "vm/spaces/symbol_space.h"

namespace mtvm::frontend {

struct LexicalBinding;
struct Macro;
struct SystemName;

// There is one plain identifier for each spelling. Each use of a macro makes an alias of each
// identifier that its template inserts. Two identifiers are the same if their addresses are.
struct Identifier {
  std::string_view text;
  Identifier* plain = nullptr;        // Itself, unless it is an alias.
  Identifier* renames = nullptr;      // For an alias, the identifier that stands in the template.
  const Macro* macro = nullptr;       // For an alias, the macro that the template belongs to.
  LexicalBinding* binding = nullptr;  // The innermost, at the point that the expander has reached.
  SystemName* system = nullptr;
  vm::Value symbol = vm::Value::unbound();  // Until it is needed.
  std::size_t keepers = 0;                  // How many KeptNames have it.
};

// Keeps identifiers from one expansion to the next, for as long as it exists.
class KeptNames {
 public:
  KeptNames() = default;
  KeptNames(const KeptNames&) = delete;
  KeptNames& operator=(const KeptNames&) = delete;
  ~KeptNames() {
    for (Identifier* name : names_) --name->keepers;
  }

  void add(const Identifier* name) {
    if (names_.insert(name->plain).second) ++name->plain->keepers;
  }

 private:
  std::unordered_set<Identifier*> names_;
};

struct Syntax {
  enum class Kind : std::uint8_t { pair, identifier, vector, atom };

  Kind kind;
  bool shared = false;  // It may be reached twice, or be part of a cycle.
  bool pinned = false;  // An atom that is in `cell`. Any other is good until the next collection.
  vm::SourcePosition position{};
  union {
    Syntax* car;
    Identifier* identifier;
    Syntax* elements;  // Of a vector, as a list.
    vm::Value value;
    vm::Cell cell;
  };
  Syntax* cdr = nullptr;

  [[nodiscard]] bool is_pair() const { return kind == Kind::pair; }
  [[nodiscard]] bool is_identifier() const { return kind == Kind::identifier; }
  [[nodiscard]] bool is_vector() const { return kind == Kind::vector; }
  [[nodiscard]] bool is_atom() const { return kind == Kind::atom; }
  [[nodiscard]] bool is(vm::Value immediate) const {
    return is_atom() && !pinned && value == immediate;
  }
  [[nodiscard]] bool is_null() const { return is(vm::Value::null()); }
  // Compares spellings, whatever the identifier is bound to.
  [[nodiscard]] bool is_named(std::string_view name) const {
    return is_identifier() && identifier->text == name;
  }
};

class SyntaxArena : public core::Arena {
 public:
  Syntax* cons(Syntax* car, Syntax* cdr, vm::SourcePosition position) {
    Syntax* pair = node(Syntax::Kind::pair, position);
    pair->car = car;
    pair->cdr = cdr;
    return pair;
  }
  Syntax* identifier(Identifier* name, vm::SourcePosition position) {
    Syntax* result = node(Syntax::Kind::identifier, position);
    result->identifier = name;
    return result;
  }
  Syntax* vector(Syntax* elements, vm::SourcePosition position) {
    Syntax* result = node(Syntax::Kind::vector, position);
    result->elements = elements;
    return result;
  }
  Syntax* atom(vm::Value value, vm::SourcePosition position) {
    Syntax* result = node(Syntax::Kind::atom, position);
    result->value = value;
    return result;
  }
  // Makes an atom outlast collections, for as long as this arena does.
  void pin(Syntax* atom, vm::SymbolSpace& symbols) {
    if (atom->pinned || !(atom->value.is_pointer() || atom->value.is_record_type())) return;
    atom->cell = pins_.emplace_back(symbols, atom->value).cell();
    atom->pinned = true;
  }
  void keep(const Identifier* name) { kept_.add(name); }
  // The end of a list.
  Syntax* null() {
    if (null_ == nullptr) null_ = atom(vm::Value::null(), {});
    return null_;
  }

 private:
  Syntax* node(Syntax::Kind kind, vm::SourcePosition position) {
    auto* result = make<Syntax>();
    result->kind = kind;
    result->position = position;
    return result;
  }

  Syntax* null_ = nullptr;
  std::vector<vm::RootCell> pins_;
  KeptNames kept_;
};

}  // namespace mtvm::frontend
