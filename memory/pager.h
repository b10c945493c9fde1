#pragma once

#include <cstddef>
#include <cstdint>

namespace mtvm::memory {

inline constexpr std::size_t cell_size = 8;

enum class Access : std::uint8_t { read, write };

// Whether an access is counted in `accesses` and `references`. The evaluator is compiled twice, for
// `off` and `on`; all other code uses `ask`, which tests `Pager::observed` at run time.
enum class Observation : std::uint8_t { off, on, ask };

struct Counters {
  std::uint64_t accesses = 0;
  std::uint64_t allocations = 0;
  std::uint64_t references = 0;
  std::uint64_t faults = 0;
  std::uint64_t evictions = 0;
  std::uint64_t reads = 0;
  std::uint64_t writes = 0;
  double stall_seconds = 0;
};

// Takes a pager's accesses during a preview (memory/space/preview.h), when the program is being run
// on ahead of itself and must have no effect.
class Diversion {
 public:
  virtual std::byte* translate(std::uint64_t address, std::size_t cells, Access access) = 0;

 protected:
  ~Diversion() = default;
};

// What `translate` throws during a preview, for a heap page that has not come from the store.
struct NotAtHand {};
// Whatever cannot be done without an effect throws this during a preview, by `end_preview`.
struct PreviewEnds {};
[[noreturn]] void end_preview();

// One paged address space. Addresses are byte offsets into it.
//
// Nothing is pinned: a pointer into a frame is good up to the end of its page, and only until this
// pager is next used. Other pagers never invalidate it. A page that was never written, or was
// forgotten, has unspecified contents.
//
// This class has only what a running program needs. PagedSpace (memory/space/paged_space.h) derives
// from it, and handles misses, frames and the store.
class Pager {
 public:
  Pager(const Pager&) = delete;
  Pager& operator=(const Pager&) = delete;

  // Indexed by page. An entry is the frame's address minus the page's address, so that adding an
  // address to it gives a pointer; it is zero when the access must go through `miss`. The tables
  // never move.
  using Table = const std::uintptr_t*;

  template <Access access>
  [[nodiscard]] Table table() const {
    return access == Access::read ? read_table_ : write_table_;
  }
  [[nodiscard]] unsigned page_shift() const { return page_shift_; }
  [[nodiscard]] std::size_t page_size() const { return std::size_t{1} << page_shift_; }
  [[nodiscard]] std::size_t bytes_left_in_page(std::uint64_t address) const {
    return page_size() - (address & (page_size() - 1));
  }

  // May fault. `cells` is how many cells of this page the caller will read or write.
  template <Access access, Observation observation = Observation::ask>
  [[gnu::always_inline]] std::byte* translate(std::uint64_t address, std::size_t cells = 1) {
    if (observation == Observation::ask && observed_) [[unlikely]] {
      return translate_observed(address, cells, access);
    }
    const std::uint64_t page = address >> page_shift_;
    if (observation == Observation::on) count<observation>(page, cells);
    std::uintptr_t entry = table<access>()[page];
    if (entry == 0) [[unlikely]] {
      entry = miss(page, access);
    }
    return reinterpret_cast<std::byte*>(entry + address);
  }

  template <Observation observation>
  [[gnu::always_inline]] void count(std::uint64_t page, std::size_t cells) {
    if (observation == Observation::on ||
        (observation == Observation::ask && __builtin_expect(observed_, 0))) {
      counters_.accesses += cells;
      counters_.references += static_cast<std::uint64_t>(page != last_page_);
      last_page_ = page;
    }
  }

  // Tells the policy, faults if need be, and returns the page's table entry. Throws StoreError.
  std::uintptr_t miss(std::uint64_t page, Access access) { return miss_(*this, page, access); }

  // Declares dead the contents of the whole pages in [begin, end). Each stays resident for the
  // policy, but is neither written out nor fetched, and its next write goes through `miss`.
  virtual void forget(std::uint64_t begin, std::uint64_t end) = 0;
  // Like `forget`, for pages that will not be used again soon: also frees their room in the store.
  virtual void drop(std::uint64_t begin, std::uint64_t end) = 0;

  // It is also true during a preview, so that one test finds both.
  [[nodiscard]] bool observed() const { return observed_; }
  [[nodiscard]] bool is_previewed() const { return diversion_ != nullptr; }
  Counters& counters() { return counters_; }

 protected:
  using MissHandler = std::uintptr_t (*)(Pager&, std::uint64_t page, Access);

  Pager() = default;
  ~Pager() = default;

  MissHandler miss_ = nullptr;  // Chosen to suit the policy.
  std::uintptr_t* read_table_ = nullptr;
  std::uintptr_t* write_table_ = nullptr;
  unsigned page_shift_ = 0;
  bool observed_ = false;
  std::uint64_t last_page_ = ~std::uint64_t{0};
  Counters counters_;
  Diversion* diversion_ = nullptr;

 private:
  std::byte* translate_observed(std::uint64_t address, std::size_t cells, Access access);
};

}  // namespace mtvm::memory
