// R7RS 6.5.

#include <array>
#include <string>

#include "vm/primitives/arguments.h"
#include "vm/primitives/predicates.h"

namespace mtvm::vm {
namespace {

std::string name_of_symbol(Machine& machine, Value symbol) {
  return machine.symbols().name(expect_symbol(symbol));
}

Value symbol_to_string(Machine& machine, Value symbol) {
  return make_string(machine.heap(), name_of_symbol(machine, symbol));
}

Value string_to_symbol(Machine& machine, Value string) {
  return machine.symbols().intern(to_utf8(machine.heap(), string));
}

Value string_to_uninterned_symbol(Machine& machine, Value string) {
  return machine.symbols().make_uninterned(to_utf8(machine.heap(), string));
}

// UTF-8 sorts as code points do.
Value symbols_ascend(Machine& machine, Value first, Rest others) {
  return holds_in_chain(first, others, [&](Value x, Value y) {
    const std::string left = name_of_symbol(machine, x);
    return left < name_of_symbol(machine, y);
  });
}

Value symbol_append(Machine& machine, Rest symbols) {
  std::string name;
  for (const Value symbol : symbols) name += name_of_symbol(machine, symbol);
  return machine.symbols().intern(name);
}

struct GeneratedSymbols {
  explicit GeneratedSymbols(Machine& /*machine*/) {}
  std::uint64_t count = 0;
};

Value generate_symbol(Machine& machine, Optional prefix) {
  const std::string stem = prefix.is_absent()   ? "g"
                           : prefix.is_symbol() ? name_of_symbol(machine, prefix)
                                                : to_utf8(machine.heap(), prefix);
  return machine.symbols().make_uninterned(
      stem + std::to_string(++machine.state<GeneratedSymbols>().count));
}

}  // namespace

PrimitiveTable symbols_primitives() {
  static constexpr std::array table{
      primitive<test_value<&Value::is_symbol>>("symbol?", library::base, Effect::predicate),
      primitive<all_identical<expect_symbol>>("symbol=?", library::base, Effect::foldable),
      primitive<symbol_to_string>("symbol->string", library::base),
      primitive<string_to_symbol>("string->symbol", library::base),
      primitive<string_to_uninterned_symbol>("string->uninterned-symbol", library::extras),
      primitive<symbols_ascend>("symbol<?", library::extras),
      primitive<symbol_append>("symbol-append", library::extras),
      primitive<generate_symbol>("generate-uninterned-symbol", library::extras),
      primitive<generate_symbol>("gensym", library::extras),
  };
  return table;
}

}  // namespace mtvm::vm
