#include "vm/gc/pacer.h"

#include <algorithm>

namespace mtvm::vm {
namespace {

struct Ratio {
  std::uint64_t numerator;
  std::uint64_t denominator = 1;

  [[nodiscard]] constexpr std::uint64_t of(std::uint64_t bytes) const {
    return bytes / denominator * numerator;
  }
};

// While more than this share of the nursery survives, a large nursery saves no copying and only
// lengthens the pause, so it is cut to the second share of its whole size.
constexpr Ratio nearly_all{15, 16};
constexpr Ratio shrunk_nursery{1, 4};

// The snapshot comes when this much is in use for each byte of live data, so that each byte that is
// marked is paid for by a byte of allocation.
constexpr Ratio snapshot_threshold{2};
// Marking is given as long as the program takes to allocate this share of what was in use. That
// brings the generation to 2 * 4/3 of the live data, which leaves a little for holes below 3.
constexpr Ratio marking_time{1, 3};
// Sweeping reads only bitmaps, so it can cover this much for each byte allocated. It then ends
// before the generation has grown by more than a few per cent.
constexpr Ratio sweep_speed{32};
// The snapshot is sent at this many bytes for each byte allocated. Even if all of it is dirty and
// every new object survives, that takes only half of the marking time.
constexpr Ratio sending_speed{2 * marking_time.denominator, marking_time.numerator};

// A heap of up to this many nurseries is small. Marking it takes about as long as a minor
// collection in which everything survives, so it is collected in one pause.
constexpr Ratio small_heap{4};
// Nothing is allocated during that pause, so the snapshot can wait longer and still keep below 3.
// It does not wait beyond the second share of a small heap, which leaves one more nursery of room.
constexpr Ratio small_snapshot_threshold{5, 2};
constexpr Ratio surely_small{3, 4};
// Up to this many small heaps, marking resident pages here is quicker than sending them to nodes.
constexpr Ratio not_worth_sending{3};

// Live data is taken to be no less than each of these shares: of the last estimate, since data that
// has just shrunk is likely to grow again; of the nursery, since a cycle has a fixed cost; and of
// what the generation spans, since the two bitmaps that a sweep reads are that large.
constexpr Ratio least_of_last_estimate{3, 4};
constexpr Ratio least_of_nursery{1, 4};
constexpr Ratio least_of_span{1, 64};

// Holes that are too small to use make the generation grow faster than the clock says. So a step
// comes early when the generation has just grown, is close to three times the peak live data, has
// enough holes to be the cause, and the phase has lasted long enough to have made some garbage.
constexpr Ratio close_to_bound{27, 10};
constexpr Ratio span_with_holes{21, 20};
constexpr Ratio shortest_phase{1, 8};

// File descriptors run out long before memory does, so each watched object that is promoted moves
// the clock on by this share of a nursery.
constexpr Ratio watched_charge{1, 128};

// Under stress, major collections must come often even in a small program. Each minor collection
// moves the clock on, every wait is cut short, and no heap counts as small.
constexpr std::uint64_t stress_charge = 32;
constexpr Ratio stress_wait{1, 8};
constexpr std::uint64_t least_work_under_stress = std::uint64_t{64} << 10;

}  // namespace

Pacer::Pacer(std::uint64_t whole_nursery, bool stress)
    : whole_nursery_(whole_nursery), stress_(stress), nursery_bytes_(whole_nursery) {
  note_cycle_end({}, 0);
}

std::uint64_t Pacer::small_heap_bytes() const {
  return stress_ ? 0 : small_heap.of(whole_nursery_);
}

bool Pacer::is_outgrowing_live_data(const OldSizes& old) const {
  return old.spanned > last_span_ && old.spanned > close_to_bound.of(peak_work_) &&
         old.spanned > span_with_holes.of(old.used) &&
         clock(old) - entered_at_ >= shortest_phase.of(work_);
}

Pacer::Step Pacer::next_step(const OldSizes& old) {
  const bool is_due = clock(old) >= due_at_ || is_outgrowing_live_data(old);
  last_span_ = old.spanned;
  if (phase_ == Phase::sweeping) return Step::sweep;
  if (!is_due) return Step::none;
  if (phase_ == Phase::marking) return Step::adopt;
  return in_use(old) <= small_heap_bytes() ? Step::whole : Step::snapshot;
}

std::uint64_t Pacer::sweep_bytes(const OldSizes& old) const {
  const std::uint64_t since_last_part = phase_ == Phase::sweeping ? clock(old) - entered_at_ : 0;
  return sweep_speed.of(std::max(whole_nursery_, since_last_part));
}

bool Pacer::is_worth_sending(const OldSizes& old) const {
  return in_use(old) > not_worth_sending.of(small_heap_bytes());
}

std::uint64_t Pacer::snapshot_bytes_to_send(std::uint64_t allocated_bytes) {
  return sending_speed.of(allocated_bytes);
}

void Pacer::enter(Phase phase, const OldSizes& old, std::uint64_t wait) {
  phase_ = phase;
  entered_at_ = clock(old);
  due_at_ = entered_at_ + (stress_ ? stress_wait.of(wait) : wait);
}

void Pacer::note_minor_collection(std::uint64_t filled, std::uint64_t promoted,
                                  std::uint64_t watched) {
  // A nursery that was collected before it was full says nothing about how long objects live.
  if (filled >= nursery_bytes_) {
    nursery_bytes_ =
        promoted > nearly_all.of(filled) ? shrunk_nursery.of(whole_nursery_) : whole_nursery_;
  }
  charged_ += watched * watched_charge.of(whole_nursery_) + (stress_ ? stress_charge : 0);
}

void Pacer::note_snapshot(const OldSizes& old, std::uint64_t root_bytes) {
  enter(Phase::marking, old, marking_time.of(in_use(old)));
  root_bytes_ = root_bytes;
}

void Pacer::note_sweep(const OldSizes& old, std::uint64_t freed_bytes) {
  enter(Phase::sweeping, old);
  // Some of that garbage might have died young in a whole nursery.
  if (freed_bytes > whole_nursery_) nursery_bytes_ = whole_nursery_;
}

void Pacer::note_cycle_end(const OldSizes& old, std::uint64_t live_bytes) {
  work_ = std::max({live_bytes + root_bytes_, least_of_last_estimate.of(work_),
                    stress_ ? least_work_under_stress : least_of_nursery.of(whole_nursery_),
                    least_of_span.of(old.spanned)});
  peak_work_ = std::max(peak_work_, work_);
  const std::uint64_t threshold =
      std::max(snapshot_threshold.of(work_),
               std::min(small_snapshot_threshold.of(work_), surely_small.of(small_heap_bytes())));
  enter(Phase::idle, old, threshold - std::min(threshold, in_use(old)));
}

}  // namespace mtvm::vm
