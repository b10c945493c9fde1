#include "vm/gc/major_cycle.h"

#include <algorithm>
#include <utility>

#include "memory/paged_memory.h"
#include "vm/gc/local_mark.h"
#include "vm/machine.h"

namespace mtvm::vm {
namespace {

// One step sweeps this many bytes for each byte allocated, or for each byte of the nursery.
constexpr std::uint64_t sweep_speed = 32;
constexpr std::uint64_t whole_sweep = std::uint64_t{1} << 62;

}  // namespace

MajorCycle::MajorCycle(Machine& machine, WatchList& watched, CollectorStatistics& statistics)
    : machine_(machine),
      watched_(watched),
      statistics_(statistics),
      options_(machine.heap().state().options),
      old_(machine.heap().state().old),
      heap_pages_(machine.memory().space(memory::Space::heap)) {
  machine.heap().state().background_work = [this](std::uint64_t bytes) { send_snapshot(bytes); };
  schedule_snapshot();
}

// Marking this much takes about as long as a minor collection in which everything survives.
std::uint64_t MajorCycle::small_heap_bytes() const {
  return options_.stress ? 0 : 4 * options_.nursery_size;
}

// Holes too small to use make the generation grow faster than the clock says.
bool MajorCycle::is_outgrowing_live_data() {
  const std::uint64_t span = old_.spanned_bytes();
  const bool grew = span > std::exchange(last_span_, span);
  return grew && span > peak_work_bytes_ / 10 * 27 && span > old_.used_bytes() / 20 * 21 &&
         clock() - phase_began_at_ >= work_bytes_ / 8;
}

void MajorCycle::advance() {
  const bool is_due = is_outgrowing_live_data() || clock() >= due_at_;
  if (phase_ == Phase::idle && is_due) {
    const std::uint64_t size = old_.used_bytes() + root_bytes_;
    if (size <= small_heap_bytes()) {
      run_whole();
      return;
    }
    // Marking a modest heap that is all here is quicker than sending it.
    take_snapshot(frames_are_full() || size > 3 * small_heap_bytes());
    set_due_after(size / 3);
  } else if (phase_ == Phase::sweeping) {
    sweep(sweep_speed * std::max(options_.nursery_size, clock() - phase_began_at_));
  } else if (phase_ == Phase::marking && is_due) {
    adopt();
    sweep(sweep_speed * options_.nursery_size);
  } else {
    send_snapshot(heap_pages_.page_size());  // In case the program allocates very little.
  }
}

// The snapshot goes out while the program runs, fast enough to leave the nodes half of the time to
// the adoption even if every frame is dirty and every new object survives.
void MajorCycle::send_snapshot(std::uint64_t allocated_bytes) {
  constexpr std::uint64_t bytes_sent_per_byte = 6;
  if (remote_mark_) remote_mark_->advance(bytes_sent_per_byte * allocated_bytes);
}

bool MajorCycle::frames_are_full() const {
  return heap_pages_.resident_count() >= heap_pages_.frames();
}

void MajorCycle::enter(Phase phase) {
  phase_ = phase;
  phase_began_at_ = clock();
}

void MajorCycle::set_due_after(std::uint64_t bytes) {
  constexpr std::uint64_t haste_under_stress = 8;
  due_at_ = clock() + (options_.stress ? bytes / haste_under_stress : bytes);
}

void MajorCycle::run_whole() {
  // The program waits in any case, so nodes are worth it only if they have pages to save fetching.
  take_snapshot(frames_are_full());
  adopt();
  sweep(whole_sweep);
}

void MajorCycle::take_snapshot(bool may_be_remote) {
  if (remote_mark_) std::exchange(remote_mark_, nullptr)->cancel();
  marks_ = std::vector<std::uint64_t>{};
  enter(Phase::marking);
  old_.begin_cycle();

  const MarkedSpan span{old_.begin(), old_.end()};
  const Roots roots = find_root_pages(machine_);
  root_bytes_ = roots[0].bytes() + roots[1].bytes();
  if (may_be_remote) {
    remote_mark_ = RemoteMark::begin(heap_pages_, span, roots, statistics_.pages_fetched);
    if (remote_mark_) return;
  }
  LocalMark mark(heap_pages_, span, machine_.memory().collector_buffer_bytes());
  for (const RootPages& pages : roots) {
    statistics_.pages_fetched += pages.scan([&](auto found) { mark.add(found); });
  }
  marks_ = mark.finish();
  statistics_.pages_fetched += mark.pages_fetched();
}

void MajorCycle::adopt() {
  if (remote_mark_) {
    if (auto marks = std::exchange(remote_mark_, nullptr)->finish()) {
      marks_ = std::move(*marks);
      ++statistics_.major_on_nodes;
    } else {
      take_snapshot(false);
    }
  }
  old_.adopt(std::exchange(marks_, {}));
  ++statistics_.major;
  watched_.release_dead_old();
}

void MajorCycle::sweep(std::uint64_t bytes) {
  OldSpace::FreedHandler poison_granule;
  if (options_.stress) {
    poison_granule = [&heap = machine_.heap()](HeapAddress granule) {
      std::ranges::fill(heap.write_span<Value>(granule, granule_size / cell_size), poison);
    };
  }
  enter(Phase::sweeping);
  const std::uint64_t used = old_.used_bytes();
  const bool finished = old_.sweep(bytes, poison_granule);
  // Some of this garbage might have died young in a whole nursery.
  if (used - old_.used_bytes() > options_.nursery_size)
    machine_.heap().state().nursery_bytes = options_.nursery_size;
  if (!finished) return;
  statistics_.live_bytes = old_.marked_bytes();
  schedule_snapshot();
}

void MajorCycle::schedule_snapshot() {
  constexpr std::uint64_t least_under_stress = std::uint64_t{64} << 10;
  constexpr std::uint64_t spanned_bytes_per_work = 64;
  const std::uint64_t least = options_.stress ? least_under_stress : options_.nursery_size / 4;
  // Live data that has just shrunk is likely to grow again.
  work_bytes_ = std::max({old_.marked_bytes() + root_bytes_, work_bytes_ / 4 * 3, least,
                          old_.spanned_bytes() / spanned_bytes_per_work});
  // A small heap needs no room for what is allocated while it is marked, so it can wait longer.
  const std::uint64_t size =
      std::max(2 * work_bytes_, std::min(work_bytes_ / 2 * 5, small_heap_bytes() / 4 * 3));
  peak_work_bytes_ = std::max(peak_work_bytes_, work_bytes_);
  enter(Phase::idle);
  set_due_after(size - std::min(size, old_.used_bytes() + root_bytes_));
}

}  // namespace mtvm::vm
