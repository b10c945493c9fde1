// R7RS 6.5.

#include <array>
#include <string>

#include "vm/io/heap_buffer.h"
#include "vm/primitives/arguments.h"
#include "vm/primitives/predicates.h"

namespace mtvm::vm {
namespace {

// Names pass through a HeapSink, which keeps a short one in its buffer and a long one in pages.

Value symbol_to_string(Machine& machine, Value symbol) {
  HeapSink name(machine.heap());
  name.put_name(machine.heap(), machine.symbols(), expect_symbol(symbol));
  return name.to_string();
}

template <Value (HeapSink::*make_symbol)(SymbolSpace&)>
Value string_to_symbol(Machine& machine, Value string) {
  HeapSink name(machine.heap());
  name.put_text(machine.heap(), text_of(machine.heap(), string));
  return (name.*make_symbol)(machine.symbols());
}

// UTF-8 sorts as code points do.
bool name_precedes(Machine& machine, Value left, Value right) {
  constexpr std::size_t block_size = 1024;
  std::array<char, block_size> left_buffer;
  std::array<char, block_size> right_buffer;
  for (std::uint64_t offset = 0;; offset += block_size) {
    const std::string_view first = machine.symbols().name_part(left, offset, left_buffer);
    const int order = first.compare(machine.symbols().name_part(right, offset, right_buffer));
    if (order != 0 || first.size() < block_size) return order < 0;
    machine.check_interrupt();
  }
}

Value symbols_ascend(Machine& machine, Value first, Rest others) {
  return holds_in_chain(first, others, [&](Value x, Value y) {
    const Value left = expect_symbol(x);
    return name_precedes(machine, left, expect_symbol(y));
  });
}

Value symbol_append(Machine& machine, Rest symbols) {
  HeapSink name(machine.heap());
  for (const Value symbol : symbols)
    name.put_name(machine.heap(), machine.symbols(), expect_symbol(symbol));
  return name.to_symbol(machine.symbols());
}

struct GeneratedSymbols {
  explicit GeneratedSymbols(Machine& /*machine*/) {}
  std::uint64_t count = 0;
};

Value generate_symbol(Machine& machine, Optional prefix) {
  HeapSink name(machine.heap());
  if (prefix.is_absent()) {
    name.put('g');
  } else if (prefix.is_symbol()) {
    name.put_name(machine.heap(), machine.symbols(), prefix);
  } else {
    name.put_text(machine.heap(), text_of(machine.heap(), prefix));
  }
  name.put(std::to_string(++machine.state<GeneratedSymbols>().count));
  return name.to_uninterned_symbol(machine.symbols());
}

}  // namespace

PrimitiveTable symbols_primitives() {
  static constexpr std::array table{
      predicate<test_value<&Value::is_symbol>>("symbol?", library::base, Effect::none),
      predicate<all_identical<expect_symbol>>("symbol=?", library::base, Effect::foldable),
      primitive<symbol_to_string>("symbol->string", library::base).with(Trait::confined),
      primitive<string_to_symbol<&HeapSink::to_symbol>>("string->symbol", library::base)
          .with(Trait::confined),
      primitive<string_to_symbol<&HeapSink::to_uninterned_symbol>>("string->uninterned-symbol",
                                                                   library::extras),
      predicate<symbols_ascend>("symbol<?", library::extras).with(Trait::confined),
      primitive<symbol_append>("symbol-append", library::extras).with(Trait::confined),
      primitive<generate_symbol>("generate-uninterned-symbol", library::extras),
      primitive<generate_symbol>("gensym", library::extras),
  };
  return table;
}

}  // namespace mtvm::vm
