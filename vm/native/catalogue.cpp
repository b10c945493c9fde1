#include "vm/native/catalogue.h"

#include <algorithm>
#include <bit>

namespace mtvm::vm::native {
namespace {

using Approach = Catalogue::Approach;

// Up to this many versions of a join, one is added whenever it would know more. A loop needs two
// for its first turn to make the checks for all the others.
std::size_t specific_versions(Approach approach) { return approach == Approach::forward ? 2 : 4; }
// Past this many, the last one knows nothing, and so admits every context.
constexpr std::size_t most_versions = 7;

// Roughly how many more instructions run, for going to `version` and not to one made for `context`.
unsigned loss(const Context& version, const Context& context, Approach approach) {
  unsigned total = version.is_code_mapped == context.is_code_mapped ? 0 : 1;
  for (const Slot& known : context) {
    const Slot kept = version.get(known.index);
    if (kept.type != known.type) total += 2;
    if (kept.detail != known.detail) total += 2;
    if (approach != Approach::looping) continue;
    total += 2 * std::popcount<unsigned>(known.readable & ~kept.readable);
    total += 2 * std::popcount<unsigned>(known.writable & ~kept.writable);
    if (kept.is_stored && !known.is_stored) ++total;
    if ((kept.word == nowhere) != (known.word == nowhere)) ++total;
    if ((kept.unboxed == nowhere) != (known.unboxed == nowhere)) ++total;
  }
  return total;
}

}  // namespace

// Room that is never touched takes no memory, where growing would need twice as much for a moment.
Catalogue::Catalogue() { slots_.reserve(std::size_t{1} << 19); }

Version& Catalogue::choose_version(CodeAddress address, const Context& context, Approach approach) {
  Context wanted = context.generalized();
  Context common = wanted;
  Version* best = nullptr;
  unsigned least_loss = 0;
  std::size_t count = 0;
  for (auto [each, end] = versions_.equal_range(address); each != end; ++each, ++count) {
    const Context theirs = restore(each->second.context);
    if (!theirs.admits(wanted)) {
      common.weaken_to(theirs);
    } else if (const unsigned lost = loss(theirs, wanted, approach); !best || lost < least_loss) {
      best = &each->second;
      least_loss = lost;
    }
  }
  if (best != nullptr && (least_loss == 0 || count >= specific_versions(approach))) return *best;
  if (count >= specific_versions(approach)) wanted = common;
  if (count >= most_versions) wanted.weaken_to({});
  return versions_.emplace(address, Version{address, save(wanted)})->second;
}

ExitId Catalogue::add(SideExit exit) {
  exits_.push_back(std::move(exit));
  return static_cast<ExitId>(exits_.size() - 1);
}

// What one instruction leaves is mostly what the next one's exit needs.
SavedContext Catalogue::save(const Context& context) {
  if (!std::ranges::equal(context.slots(), slots(last_saved_))) {
    last_saved_ = {static_cast<std::uint32_t>(slots_.size()),
                   static_cast<std::uint8_t>(context.slots().size())};
    slots_.insert(slots_.end(), context.begin(), context.end());
  }
  last_saved_.is_code_mapped = context.is_code_mapped;
  return last_saved_;
}

std::size_t Catalogue::bytes() const {
  return versions_.size() * (sizeof(Version) + 32) + exits_.size() * sizeof(SideExit) +
         slots_.size() * sizeof(Slot);
}

}  // namespace mtvm::vm::native
