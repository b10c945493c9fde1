#include "vm/spaces/table_store.h"

#include "vm/spaces/symbol_space.h"

namespace mtvm::vm {
namespace {

constexpr std::uint64_t table_unit = 32;
// The tables of a program of some tens of thousands of lines stay in ordinary memory.
constexpr std::uint64_t local_table_bytes = std::uint64_t{1} << 20;

std::uint64_t table_units_for(std::uint64_t bytes) { return (bytes + table_unit - 1) / table_unit; }

}  // namespace

TableStore::TableStore(SymbolSpace& symbols)
    : symbols_(symbols),
      bytes_(symbols, local_table_bytes),
      units_(SymbolSpace::capacity / table_unit) {
  take(table_unit);  // So that no table has offset zero.
}

std::uint32_t TableStore::take(std::uint64_t bytes) {
  if (bytes == 0) return 0;
  const std::uint64_t count = table_units_for(bytes);
  const std::optional<std::uint64_t> first = units_.take(count);
  if (!first) symbols_.fail_full("the tables of code and source text are full: they hold 4 GiB");
  try {
    bytes_.grow((*first + count) * table_unit);
  } catch (...) {
    units_.give_back(*first, count);
    throw;
  }
  allocated_bytes_ += count * table_unit;
  return static_cast<std::uint32_t>(*first * table_unit);
}

void TableStore::give_back(std::uint32_t offset, std::uint64_t bytes) {
  if (bytes != 0) units_.give_back(offset / table_unit, table_units_for(bytes));
}

}  // namespace mtvm::vm
