#include "vm/spaces/code_space.h"

#include <algorithm>
#include <array>

#include "memory/page_runs.h"
#include "vm/bytecode/opcode.h"
#include "vm/spaces/symbol_space.h"

namespace mtvm::vm {

// An Origin in 20 bytes. Zero stands for #f and for no primitive. An OriginId is the offset of one.
struct CodeSpace::PackedOrigin {
  SourcePosition position;
  OriginId caller;
  SymbolAddress procedure;
  SymbolAddress variable;
  std::uint32_t primitive;  // Its number, plus one.
};

namespace {

SymbolAddress packed_name(Value name) {
  return name.is_symbol() ? name.symbol_address() : SymbolAddress{};
}

Value unpacked_name(SymbolAddress name) {
  return name == SymbolAddress{} ? Value::boolean(false) : Value::symbol(name);
}

// The last element that starts at or before the address.
template <class Element>
std::optional<Element> covering(const TableStore& store, StoredTable<Element> table,
                                CodeAddress address) {
  const std::size_t after = first_index_not(
      table.size, [&](std::size_t index) { return store.get(table[index]).start <= address; });
  if (after == 0) return std::nullopt;
  return store.get(table[after - 1]);
}

}  // namespace

CodeSpace::CodeSpace(memory::Pager& pager, SymbolSpace& symbols, bool poisons)
    : pager_(pager),
      symbols_(symbols),
      poisons_(poisons),
      granules_(capacity / code_granule_size, pager.page_size() / code_granule_size),
      tables_(symbols),
      objects_(symbols) {
  write(underflow_stub, std::array{Instruction{.opcode = Opcode::Underflow}});
}

Origin CodeSpace::origin(OriginId id) const {
  if (id == OriginId::none) return {};
  const PackedOrigin packed = tables_.get(StoredRow<PackedOrigin>{static_cast<std::uint32_t>(id)});
  return {.position = packed.position,
          .caller = packed.caller,
          .procedure = unpacked_name(packed.procedure),
          .primitive = packed.primitive == 0 ? nullptr : primitives_[packed.primitive - 1],
          .variable = unpacked_name(packed.variable)};
}

void CodeSpace::for_each_origin(const Object& object,
                                const std::function<void(const Origin&)>& visit) const {
  for (std::size_t index = 0; index < object.origins.size; ++index) {
    visit(origin(static_cast<OriginId>(object.origins[index].offset)));
  }
}

StoredRow<CodeSpace::Object> CodeSpace::row_at(std::uint64_t granule) const {
  return granule < objects_.size() ? objects_[granule] : StoredRow<Object>{};
}

std::optional<CodeSpace::Object> CodeSpace::object_at(CodeAddress address) const {
  const StoredRow<Object> row = row_at(static_cast<std::uint64_t>(address) / code_granule_size);
  if (!row) return std::nullopt;
  return tables_.get(row);
}

Origin CodeSpace::origin(CodeAddress address) const {
  const std::optional<Object> object = object_at(address);
  const auto stretch = object ? covering(tables_, object->stretches, address) : std::nullopt;
  return origin(stretch ? stretch->origin : OriginId::none);
}

std::optional<CodeSpace::Procedure> CodeSpace::procedure_at(CodeAddress address) const {
  const std::optional<Object> object = object_at(address);
  return object ? covering(tables_, object->procedures, address) : std::nullopt;
}

Value CodeSpace::procedure_name(CodeAddress address) const {
  const std::optional<Procedure> procedure = procedure_at(address);
  return procedure ? procedure->name : Value::boolean(false);
}

void CodeSpace::for_each_object(const std::function<void(const Object&)>& visit) const {
  for (std::uint64_t granule = 0; granule < objects_.size(); ++granule) {
    if (const StoredRow<Object> row = objects_[granule]) {
      const Object object = tables_.get(row);
      visit(object);
      granule = object.last - 1;
    }
  }
}

std::vector<CodeSpace::Procedure> CodeSpace::procedures() const {
  std::vector<Procedure> all;
  for_each_object([&](const Object& object) {
    std::ranges::copy(tables_.get(object.procedures), std::back_inserter(all));
  });
  return all;
}

std::uint16_t CodeSpace::primitive_number(const Primitive& primitive) {
  const auto [entry, is_new] =
      primitive_numbers_.try_emplace(&primitive, static_cast<std::uint16_t>(primitives_.size()));
  if (is_new) primitives_.push_back(&primitive);
  return entry->second;
}

void CodeSpace::write(CodeAddress address, std::span<const Instruction> words) {
  if (change_watcher_) change_watcher_(address, words.size(), Change::written);
  memory::write_runs(pager_, static_cast<std::uint64_t>(address), std::as_bytes(words));
}

CodeSpace::Object CodeSpace::take_room(std::uint64_t bytes) {
  const std::uint64_t count = round_up_to(code_granule_size, bytes) / code_granule_size;
  const std::optional<std::uint64_t> first = granules_.take(count);
  if (!first) symbols_.fail_full("the code space is full: it holds 2 GiB");
  return {static_cast<std::uint32_t>(*first), static_cast<std::uint32_t>(*first + count)};
}

void CodeSpace::describe(Object& object, std::span<const Procedure> procedures,
                         std::span<const Origin> origins, std::vector<Stretch> stretches) {
  object.procedures = tables_.add(procedures);
  for (const Procedure& procedure : procedures) {
    pager_.counters().allocations +=
        (static_cast<std::uint32_t>(procedure.end) - static_cast<std::uint32_t>(procedure.start)) /
        sizeof(Instruction);
  }

  object.origins = tables_.make<PackedOrigin>(origins.size() - 1);
  const auto placed = [&](OriginId id) {
    if (id == OriginId::none) return id;
    return static_cast<OriginId>(object.origins[static_cast<std::size_t>(id) - 1].offset);
  };
  for (std::size_t index = 0; index < object.origins.size; ++index) {
    const Origin& origin = origins[index + 1];
    tables_.set(object.origins[index],
                {origin.position, placed(origin.caller), packed_name(origin.procedure),
                 packed_name(origin.variable),
                 origin.primitive == nullptr ? 0 : primitive_number(*origin.primitive) + 1U});
  }

  for (Stretch& stretch : stretches) stretch.origin = placed(stretch.origin);
  object.stretches = tables_.add<Stretch>(stretches);
}

void CodeSpace::add(const Object& object) {
  if (const StoredRow<Object> row = row_at(object.first)) return tables_.set(row, object);
  while (objects_.size() < object.last) objects_.push_back({});
  const StoredRow<Object> row = tables_.add<Object>({&object, 1}).first;
  for (std::uint64_t granule = object.first; granule < object.last; ++granule) {
    objects_.set(granule, row);
  }
}

void CodeSpace::free(const Object& object) {
  if (const StoredRow<Object> row = row_at(object.first)) {
    if (free_watcher_) free_watcher_(object);
    if (change_watcher_) {
      change_watcher_(object.start(), (object.last - object.first) * code_granule_size / cell_size,
                      Change::freed);
    }
    tables_.free(StoredTable<Object>{row, 1});
    for (std::uint64_t granule = object.first; granule < object.last; ++granule) {
      objects_.set(granule, {});
    }
  }
  tables_.free(object.procedures);
  tables_.free(object.stretches);
  tables_.free(object.origins);
  // The first object gets here only if loading it failed. The stub in its first granule must stay.
  if (object.start() == underflow_stub) return;
  granules_.give_back(object.first, object.last - object.first);
  if (poisons_) {
    memory::fill_cells(pager_, static_cast<std::uint64_t>(object.start()),
                       (object.last - object.first) * code_granule_size / cell_size, poison);
  }
  drop_emptied_pages(object);
}

void CodeSpace::drop_emptied_pages(const Object& object) {
  const std::uint64_t page_granules = pager_.page_size() / code_granule_size;
  Extents::Units range{object.first / page_granules * page_granules,
                       round_up_to(page_granules, object.last)};
  if (!granules_.is_free({range.first, object.first})) range.first += page_granules;
  if (!granules_.is_free({object.last, range.last})) range.last -= page_granules;
  if (range.first < range.last) {
    pager_.drop(range.first * code_granule_size, range.last * code_granule_size);
  }
}

}  // namespace mtvm::vm
