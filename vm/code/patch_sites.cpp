#include "vm/code/patch_sites.h"

#include <array>

#include "memory/check.h"

namespace mtvm::vm {

StoredRow<PatchSite> PatchSites::replace_newest(Cell variable, StoredRow<PatchSite> newest) {
  const std::optional<Value> anchor = variables_.anchor_of(variable);
  MTVM_CHECK(anchor || !newest, "a variable that has patch sites has an anchor");
  if (!anchor) return {};
  const Value previous = heap_.field(*anchor, Variables::sites_field);
  heap_.set_field(*anchor, Variables::sites_field, Value::fixnum(newest.offset));
  return {static_cast<std::uint32_t>(previous.as_fixnum())};
}

void PatchSites::enlist(StoredTable<PatchSite> sites) {
  TableStore& tables = code_.tables();
  for (std::size_t index = 0; index < sites.size; ++index) {
    const StoredRow<PatchSite> row = sites[index];
    tables.update(row, [&](PatchSite& site) {
      site.older = replace_newest(site.variable, row);
      if (site.older) tables.update(site.older, [&](PatchSite& older) { older.newer = row; });
    });
  }
}

void PatchSites::delist(StoredTable<PatchSite> sites) {
  TableStore& tables = code_.tables();
  for (std::size_t index = 0; index < sites.size; ++index) {
    const PatchSite site = tables.get(sites[index]);
    if (site.variable == Cell{}) continue;
    if (site.older) tables.update(site.older, [&](PatchSite& older) { older.newer = site.newer; });
    if (site.newer) {
      tables.update(site.newer, [&](PatchSite& newer) { newer.older = site.older; });
    } else {
      replace_newest(site.variable, site.older);
    }
  }
}

void PatchSites::patch(Cell variable) {
  TableStore& tables = code_.tables();
  for (StoredRow<PatchSite> row = replace_newest(variable, {}); row;) {
    PatchSite site = tables.get(row);
    site.variable = Cell{};
    tables.set(row, site);
    tables.update(site.outermost, [&](PatchSite& outermost) {
      if (outermost.prevailing && outermost.prevailing.offset < row.offset) return;
      outermost.prevailing = row;
      divert(site);
    });
    // Otherwise each version of two procedures that call each other would keep the one before.
    if (site.owner_field) {
      heap_.set_field(owners_.owner_at(site.address), *site.owner_field, Value::fixnum(0));
    }
    row = site.older;
  }
}

void PatchSites::divert(const PatchSite& site) {
  for (const std::uint8_t distance : site.before) {
    if (distance == 0) break;
    const CodeAddress before = site.address + -distance;
    Instruction instruction = *code_.read(before);
    instruction.opcode = unfused(instruction.opcode);
    code_.write(before, {&instruction, 1});
  }
  // Padded to the length of what it replaces, so that the code can still be read in order.
  const Instruction padding{.opcode = Opcode::Nothing};
  std::array words{Instruction{.opcode = Opcode::FarJump}, padding, padding};
  words[0].set_wide(static_cast<std::int32_t>(site.target));
  const unsigned length = traits(unfused(code_.read(site.address)->opcode)).words;
  code_.write(site.address, std::span{words}.first(length));
}

}  // namespace mtvm::vm
