#include "policies/opt.h"

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <limits>
#include <new>
#include <stdexcept>

namespace mtvm::policies {
namespace {

constexpr std::uint64_t bit_of(std::size_t index) { return std::uint64_t{1} << (index % 64); }

// The index of the highest set bit of `words[word]`, which must have one.
std::size_t highest_bit(const std::vector<std::uint64_t>& words, std::size_t word) {
  return word * 64 + 63 - std::countl_zero(words[word]);
}

// Clears a bit if told to, and says whether its word is now empty.
bool clear_bit_if(bool wanted, std::vector<std::uint64_t>& words, std::size_t index) {
  return (words[index / 64] &= ~(static_cast<std::uint64_t>(wanted) << (index % 64))) == 0;
}

}  // namespace

void NextUses::Release::operator()(Block* block) const { std::free(block); }

void NextUses::add_block() {
  // Huge pages, where the kernel gives them: taking small ones cost a third of the whole replay
  // in scripts/bench-replay.
  constexpr std::size_t huge_page = std::size_t{2} << 20U;
  std::unique_ptr<Block, Release> block(
      static_cast<Block*>(std::aligned_alloc(huge_page, sizeof(Block))));
  if (!block) {
    throw std::bad_alloc();
  }
  if (!blocks_.empty()) {
    madvise(block.get(), sizeof(Block), MADV_HUGEPAGE);
  }
  blocks_.push_back(std::move(block));
}

void NextUses::append(std::span<const std::uint32_t> pages, std::size_t footprint) {
  if (size_ + pages.size() > std::numeric_limits<Position>::max()) {
    throw std::length_error("opt takes at most 4294967295 references");
  }
  last_use_.resize(footprint, &unused_);
  while (!pages.empty()) {
    if (size_ == blocks_.size() * block_size) {
      add_block();
    }
    const std::size_t count = std::min(pages.size(), block_size - size_ % block_size);
    Position* entry = &(*blocks_.back())[size_ % block_size];
    auto position = static_cast<Position>(size_);
    for (const std::uint32_t page : pages.first(count)) {
      *last_use_[page] = position++;
      *entry = never;
      last_use_[page] = entry++;
    }
    size_ += count;
    pages = pages.subspan(count);
  }
}

Opt::Opt(const NextUses& future, std::size_t capacity)
    : future_(&future),
      free_frames_(capacity),
      awaited_(future.size() / 64 + 1),
      words_in_use_(awaited_.size() / 64 + 1),
      groups_in_use_(words_in_use_.size() / 64 + 1) {}

// Bits behind the current position are stale and never cleared: a page that is still awaited
// always lies above them.
[[gnu::always_inline]] inline NextUses::Position Opt::take_farthest() {
  while (groups_in_use_[highest_group_word_] == 0) {
    --highest_group_word_;
  }
  const std::size_t group = highest_bit(groups_in_use_, highest_group_word_);
  const std::size_t word = highest_bit(words_in_use_, group);
  const std::size_t position = highest_bit(awaited_, word);
  const bool word_empty = clear_bit_if(true, awaited_, position);
  clear_bit_if(clear_bit_if(word_empty, words_in_use_, word), groups_in_use_, group);
  return static_cast<NextUses::Position>(position);
}

[[gnu::always_inline]] inline Opt::Step Opt::advance() {
  Step step{.fault = (awaited_[position_ / 64] & bit_of(position_)) == 0};
  if (step.fault) {
    step.eviction = free_frames_ == 0;
    if (!step.eviction) {
      --free_frames_;
    } else if (never_used_again_ > 0) {
      --never_used_again_;
    } else {
      step.victim_next_use = take_farthest();
    }
  }
  const std::size_t next = future_->after(position_++);
  if (next == NextUses::never) {
    ++never_used_again_;
  } else {
    awaited_[next / 64] |= bit_of(next);
    words_in_use_[next / 64 / 64] |= bit_of(next / 64);
    groups_in_use_[next / 64 / 64 / 64] |= bit_of(next / 64 / 64);
    highest_group_word_ = std::max(highest_group_word_, next / 64 / 64 / 64);
  }
  return step;
}

Opt::Step Opt::step() { return advance(); }

std::uint64_t Opt::run() {
  std::uint64_t faults = 0;
  for (std::size_t left = future_->size() - position_; left > 0; --left) {
    faults += advance().fault ? 1 : 0;
  }
  return faults;
}

}  // namespace mtvm::policies
