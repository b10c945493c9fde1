#include "frontend/reader/source_reader.h"

#include <vector>

#include "frontend/reader/parser.h"
#include "vm/error.h"

namespace mtvm::frontend {
namespace {

class TextInput final : public vm::Source {
 public:
  explicit TextInput(std::string_view text) { set_buffer(text.begin(), text.end()); }
  [[nodiscard]] std::string name() const override { return "the source text"; }

 private:
  bool refill() override { return false; }
};

class SyntaxBuilder {
 public:
  using Datum = Syntax*;

  SyntaxBuilder(NameTable& names, SyntaxArena& arena) : names_(names), arena_(arena) {}

  Syntax* null() { return arena_.null(); }
  Syntax* atom(vm::Value value, vm::SourcePosition position) {
    return arena_.atom(value, position);
  }
  Syntax* symbol(std::string_view name, vm::SourcePosition position) {
    return arena_.identifier(names_.intern(name), position);
  }
  Syntax* cons(Syntax* first, Syntax* rest, vm::SourcePosition position) {
    return arena_.cons(first, rest, position);
  }
  Syntax* vector(Syntax* list, std::uint64_t /*length*/, vm::SourcePosition position) {
    return arena_.vector(list, position);
  }
  static Syntax* car(Syntax* pair) { return pair->car; }
  static Syntax* cdr(Syntax* pair) { return pair->cdr; }
  static void set_car(Syntax* pair, Syntax* value) { pair->car = value; }
  static void set_cdr(Syntax* pair, Syntax* value) { pair->cdr = value; }
  // A vector keeps its list, which `set_car` has mended already.
  static void set_element(Syntax* /*vector*/, std::uint64_t /*index*/, Syntax* /*value*/) {}
  static vm::Value immediate(Syntax* datum) {
    return datum->is_atom() ? datum->value : vm::Value::null();
  }
  static std::uint64_t share(Syntax* datum) {
    datum->shared = true;
    return reinterpret_cast<std::uintptr_t>(datum);
  }

  void push(const OpenDatum<Syntax*>& open) { waiting_.push_back(open); }
  OpenDatum<Syntax*> pop() {
    const OpenDatum<Syntax*> open = waiting_.back();
    waiting_.pop_back();
    return open;
  }

 private:
  NameTable& names_;
  SyntaxArena& arena_;
  std::vector<OpenDatum<Syntax*>> waiting_;
};

}  // namespace

Syntax* read_syntax(SourceCursor& cursor, vm::Heap& heap, NameTable& names, SyntaxArena& arena) {
  const std::string_view text = cursor.source->text;
  TextInput input(text.substr(cursor.offset));
  Lexer lexer(heap, input, cursor.fold_case, cursor.source);
  SyntaxBuilder builder(names, arena);
  try {
    Syntax* datum = Parser(heap, lexer, builder).parse().value_or(nullptr);
    cursor.offset = text.size() - input.buffered().size();
    cursor.fold_case = lexer.folds_case();
    return datum;
  } catch (const vm::Error& error) {  // Bytes that are not UTF-8, or a number too large to hold.
    throw SourceError(error.what(), lexer.position(), SourceError::Cause::lexical);
  }
}

}  // namespace mtvm::frontend
