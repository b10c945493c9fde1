#include "memory/space/budget.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "memory/check.h"
#include "memory/system/usable_memory.h"

namespace mtvm::memory {
namespace {

void check_frame_count(Space space, std::uint64_t frames) {
  if (frames != 0 && (frames < min_frames || frames > max_frames)) {
    throw OptionError(fmt::format("the {} space needs from {} to {} frames, not {}", name_of(space),
                                  min_frames, max_frames, frames));
  }
}

void check_page_size(Space space, std::size_t size) {
  if (!std::has_single_bit(size) || size < min_page_size || size > max_page_size) {
    throw OptionError(
        fmt::format("the {} space's page size must be a power of two from 256 to 1M, not {}",
                    name_of(space), size));
  }
}

}  // namespace

std::uint64_t budget_in_force(const MemoryOptions& options) {
  if (options.budget_is_explicit) return options.budget;
  // What the process needs beside the budget when its heap has reached the default limit.
  constexpr std::uint64_t overhead = std::uint64_t{128} << 20;
  const std::uint64_t container = container_memory();
  // The other half is for scratch, for the cache of the store's file, and for other processes.
  const std::uint64_t half_the_rest = (container - std::min(container, overhead)) / 2;
  // Any space may come to have all the frames, so each of the four reserves addresses for that.
  // Together they take a quarter of the address space.
  return std::min({options.budget, std::max(half_the_rest, container / 8),
                   address_space_limit() / (4 * space_count)});
}

// Each frame also needs an entry in the frame pool and in the policy, which matters for small
// pages.
std::uint64_t Budget::Account::frame_cost() const { return page_size + 64; }

double Budget::Account::need() const {
  return static_cast<double>(pressure) / static_cast<double>(bytes());
}

Budget::Budget(const MemoryOptions& options)
    : total_(budget_in_force(options)), total_is_explicit_(options.budget_is_explicit) {
  for (const Space space : all_spaces) {
    check_page_size(space, options[space].page_size);
    check_frame_count(space, options[space].frames);
    account(space).page_size = options[space].page_size;
    account(space).explicit_frames = options[space].frames;
  }
  size_buffers(spare_bytes(accounts_));
  divide();
}

// What is left of the budget when each space has its explicit frames, or `min_frames` if it has
// none.
std::uint64_t Budget::spare_bytes(const Accounts& accounts) const {
  std::uint64_t needed = 0;
  for (const Account& each : accounts) {
    needed += std::max(each.explicit_frames, min_frames) * each.page_size;
  }
  if (!total_is_explicit_) {
    return total_ - std::min(needed, total_ / 4 * 3);
  }
  if (needed > total_) {
    throw OptionError(fmt::format(
        "the four spaces' frames need at least {} bytes, but --memory is {}", needed, total_));
  }
  return total_ - needed;
}

void Budget::size_buffers(std::uint64_t spare) {
  constexpr std::uint64_t most_read_ahead = std::uint64_t{16} << 20;
  // The heap gets the largest staging area, since it reads ahead along many runs of pages at once,
  // and for the scout. The stack has one run, and the symbol and code spaces are seldom large.
  constexpr std::array<std::uint64_t, space_count> divisors{1, 2, 16, 16};
  const std::uint64_t heap_bytes = std::min(spare / 16, most_read_ahead);

  for (const Space space : all_spaces) {
    Account& each = account(space);
    std::uint64_t slots = heap_bytes / divisors[index_of(space)] / each.page_size;
    if (!each.automatic()) {
      slots = std::min(slots, each.explicit_frames / 4);
    }
    slots = std::min(slots, StagingSize::max_slots);
    buffer_bytes_ += (slots + slots / 2) * each.page_size;
    // Each area has a few slots however small the budget is. They are not charged to it, since the
    // promise about resident size allows a fixed amount beyond --memory.
    const auto least = std::clamp<std::uint64_t>((std::uint64_t{256} << 10) / each.page_size, 1, 8);
    each.staging = {.write_slots = std::max(slots / 2, least),
                    .read_slots = std::max(slots, least)};
  }
  // It is set aside whether or not run-ahead is on, which must change no space's frames.
  buffer_bytes_ += heap_bytes / 4;
  preview_bytes_ = std::max<std::uint64_t>(heap_bytes / 4, std::uint64_t{256} << 10);
  collector_bytes_ = std::min(spare / 32, most_read_ahead);
  buffer_bytes_ += collector_bytes_;
  collector_bytes_ = std::max(collector_bytes_, account(Space::heap).page_size);
}

// Automatic spaces keep what they have, as far as the pool allows.
void Budget::divide() {
  const std::uint64_t spare = spare_bytes(accounts_);
  pool_ = spare - std::min(spare, buffer_bytes_);
  free_ = pool_;
  neediest_.reset();
  for (Account& each : accounts_) {
    each.owed = 0;
    each.floor = each.explicit_frames;
    if (each.automatic()) {
      each.floor = min_frames + pool_ / 64 / each.frame_cost();
      free_ -= (each.floor - min_frames) * each.frame_cost();
    }
  }
  for (Account& each : accounts_) {
    const std::uint64_t wanted = each.automatic() ? std::max(each.frames, each.floor) : each.floor;
    const std::uint64_t kept = std::min(wanted - each.floor, free_ / each.frame_cost());
    each.frames = each.floor + kept;
    free_ -= kept * each.frame_cost();
  }
  check_accounts();
}

void Budget::check_accounts() const {
  if constexpr (!checked_build) return;
  std::uint64_t shared = free_;
  for (const Account& each : accounts_) {
    MTVM_VERIFY(each.frames >= std::max(each.floor, min_frames), "a space keeps its floor");
    MTVM_VERIFY(each.automatic() || each.frames == each.explicit_frames,
                "explicit frames never change");
    if (each.automatic()) shared += (each.frames - min_frames) * each.frame_cost() + each.owed;
  }
  MTVM_VERIFY(shared == pool_ && free_ <= pool_, "each byte of the pool is free, held or owed");
}

void Budget::set_frames(Space space, std::uint64_t frames) {
  check_frame_count(space, frames);
  Accounts changed = accounts_;
  changed[index_of(space)].explicit_frames = frames;
  static_cast<void>(spare_bytes(changed));
  accounts_ = changed;
  divide();
}

std::uint64_t Budget::frame_ceiling(Space space) const {
  const Account& each = account(space);
  return each.automatic() ? min_frames + pool_ / each.frame_cost() : each.explicit_frames;
}

std::optional<Space> Budget::note_shortage(Space space) {
  Account& each = account(space);
  if (!each.automatic()) return std::nullopt;
  if (free_ >= each.frame_cost() && neediest_.value_or(space) == space) {
    // Small steps, so that little is held by a space that has stopped growing.
    const std::uint64_t granted =
        std::clamp<std::uint64_t>(each.frames / 8, 1, free_ / each.frame_cost());
    each.frames += granted;
    free_ -= granted * each.frame_cost();
    check_accounts();
    return std::nullopt;
  }
  each.pressure += each.page_size;
  evicted_since_rebalance_ += each.page_size;
  return evicted_since_rebalance_ >= step() ? rebalance() : std::nullopt;
}

// Moves one step of frames. It runs once for each step's worth of evictions, so the evictions that
// it causes itself can at most double their number.
std::optional<Space> Budget::rebalance() {
  evicted_since_rebalance_ = 0;
  const auto need = [&](Space space) { return account(space).need(); };
  const Space neediest = std::ranges::max(all_spaces, {}, need);
  neediest_ = neediest;

  std::optional<Space> donor;
  for (const Space space : all_spaces) {
    // The factor keeps two busy spaces from passing frames back and forth.
    if (account(space).frames > account(space).floor && 2 * need(space) < need(neediest) &&
        (!donor || need(space) < need(*donor))) {
      donor = space;
    }
  }
  for (Account& each : accounts_) {
    each.pressure -= each.pressure / 4;
  }
  if (donor) {
    Account& giver = account(*donor);
    const std::uint64_t given =
        std::clamp<std::uint64_t>(step() / giver.frame_cost(), 1, giver.frames - giver.floor);
    giver.frames -= given;
    giver.owed += given * giver.frame_cost();
  }
  check_accounts();
  return donor;
}

void Budget::settle(Space space) {
  free_ += std::exchange(account(space).owed, 0);
  check_accounts();
}

}  // namespace mtvm::memory
