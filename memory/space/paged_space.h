#pragma once

// One space's page table, frames and policy: everything but the hit path, which is in Pager.
// misses.cpp handles an access to an unmapped page, faults.cpp fills and empties frames,
// snapshots.cpp serves the collector, and paged_space.cpp has the rest.
//
// Invariants:
// - A page is mapped for reading only if it is resident and its policy need not hear of the next
//   reference to it; for writing, only if it is also `modified`.
// - Whatever can throw comes before the policy chooses a victim or after the new page is in place.
// - A space's frames change only while that space is being used. When the budget takes frames
//   away, the space is unmapped, and gives them up at its own next miss.

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "memory/backing/backing.h"
#include "memory/listener.h"
#include "memory/pager.h"
#include "memory/space/budget.h"
#include "memory/space/frame_pool.h"
#include "memory/space/moving_frame.h"
#include "memory/space/run_ahead.h"
#include "memory/store/indivisibly.h"
#include "policies/registry.h"

namespace mtvm::memory {

class PagedSpace;

// What the four spaces of a PagedMemory have in common.
struct SharedState {
  // `page_count` is that of all four.
  SharedState(const MemoryOptions& options, std::uint64_t page_count)
      : tables(2 * (page_count + space_count)),
        budget(options),
        moves_frames(options.moves_frames),
        run_ahead(spaces, options.run_ahead, budget.preview_bytes()) {}

  // It has an entry for one page more than that.
  std::uintptr_t* take_table(std::uint64_t page_count) {
    return tables.data() + std::exchange(entries_taken, entries_taken + page_count + 1);
  }

  // They lie together so that native code can reach them all from one register.
  LazyArray<std::uintptr_t> tables;
  std::uint64_t entries_taken = 0;
  Budget budget;
  bool moves_frames;
  std::array<PagedSpace*, space_count> spaces{};
  std::vector<PageListener*> listeners;
  Actor actor = Actor::program;
  RunAhead run_ahead;
};

struct ResidentPage {
  PageId page;
  bool dirty;
};

// Whatever is not const here may throw StoreError, and invalidates pointers into this space.
class PagedSpace final : public Pager, private policies::Watcher {
 public:
  PagedSpace(const StoreOptions& store_options, std::unique_ptr<Store> store,
             policies::PolicyKind policy, SharedState& shared);
  virtual ~PagedSpace() = default;

  void forget(std::uint64_t begin, std::uint64_t end) override;
  void drop(std::uint64_t begin, std::uint64_t end) override;

  [[nodiscard]] const std::string& policy_name() const { return policy_kind_.name; }
  [[nodiscard]] std::uint64_t frames() const { return policy_->capacity(); }
  [[nodiscard]] std::uint64_t resident_count() const { return pool_.size(); }
  // The entry that every mapped page has, or zero if they may differ.
  [[nodiscard]] std::uintptr_t common_entry() const { return pool_.home(); }
  // Whether only one page is mapped at a time, for the sake of the policy or a listener.
  [[nodiscard]] bool misses_at_every_change_of_page() const;
  ReadCounters& read_counters() { return backing_.read_counters(); }
  // In the policy's order, nearest to eviction first.
  [[nodiscard]] std::vector<ResidentPage> resident_pages() const;
  // The new policy is given the resident pages in the old one's order.
  void set_policy(const policies::PolicyKind& kind);

  // For the collector. None of these is a reference, and only `stall_seconds` counts them.

  // Null unless the page is resident.
  [[nodiscard]] const std::byte* peek(PageId page) const {
    const PageRecord& record = records_[number(page)];
    return record.residence == Residence::absent ? nullptr : pool_[record.frame].data;
  }
  // Whether the page was written, and not forgotten since.
  [[nodiscard]] bool has_contents(PageId page) const {
    const PageRecord& record = records_[number(page)];
    return record.backed || record.residence > Residence::clean;
  }
  // Copies pages from wherever they are; one without contents reads as zeroes. Returns how many
  // came from the store. Invalidates nothing.
  std::uint64_t read_pages(std::span<const PageRead> pages);

  // Fixes the space's present contents as a snapshot, and returns its epoch. Nothing of a later
  // epoch reaches the store before the space is next used. One snapshot at a time.
  Epoch begin_snapshot();
  // Sends up to `max_pages` more of the snapshot. Returns true once the store has all of it.
  // Invalidates nothing.
  bool flush_snapshot(std::uint64_t max_pages);
  // The hash of the page in the flushed snapshot.
  [[nodiscard]] std::uint64_t snapshot_hash(PageId page) const {
    return backing_.snapshot_hash(page);
  }
  void end_snapshot();
  Store& store() { return backing_.store(); }
  [[nodiscard]] const std::string& store_name() const { return backing_.store_name(); }
  [[nodiscard]] std::uint64_t page_count() const { return page_count_; }

 private:
  friend class MemoryLoan;
  friend class PagedMemory;
  friend class Preview;

  // Null ends the diversion, and puts back the counters as they were at its start.
  void divert(Diversion* diversion);

  template <class Policy>
  static std::uintptr_t miss_hearing_all(Pager& pager, std::uint64_t page, Access access);
  static std::uintptr_t miss_hearing_some(Pager& pager, std::uint64_t page, Access access);
  static std::uintptr_t miss_listening(Pager& pager, std::uint64_t page, Access access);
  static std::uintptr_t miss_moving(Pager& pager, std::uint64_t page, Access access);
  // For a space that has more frames than the budget now allows it.
  static std::uintptr_t miss_in_debt(Pager& pager, std::uint64_t page, Access access);
  [[nodiscard]] bool has_reference_listener() const;
  void choose_miss_handler();

  // What maps a resident page.
  [[nodiscard]] std::uintptr_t table_entry(std::uint64_t page) const {
    return reinterpret_cast<std::uintptr_t>(pool_[records_[page].frame].data) -
           (page << page_shift_);
  }
  std::uintptr_t map(std::uint64_t page, Access access);
  std::uintptr_t fault_and_map(std::uint64_t page, Access access);
  std::uintptr_t modify_and_map(std::uint64_t page);
  void unmap(std::uint64_t page) { read_table_[page] = write_table_[page] = 0; }
  void unmap_all();
  void watch(FrameId frame) override { unmap(number(pool_[frame].page)); }

  void fault(PageId page);
  void ask_for_frames();
  void evict(FrameId frame);
  void save_for_snapshot(PageId page);
  void reserve_frames(const Budget& budget);
  void fit_budget(std::optional<PageId> in_use);
  void shed(std::optional<PageId> in_use);
  [[nodiscard]] PageRange whole_pages(std::uint64_t begin, std::uint64_t end) const;
  [[nodiscard]] std::unique_ptr<policies::Policy> make_policy(const policies::PolicyKind& kind);
  void start_cold();
  void check_frames() const;

  template <class... Parameters>
  void tell(void (PageListener::*event)(Space, Parameters...), Parameters... arguments) {
    indivisibly([&] {
      for (PageListener* listener : listeners_) (listener->*event)(space_, arguments...);
    });
  }

  std::uint64_t page_count_;
  // The page of the last reference, or `page_count_`. Only the handlers that hear of every
  // reference keep it up to date.
  std::uint64_t newest_;
  LazyArray<PageRecord> records_;
  FramePool pool_;
  std::unique_ptr<policies::Policy> policy_;

  Space space_;
  SharedState& shared_;
  policies::PolicyKind policy_kind_;
  std::vector<PageListener*> listeners_;
  bool newest_was_written_ = false;
  // Frames at this position and beyond hold nothing that the snapshot still needs.
  std::uint64_t snapshot_cursor_ = 0;
  Backing backing_;
  std::optional<MovingFrame> moving_frame_;
  struct {
    bool observed = false;
    std::uint64_t last_page = 0;
    Counters counters;
  } undiverted_;
};

}  // namespace mtvm::memory
