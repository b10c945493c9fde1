#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace mtvm::policies {

// For each reference of a string, where its page is next referenced. It takes four bytes a
// reference, which is why OPT alone needs memory that grows with a trace's length.
class NextUses {
 public:
  using Position = std::uint32_t;
  static constexpr Position never = 0;  // No next use can be the first reference.

  NextUses() = default;
  NextUses(const NextUses&) = delete;
  NextUses& operator=(const NextUses&) = delete;
  ~NextUses() = default;

  // Pages are numbered densely from zero, and all are below `footprint`. Throws std::length_error
  // past 2^32 - 1 references.
  void append(std::span<const std::uint32_t> pages, std::size_t footprint);

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] Position after(std::size_t position) const {
    return (*blocks_[position / block_size])[position % block_size];
  }

 private:
  // Blocks never move, so growing copies nothing.
  static constexpr std::size_t block_size = std::size_t{1} << 20U;
  using Block = std::array<Position, block_size>;
  struct Release {
    void operator()(Block* block) const;
  };

  void add_block();

  std::vector<std::unique_ptr<Block, Release>> blocks_;
  std::vector<Position*> last_use_;
  std::size_t size_ = 0;
  Position unused_ = never;  // Stands in for the last use of a new page.
};

// Belady's OPT (1966): the resident page whose next use is farthest away leaves. A resident page is
// known only by the position of that use, as one bit in a bitmap; two levels of summary bits above
// it find the highest quickly.
class Opt {
 public:
  static constexpr const char* name = "opt";
  static constexpr const char* summary =
      "Belady's optimum: the page needed farthest in the future leaves (replay and sweep only)";

  struct Step {
    bool fault = false;
    bool eviction = false;
    NextUses::Position victim_next_use = NextUses::never;
  };

  Opt(const NextUses& future, std::size_t capacity);

  // Takes the string's next reference.
  Step step();

  // Takes all the rest, and returns how many of them fault.
  std::uint64_t run();

 private:
  Step advance();
  NextUses::Position take_farthest();

  const NextUses* future_;
  std::size_t position_ = 0;
  std::size_t free_frames_;
  std::size_t never_used_again_ = 0;
  std::vector<std::uint64_t> awaited_;
  std::vector<std::uint64_t> words_in_use_;
  std::vector<std::uint64_t> groups_in_use_;
  std::size_t highest_group_word_ = 0;
};

}  // namespace mtvm::policies
