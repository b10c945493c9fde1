#include "memory/paged_memory.h"

#include <numeric>
#include <utility>

#include "memory/space/paged_space.h"

namespace mtvm::memory {
namespace {

policies::PolicyKind chosen_policy(const SpaceOptions& options) {
  try {
    return options.custom_policy ? *options.custom_policy : policies::find_policy(options.policy);
  } catch (const std::invalid_argument& error) {
    throw OptionError(error.what());
  }
}

}  // namespace

PagedMemory::PagedMemory(const MemoryOptions& options,
                         std::array<std::uint64_t, space_count> capacities) {
  const auto pages_in = [&](Space which) {
    const std::uint64_t page_size = std::max(options[which].page_size, min_page_size);
    return (capacities[index_of(which)] + page_size - 1) / page_size;
  };
  shared_ = std::make_unique<SharedState>(
      options, std::transform_reduce(all_spaces.begin(), all_spaces.end(), std::uint64_t{0},
                                     std::plus{}, pages_in));
  for (const Space which : all_spaces) {
    const std::size_t index = index_of(which);
    const SpaceOptions& chosen = options[which];
    const StoreOptions store{.address = chosen.store,
                             .space = which,
                             .page_size = chosen.page_size,
                             .page_count = pages_in(which),
                             .remote = options.remote};
    policies::PolicyKind policy = chosen_policy(chosen);
    spaces_[index] = std::make_unique<PagedSpace>(
        store, chosen.custom_store ? chosen.custom_store(store) : open_store(store),
        std::move(policy), *shared_);
    pagers_[index] = shared_->spaces[index] = spaces_[index].get();
  }
  if (options.heap_starts_at_home && !options.moves_frames)
    space(Space::heap).pool_.start_at_home();
  set_observed(options.observed);
}

PagedMemory::~PagedMemory() = default;

void PagedMemory::start_counting() {
  for (const auto& each : spaces_) each->start_cold();
  reset_counters();
}

void PagedMemory::reset_counters() {
  for (const auto& each : spaces_) {
    each->counters() = {};
    each->read_counters() = {};
    each->store().traffic() = {};
  }
}

void PagedMemory::set_observed(bool observed) {
  for (const auto& each : spaces_) each->observed_ = observed;
}

void PagedMemory::set_frames(Space which, std::uint64_t frames) {
  // Room is reserved first, so that nothing has changed if there is none.
  Budget changed = shared_->budget;
  changed.set_frames(which, frames);
  for (const auto& each : spaces_) each->reserve_frames(changed);
  shared_->budget = changed;
  for (const auto& each : spaces_) each->fit_budget(std::nullopt);
}

void PagedMemory::add_listener(PageListener& listener) { shared_->listeners.push_back(&listener); }

void PagedMemory::set_previewer(Previewer* previewer) {
  shared_->run_ahead.set_previewer(previewer);
}

void PagedMemory::remove_listener(PageListener& listener) {
  std::erase(shared_->listeners, &listener);
  for (const auto& space : spaces_) std::erase(space->listeners_, &listener);
}

// Each counter is one aligned word, which the evaluator's thread alone writes. They are not atomic
// because that would slow the code that counts, and a stale value does no harm here.
[[gnu::no_sanitize_thread]] PagingTotals PagedMemory::totals() const {
  using Word = const volatile std::uint64_t&;
  PagingTotals totals;
  for (const auto& space : spaces_) {
    totals.faults += static_cast<Word>(space->counters().faults);
    totals.bytes_read += static_cast<Word>(space->store().traffic().bytes_read);
    totals.bytes_written += static_cast<Word>(space->store().traffic().bytes_written);
    totals.stalled += space->backing_.time_in_store();
  }
  totals.is_collecting = static_cast<const volatile Actor&>(shared_->actor) == Actor::collector;
  return totals;
}

std::uint64_t PagedMemory::collector_buffer_bytes() const {
  return shared_->budget.collector_bytes();
}

PagedMemory::CollectorScope::CollectorScope(PagedMemory& memory)
    : actor_(memory.shared_->actor), previous_(std::exchange(actor_, Actor::collector)) {}

PagedMemory::CollectorScope::~CollectorScope() { actor_ = previous_; }

}  // namespace mtvm::memory
