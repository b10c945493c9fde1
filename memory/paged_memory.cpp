#include "memory/paged_memory.h"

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
                         std::array<std::uint64_t, space_count> capacities)
    : shared_(std::make_unique<SharedState>(options)) {
  for (const Space which : all_spaces) {
    const std::size_t index = index_of(which);
    const SpaceOptions& chosen = options[which];
    const StoreOptions store{
        .address = chosen.store,
        .space = which,
        .page_size = chosen.page_size,
        .page_count = (capacities[index] + chosen.page_size - 1) / chosen.page_size,
        .remote = options.remote};
    policies::PolicyKind policy = chosen_policy(chosen);
    spaces_[index] = std::make_unique<PagedSpace>(
        store, chosen.custom_store ? chosen.custom_store(store) : open_store(store),
        std::move(policy), *shared_);
    pagers_[index] = shared_->spaces[index] = spaces_[index].get();
  }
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

std::uint64_t PagedMemory::collector_buffer_bytes() const {
  return shared_->budget.collector_bytes();
}

PagedMemory::CollectorScope::CollectorScope(PagedMemory& memory)
    : actor_(memory.shared_->actor), previous_(std::exchange(actor_, Actor::collector)) {}

PagedMemory::CollectorScope::~CollectorScope() { actor_ = previous_; }

}  // namespace mtvm::memory
