#pragma once

// Places where loaded code turns into a jump when what it assumed of a variable stops being true.
// The sites that are not patched yet form one list for each variable, which runs through the tables
// of many objects. Everything here may fault on the heap and on the code and symbol spaces.

#include <optional>

#include "vm/code/layout.h"
#include "vm/code/owners.h"
#include "vm/code/variables.h"

namespace mtvm::vm {

// Sites at one address nest. The outermost comes first in its table, and its jump prevails.
struct PatchSite {
  CodeAddress address;
  CodeAddress target;
  Cell variable;  // Zero once the site is patched.
  // The field of its object's owner that is needed only until then, if any.
  std::optional<std::uint32_t> owner_field;
  StoredRow<PatchSite> outermost;
  StoredRow<PatchSite> prevailing{};  // In the outermost: the site whose jump is here, if any.
  StoredRow<PatchSite> older{};
  StoredRow<PatchSite> newer{};
  decltype(CodeLayout::PlannedSite::before) before;
};

class PatchSites {
 public:
  PatchSites(Machine& machine, Owners& owners, Variables& variables)
      : heap_(machine.heap()), code_(machine.code()), owners_(owners), variables_(variables) {}

  // These put an object's sites on their variables' lists, and take them off again. The
  // variables must have anchors, which hold the heads of the lists.
  void enlist(StoredTable<PatchSite> sites);
  void delist(StoredTable<PatchSite> sites);
  // Makes each of the variable's sites jump to its target from now on.
  void patch(Cell variable);

 private:
  // Returns the site that was the newest.
  StoredRow<PatchSite> replace_newest(Cell variable, StoredRow<PatchSite> newest);
  void divert(const PatchSite& site);

  Heap& heap_;
  CodeSpace& code_;
  Owners& owners_;
  Variables& variables_;
};

}  // namespace mtvm::vm
