#include "vm/evaluator/guesses.h"

#include <algorithm>
#include <utility>

namespace mtvm::vm {

bool Guesses::takes(CodeAddress branch, std::uint64_t finds) {
  Site& site = site_of(branch);
  const bool is_new_pass = std::exchange(site.pass, pass_) != pass_;
  const bool has_found = std::exchange(site.finds, static_cast<std::uint16_t>(finds)) != finds;
  site.idle_visits = is_new_pass || has_found ? 0 : site.idle_visits + 1;

  // The side of a branch that has never been seen is usually an error or a rare case, where the
  // scout would be lost. It is tried only as the last way out of a loop.
  constexpr unsigned convincing = 16;
  constexpr unsigned patience = 4;
  const auto [rare, common] = std::minmax(site.outcomes[0], site.outcomes[1]);
  const bool usual = site.outcomes[1] > site.outcomes[0];
  if (rare == 0 && common >= convincing)
    return usual != (site.idle_visits % patience == patience - 1);

  if (!std::exchange(site.has_guess, true)) site.guess = usual;
  if (site.idle_visits != 0) site.guess = !site.guess;
  if (suspect_ == nullptr || suspect_finds_ != finds) {
    suspect_ = &site;
    suspect_guess_ = site.guess;
    suspect_finds_ = finds;
  }
  return site.guess;
}

void Guesses::end_pass(std::uint64_t finds, bool was_lost) {
  if (was_lost && suspect_ != nullptr && suspect_finds_ == finds) suspect_->guess = !suspect_guess_;
  suspect_ = nullptr;
  ++pass_;
}

}  // namespace mtvm::vm
