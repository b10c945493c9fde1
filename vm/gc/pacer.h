#pragma once

// Decides how large the nursery is, and when each step of a major collection is due. It is told
// byte counts and answers from them alone. It sees no clock, frame or store, which is why a program
// makes the same references wherever its pages live.
//
// Its time is the allocation clock: all the bytes that have ever been allocated in the old
// generation. With L bytes found alive, the next snapshot comes when 2 L are in use. Its marks are
// adopted after a third of that more, so the generation stays under 3 L. pacer.cpp explains each
// ratio.

#include <cstdint>

namespace mtvm::vm {

// The old generation, in bytes.
struct OldSizes {
  std::uint64_t allocated = 0;  // All that was ever allocated.
  std::uint64_t used = 0;       // What is allocated and not yet swept.
  std::uint64_t spanned = 0;    // That, and the holes in it.
};

class Pacer {
 public:
  enum class Step : std::uint8_t {
    none,
    snapshot,  // Take the snapshot, and start marking.
    adopt,     // Adopt the marks, and sweep the first part.
    sweep,     // Sweep the next part.
    whole,     // The heap is small, so do all of those in this one pause.
  };

  Pacer(std::uint64_t whole_nursery, bool stress);

  // How much the nursery should hold before the next minor collection.
  [[nodiscard]] std::uint64_t nursery_bytes() const { return nursery_bytes_; }
  // Ask once after each minor collection.
  Step next_step(const OldSizes& old);
  // How much of the old generation the next part of the sweep should cover.
  [[nodiscard]] std::uint64_t sweep_bytes(const OldSizes& old) const;
  // Whether nodes should mark the heap even though none of it has been evicted.
  [[nodiscard]] bool is_worth_sending(const OldSizes& old) const;
  // How much of a snapshot to send to the nodes while the program allocates this much.
  static std::uint64_t snapshot_bytes_to_send(std::uint64_t allocated_bytes);

  // What has happened. A caller may take a snapshot at any time, which starts the cycle afresh.
  // `watched` counts the promoted objects that own something outside the machine, such as a file.
  void note_minor_collection(std::uint64_t filled, std::uint64_t promoted, std::uint64_t watched);
  // Moves the clock on for what takes no room in the heap but is freed only by a cycle, as symbols
  // and code are.
  void note_outside_allocation(std::uint64_t bytes) { charged_ += bytes; }
  void note_snapshot(const OldSizes& old, std::uint64_t root_bytes);
  void note_sweep(const OldSizes& old, std::uint64_t freed_bytes);
  void note_cycle_end(const OldSizes& old, std::uint64_t live_bytes);

 private:
  enum class Phase : std::uint8_t { idle, marking, sweeping };

  [[nodiscard]] std::uint64_t clock(const OldSizes& old) const { return old.allocated + charged_; }
  // What a mark might have to read, if nothing has died.
  [[nodiscard]] std::uint64_t in_use(const OldSizes& old) const { return old.used + root_bytes_; }
  [[nodiscard]] std::uint64_t small_heap_bytes() const;
  [[nodiscard]] bool is_outgrowing_live_data(const OldSizes& old) const;
  void enter(Phase phase, const OldSizes& old, std::uint64_t wait = 0);

  std::uint64_t whole_nursery_;
  bool stress_;
  std::uint64_t nursery_bytes_;

  Phase phase_ = Phase::idle;
  std::uint64_t charged_ = 0;     // The part of the clock that is not heap allocation.
  std::uint64_t entered_at_ = 0;  // When the phase began, or the last part was swept.
  std::uint64_t due_at_ = 0;      // When the snapshot or the adoption is due.
  std::uint64_t last_span_ = 0;   // What the old generation spanned at the last `next_step`.
  std::uint64_t root_bytes_ = 0;  // The stack and the globals, at the last snapshot.
  // The L above: what a cycle is expected to cost, as bytes of live data.
  std::uint64_t work_ = 0;
  std::uint64_t peak_work_ = 0;
};

}  // namespace mtvm::vm
