// What frontend/scheme/library/hash-tables.scm builds SRFI 69 from.

#include <array>

#include "vm/data/equivalence.h"
#include "vm/data/hash_table.h"
#include "vm/data/lists.h"
#include "vm/gc/collector.h"
#include "vm/numbers/number.h"
#include "vm/primitives/arguments.h"
#include "vm/primitives/predicates.h"

namespace mtvm::vm {
namespace {

Value entry_or_false(HashTable::Entry entry) {
  return entry == 0 ? Value::boolean(false) : from_size(entry);
}

HashTable::Entry held_entry(const HashTable& table, Value entry) {
  const auto number = static_cast<HashTable::Entry>(entry.as_fixnum());
  if (!table.holds(number)) {
    throw Error("a hash table was changed by its own equivalence procedure");
  }
  return number;
}

std::uint64_t custom_hash(Machine& machine, Value hash) {
  if (hash.is_fixnum()) return to_size(hash);
  return equal_hash(machine, hash, Identity::ignored).bits;
}

Value make_hash_table(Machine& machine, Value comparison, Value equivalence, Value hash_function) {
  return HashTable::make(machine.heap(), static_cast<KeyComparison>(comparison.as_fixnum()),
                         equivalence, hash_function);
}

template <HashTable::Field field>
Value hash_table_field(Machine& machine, Value table) {
  expect_object(machine.heap(), table, Kind::hash_table);
  return machine.heap().field(table, field);
}

Value is_custom_table(Machine& machine, Value table) {
  return Value::boolean(HashTable{machine, table}.is_custom());
}

// The next four handle a table with built-in hashing in one call. Given a custom table, they do
// nothing and return the table, which tells the Scheme library to do the work with the table's own
// procedures.

Value hash_table_ref(Machine& machine, Value object, Value key, Value otherwise) {
  HashTable table(machine, object);
  if (table.is_custom()) return object;
  const HashTable::Entry entry = table.find(key);
  return entry == 0 ? otherwise : table.cell(entry, HashTable::value_cell);
}

Value hash_table_exists(Machine& machine, Value object, Value key) {
  HashTable table(machine, object);
  return table.is_custom() ? object : Value::boolean(table.find(key) != 0);
}

Value hash_table_set(Machine& machine, Value object, Value key, Value value) {
  HashTable table(machine, object);
  if (table.is_custom()) return object;
  table.set(key, value);
  return Value::unspecified();
}

Value hash_table_delete(Machine& machine, Value object, Value key) {
  HashTable table(machine, object);
  if (table.is_custom()) return object;
  if (const HashTable::Entry entry = table.find(key); entry != 0) table.remove(entry);
  return Value::unspecified();
}

Value next_entry(Machine& machine, Value object, Value hash, Value previous) {
  HashTable table(machine, object);
  return entry_or_false(table.next_with_hash(
      custom_hash(machine, hash), previous.is_false() ? 0 : held_entry(table, previous)));
}

Value add_entry(Machine& machine, Value table, Value hash, Value key, Value value) {
  HashTable{machine, table}.add(custom_hash(machine, hash), key, value);
  return Value::unspecified();
}

template <HashTable::EntryCell which>
Value entry_cell(Machine& machine, Value object, Value entry) {
  const HashTable table(machine, object);
  return table.cell(held_entry(table, entry), which);
}

Value set_entry_value(Machine& machine, Value object, Value entry, Value value) {
  HashTable table(machine, object);
  table.set_value(held_entry(table, entry), value);
  return Value::unspecified();
}

Value remove_entry(Machine& machine, Value object, Value entry) {
  HashTable table(machine, object);
  table.remove(held_entry(table, entry));
  return Value::unspecified();
}

template <HashTable::EntryCell which>
Value hash_table_cells(Machine& machine, Value object) {
  const HashTable table(machine, object);
  ListBuilder list(machine.heap());
  table.for_each_entry([&](HashTable::Entry entry) { list.add(table.cell(entry, which)); });
  return list.list();
}

Value hash_table_to_alist(Machine& machine, Value object) {
  const HashTable table(machine, object);
  ListBuilder list(machine.heap());
  table.for_each_entry([&](HashTable::Entry entry) {
    const Value key = table.cell(entry, HashTable::key_cell);
    list.add(machine.heap().cons(key, table.cell(entry, HashTable::value_cell)));
  });
  return list.list();
}

Value hash_table_copy(Machine& machine, Value table, Optional /*mutable*/) {
  return HashTable{machine, table}.copy();
}

Value hash_table_clear(Machine& machine, Value table) {
  HashTable{machine, table}.clear();
  return Value::unspecified();
}

// A program may keep this hash, so it cannot depend on an address.
Value hash_value(Machine& machine, Value value, Optional bound) {
  const std::uint64_t hash = equal_hash(machine, value, Identity::ignored).bits >> 4;
  if (bound.is_absent() || machine.heap().is(bound, Kind::positive_bignum)) return from_size(hash);
  if (!bound.is_fixnum() || bound.as_fixnum() <= 0) wrong_argument("a positive bound", bound);
  return from_size(hash % to_size(bound));
}

Value hash_string(Machine& machine, Value string, Optional bound) {
  text_of(machine.heap(), string);
  return hash_value(machine, string, bound);
}

// Makes an object's address permanent, for `hash-by-identity`. Only young objects move, so a
// collection that makes it old is enough.
Value fix_address(Machine& machine, Value value) {
  if (machine.heap().is_young(value) && !is_number(machine.heap(), value)) {
    machine.collector().collect(Collector::Extent::due);
  }
  return Value::unspecified();
}

// Call `fix_address` first. Tables made for `eq?` and `eqv?` use neither function, since they
// rehash the keys that move.
Value hash_by_address(Machine& machine, Value value, Optional bound) {
  if (value.is_pointer() && !is_number(machine.heap(), value)) {
    value = from_size(value.bits() / granule_size);
  }
  return hash_value(machine, value, bound);
}

}  // namespace

PrimitiveTable hash_tables_primitives() {
  using Table = HashTable;
  constexpr auto srfi = library::hash_tables;
  constexpr auto internal = library::internal;
  static constexpr auto table = all_confined(std::array{
      predicate<test_kind<Kind::hash_table>>("hash-table?", srfi, Effect::none),
      primitive<hash_table_field<Table::count_field>>("hash-table-size", srfi),
      primitive<hash_table_field<Table::equivalence_field>>("hash-table-equivalence-function",
                                                            srfi),
      primitive<hash_table_field<Table::hash_function_field>>("hash-table-hash-function", srfi),
      primitive<hash_table_cells<Table::key_cell>>("hash-table-keys", srfi),
      primitive<hash_table_cells<Table::value_cell>>("hash-table-values", srfi),
      primitive<hash_table_to_alist>("hash-table->alist", srfi),
      primitive<hash_table_copy>("hash-table-copy", srfi),
      primitive<hash_value>("hash", srfi),
      primitive<hash_string>("string-hash", srfi),
      primitive<fix_address>("%fix-address!", internal, Effect::machine),
      primitive<hash_by_address>("%hash-by-address", internal),
      primitive<hash_table_clear>("hash-table-clear!", library::extras, Effect::mutates),
      primitive<make_hash_table>("%make-hash-table", internal),
      predicate<is_custom_table>("%custom-table?", internal),
      primitive<hash_table_ref>("%hash-table-ref", internal),
      predicate<hash_table_exists>("%hash-table-exists?", internal),
      primitive<hash_table_set>("%hash-table-set!", internal, Effect::mutates),
      primitive<hash_table_delete>("%hash-table-delete!", internal, Effect::mutates),
      primitive<hash_table_field<Table::entries_field>>("%hash-table-entries", internal),
      primitive<hash_table_field<Table::used_field>>("%hash-table-used", internal),
      primitive<next_entry>("%next-entry", internal),
      primitive<add_entry>("%add-entry!", internal, Effect::mutates),
      primitive<entry_cell<Table::key_cell>>("%entry-key", internal),
      primitive<entry_cell<Table::value_cell>>("%entry-value", internal),
      primitive<set_entry_value>("%set-entry-value!", internal, Effect::mutates),
      primitive<remove_entry>("%remove-entry!", internal, Effect::mutates),
  });
  return table;
}

}  // namespace mtvm::vm
