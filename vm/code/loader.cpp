#include "vm/code/loader.h"

#include <algorithm>
#include <utility>

#include "memory/check.h"
#include "memory/store/indivisibly.h"
#include "vm/code/validator.h"
#include "vm/spaces/stack.h"

namespace mtvm::vm {
namespace {

// The constant or record type that an instruction has built into it, or else a fixnum.
Value operand_of(const Operation& operation) {
  // The data of an Entry is a plain number.
  if (!operation.is_instruction() || operation.is(Opcode::Entry)) return Value::fixnum(0);
  if (!operation.format().has(Feature::data_word)) {
    return operation.format().has(Feature::wide_value) ? operation.instruction.immediate()
                                                       : Value::fixnum(0);
  }
  const Value data = Value::from_bits(operation.data);
  return Header{data}.is(Kind::record) ? Header{data}.record_type() : data;
}

}  // namespace

// One call of `link`.
class Loader::Linking {
 public:
  Linking(Loader& loader, const CodeObject& object)
      : loader_(loader),
        heap_(loader.machine_.heap()),
        symbols_(loader.machine_.symbols()),
        code_(loader.code_),
        variables_(loader.variables_),
        object_(object),
        table_bytes_before_(code_.tables().allocated_bytes()) {}

  Linked run() {
    take_room();
    try {
      prepare();
    } catch (...) {
      loader_.strip(loaded_);
      code_.free(loaded_);
      throw;
    }
    memory::indivisibly([&] { commit(); });
    return {thunk_, std::move(placement_)};
  }

 private:
  void take_room() {
    if (code_.is_empty()) {
      layout_ = lay_out(object_, CodeSpace::first_object, code_);
      loaded_ =
          code_.take_room(static_cast<std::uint64_t>(layout_.start + std::ssize(layout_.words)));
      loaded_.is_lasting = true;
    } else {
      loaded_ = code_.take_room(room_for(object_, code_));
      loaded_.is_lasting = object_.is_lasting;
    }
    loaded_.snapshots_before = loader_.snapshots_;
  }

  // This half may fail. It leaves older code as it was, and at most gives variables their anchors.
  void prepare() {
    if (loaded_.first != 0) layout_ = lay_out(object_, loaded_.start(), code_);
    MTVM_VERIFY(layout_.start + std::ssize(layout_.words) <= loaded_.end(),
                "an object fits the room that was taken for it");
    placement_.labels = std::move(layout_.labels);
    placement_.routines = layout_.routines;
    thunk_ = closure_at(placement_.address(object_.entry));
    place_cells();
    if constexpr (checked_build) validate_code(loader_.machine_, layout_.start, layout_.words);
    code_.write(layout_.start, layout_.words);
    code_.describe(loaded_, layout_.routines, object_.origins, std::move(layout_.stretches));
    add_sites();
    make_owner();
    for (const auto [from, to] : object_.forwarded) variables_.ensure_anchor(placement_.cell(from));
    for (const CellId variable : object_.defined) {
      variables_.ensure_anchor(placement_.cell(variable));
    }
    if (!loaded_.is_lasting) {
      if (object_.is_shared) placement_.hold.emplace(symbols_, thunk_);
      loader_.owners_.make_room(loaded_);
    }
    code_.add(loaded_);
  }

  // This half changes what older code does, and needs no more room in any space.
  void commit() {
    for (const auto [from, to] : object_.forwarded) {
      variables_.forward(placement_.cell(from), placement_.cell(to));
    }
    for (const CellId variable : object_.retracted) {
      loader_.sites_.patch(placement_.cell(variable));
      set_definition(variable, Value::fixnum(0));
    }
    for (const CellId variable : object_.defined) set_definition(variable, thunk_);
    loader_.sites_.enlist(loaded_.sites);
    if (loaded_.is_lasting) return;
    loader_.owners_.set(loaded_, owner_);
    symbols_.charge((loaded_.last - loaded_.first) * code_granule_size +
                    code_.tables().allocated_bytes() - table_bytes_before_);
  }

  void set_definition(CellId variable, Value closure) {
    if (const std::optional<Value> anchor = variables_.anchor_of(placement_.cell(variable))) {
      heap_.set_field(*anchor, Variables::definition_field, closure);
    }
  }

  Value closure_at(CodeAddress code) { return heap_.allocate(Header::closure(code, 0)); }

  void place_cells() {
    if (!loaded_.is_lasting) {
      const std::vector<Cell> none(std::ranges::count_if(object_.cells, [](const CellUse& use) {
        return use.kind == CellUse::Kind::literal || use.kind == CellUse::Kind::closure;
      }));
      loaded_.cells = code_.tables().add<Cell>(none);
    }
    placement_.variable_holds.resize(object_.cells.size());
    placement_.cells.reserve(object_.cells.size());
    owned_.reserve(2 * object_.cells.size());
    for (const CellUse& use : object_.cells) placement_.cells.push_back(place_cell(use));
    for (const std::size_t index : layout_.cell_words) {
      Instruction& word = layout_.words[index];
      word.set_wide(static_cast<std::int32_t>(placement_.cell(CellId{word.address()})));
    }
  }

  Cell place_cell(const CellUse& use) {
    switch (use.kind) {
      case CellUse::Kind::literal: return add_constant(use.value);
      case CellUse::Kind::closure: return add_constant(closure_at(placement_.address(use.code)));
      case CellUse::Kind::new_variable: return add_variable(use.keeper);
      case CellUse::Kind::older_variable: return own_variable(use.older);
      case CellUse::Kind::older_closure: break;  // A need or a premise keeps its object.
    }
    return use.older;
  }

  Cell add_constant(Value value) {
    if (loaded_.is_lasting) return symbols_.add_cell(value);
    const Cell cell = loader_.constants_.add(value);
    code_.tables().set(loaded_.cells[constant_count_++], cell);
    owned_.push_back(value);
    return cell;
  }

  Cell add_variable(std::optional<Cell> keeper) {
    if (loaded_.is_lasting) return symbols_.add_cell(Value::unbound());
    const Cell cell = own_variable(variables_.add(Value::unbound()));
    if (keeper) {
      symbols_.store(*keeper, heap_.cons(owned_.back(), symbols_.load(*keeper)));
    } else {
      placement_.variable_holds[placement_.cells.size()] =
          std::make_shared<const RootCell>(symbols_, owned_.back());
    }
    return cell;
  }

  Cell own_variable(Cell variable) {
    if (const auto anchor = variables_.anchor_of(variable)) owned_.push_back(*anchor);
    return variable;
  }

  [[nodiscard]] bool can_be_freed(CodeAddress older) const {
    return older != CodeAddress{} && !code_.object_at(older).value().is_lasting;
  }

  void add_sites() {
    std::vector<std::optional<std::uint32_t>> fields;
    for (const Premise& premise : object_.premises) {
      variables_.ensure_anchor(placement_.cell(premise.variable));
      fields.emplace_back();
      if (!can_be_freed(premise.needs)) continue;
      // A lasting object is not in the table of owners, so what it needs now it keeps for good.
      if (!loaded_.is_lasting) fields.back() = static_cast<std::uint32_t>(owned_.size());
      owned_.push_back(closure_at(premise.needs));
    }
    loaded_.sites = code_.tables().make<PatchSite>(layout_.sites.size());
    std::size_t outermost = 0;
    for (std::size_t index = 0; index < layout_.sites.size(); ++index) {
      const CodeLayout::PlannedSite& site = layout_.sites[index];
      if (site.address != layout_.sites[outermost].address) outermost = index;
      code_.tables().set(loaded_.sites[index],
                         {.address = site.address,
                          .target = placement_.address(site.target),
                          .variable = placement_.cell(object_.premises[site.premise].variable),
                          .owner_field = fields[site.premise],
                          .outermost = loaded_.sites[outermost],
                          .before = site.before});
    }
  }

  [[nodiscard]] std::vector<Value> symbols_in_use() const {
    std::vector<Value> symbols;
    symbols.reserve(object_.mentions.size() + object_.origins.size());
    // Neighbours mostly have the same names, and a large program has millions of them.
    const auto add = [&](Value value) {
      const bool repeats = !symbols.empty() && symbols.back() == value;
      if (!repeats && (value.is_symbol() || value.is_record_type())) symbols.push_back(value);
    };
    std::ranges::for_each(object_.mentions, add);
    for (const Routine& routine : object_.routines) {
      add(routine.name);
      for (const Operation& operation : routine.operations) add(operand_of(operation));
    }
    for (const Origin& origin : object_.origins) {
      add(origin.procedure);
      add(origin.variable);
    }
    return symbols;
  }

  void make_owner() {
    std::vector<CodeAddress> needs = object_.needs;
    std::ranges::sort(needs);
    needs.erase(std::unique(needs.begin(), needs.end()), needs.end());
    for (const CodeAddress older : needs) {
      if (can_be_freed(older)) owned_.push_back(closure_at(older));
    }
    std::vector<Value> symbols = symbols_in_use();
    if (loaded_.is_lasting) {
      for (const Value symbol : symbols) symbols_.pin(symbol);
    } else {
      std::ranges::sort(symbols, {}, &Value::bits);
      std::unique_copy(symbols.begin(), symbols.end(), std::back_inserter(owned_));
    }
    if (owned_.empty()) return;
    owner_ = heap_.make_object(Kind::vector, owned_);
    if (loaded_.is_lasting) symbols_.add_cell(owner_);
  }

  Loader& loader_;
  Heap& heap_;
  SymbolSpace& symbols_;
  CodeSpace& code_;
  Variables& variables_;
  const CodeObject& object_;
  std::uint64_t table_bytes_before_;
  CodeSpace::Object loaded_{};
  CodeLayout layout_{};
  Placement placement_;
  Value thunk_{};
  std::size_t constant_count_ = 0;
  std::vector<Value> owned_;  // The fields of the owner.
  Value owner_ = Value::fixnum(0);
};

Loader::Loader(Machine& machine)
    : SymbolHolder(machine.symbols()),
      machine_(machine),
      code_(machine.code()),
      owners_(machine),
      variables_(machine.state<Variables>()),
      sites_(machine, owners_, variables_),
      constants_(machine.symbols()) {
  machine.state<Registration>().code = this;
}

Loader::Linked Loader::link(const CodeObject& object) { return Linking{*this, object}.run(); }

std::pair<Cell, Value> Loader::add_keeper() {
  const Cell cell = variables_.add(Value::null());
  return {cell, variables_.anchor_of(cell).value()};
}

std::vector<SymbolAddress> Loader::cell_pages() const {
  std::vector<SymbolAddress> pages;
  for (const CellPool* pool : {&constants_, &variables_.pool(), &owners_.pool()}) {
    std::ranges::copy(pool->pages(), std::back_inserter(pages));
  }
  return pages;
}

LoadedCode::Entries Loader::owner_entries() {
  if (owners_.entry_count() == 0) return {};
  return {owners_.entry_address(0), owners_.entry_count()};
}

void Loader::prepare_snapshot() {
  ++snapshots_;
  variables_.copy_values_to_anchors();
}

std::set<std::uint32_t> Loader::abandoned_objects() const {
  const std::span<const CodeAddress> returns = machine_.stack().abandoned();
  std::set<std::uint32_t> objects;
  for (const CodeAddress address : std::set(returns.begin(), returns.end())) {
    const std::optional<CodeSpace::Object> object = code_.object_at(address + -1);
    if (object && !object->is_lasting) objects.insert(object->first);
  }
  return objects;
}

void Loader::list_symbols(const std::function<void(Value)>& keep) const {
  for (const std::uint32_t first : abandoned_objects()) {
    const CodeSpace::Object object =
        code_.object_at(static_cast<CodeAddress>(first * code_granule_size)).value();
    for (const CodeSpace::Procedure& each : code_.tables().get(object.procedures)) keep(each.name);
    code_.for_each_origin(object, [&](const Origin& origin) {
      keep(origin.procedure);
      keep(origin.variable);
    });
  }
}

void Loader::strip(CodeSpace::Object& object) {
  TableStore& tables = code_.tables();
  for (const Cell cell : tables.get(object.cells)) {
    if (cell != Cell{}) constants_.free(cell);
  }
  tables.free(std::exchange(object.cells, {}));
  tables.free(std::exchange(object.sites, {}));
}

// A backtrace may yet show the calls of an abandoned stack, but nothing can return to them. So
// their objects keep only their positions and names, and not the data that may have filled the
// heap.
void Loader::free_objects(const std::function<bool(std::uint64_t, std::uint64_t)>& is_reached) {
  const std::set<std::uint32_t> abandoned = abandoned_objects();
  code_.for_each_object([&](CodeSpace::Object object) {
    if (object.is_lasting || object.snapshots_before == snapshots_ ||
        is_reached(object.first, object.last)) {
      return;
    }
    sites_.delist(object.sites);
    owners_.set(object, Value::fixnum(0));
    strip(object);
    abandoned.contains(object.first) ? code_.add(object) : code_.free(object);
  });
}

void Loader::free_variables(const std::function<bool(Value anchor)>& survives) {
  variables_.free_unless(survives);
}

}  // namespace mtvm::vm
