#include "vm/gc/major_cycle.h"

#include <utility>

#include "memory/check.h"
#include "memory/paged_memory.h"
#include "vm/gc/local_mark.h"
#include "vm/machine.h"
#include "vm/machine_options.h"
#include "vm/spaces/heap/old_space.h"

namespace mtvm::vm {

MajorCycle::MajorCycle(Machine& machine, Pacer& pacer, WatchList& watched,
                       CollectorStatistics& statistics)
    : machine_(machine),
      pacer_(pacer),
      watched_(watched),
      statistics_(statistics),
      old_(machine.heap().old_space()),
      heap_pages_(machine.memory().space(memory::Space::heap)),
      reclaimer_(machine) {
  machine.heap().set_listener(this);
}

MajorCycle::~MajorCycle() { machine_.heap().set_listener(nullptr); }

OldSizes MajorCycle::sizes() const {
  return {old_.allocated_bytes(), old_.used_bytes(), old_.spanned_bytes()};
}

bool MajorCycle::frames_are_full() const {
  return heap_pages_.resident_count() >= heap_pages_.frames();
}

void MajorCycle::advance() {
  pacer_.note_outside_allocation(reclaimer_.take_charges());
  if (reclaimer_.is_short_of_room()) return run_whole();
  switch (pacer_.next_step(sizes())) {
    // The snapshot must go out even if the program allocates very little.
    case Pacer::Step::none: on_allocation(heap_pages_.page_size()); break;
    case Pacer::Step::snapshot:
      take_snapshot(frames_are_full() || pacer_.is_worth_sending(sizes()));
      break;
    case Pacer::Step::adopt: adopt(); [[fallthrough]];
    case Pacer::Step::sweep: sweep(pacer_.sweep_bytes(sizes())); break;
    case Pacer::Step::whole: run_whole(); break;
  }
}

void MajorCycle::run_whole() {
  // An abandoned sweep would leave parts of dead objects behind, were the new mark interrupted.
  if (is_sweeping_) sweep(old_.spanned_bytes());
  // The program waits in any case, so nodes are worth it only if they have pages to save fetching.
  take_snapshot(frames_are_full());
  adopt();
  sweep(old_.spanned_bytes());
}

void MajorCycle::on_allocation(std::uint64_t bytes) {
  if (on_nodes_) on_nodes_->advance(Pacer::snapshot_bytes_to_send(bytes));
}

void MajorCycle::take_snapshot(bool may_use_nodes) {
  MTVM_CHECK(machine_.heap().nursery().used_bytes() == 0, "a snapshot holds no young object");
  if (on_nodes_) std::exchange(on_nodes_, nullptr)->cancel();
  marks_.reset();
  old_.begin_cycle();

  const MarkedSpan span = reclaimer_.begin_cycle();
  const std::vector<memory::MarkTask> loose_roots = reclaimer_.loose_roots();
  const Roots roots = find_root_pages(machine_);
  pacer_.note_snapshot(sizes(), roots[0].bytes() + roots[1].bytes());
  if (may_use_nodes) {
    on_nodes_ = MarkOnNodes::begin(heap_pages_, span, roots, loose_roots, machine_.attention(),
                                   statistics_.pages_fetched);
    if (on_nodes_) return;
  }
  LocalMark mark(heap_pages_, span, machine_.memory().collector_buffer_bytes(),
                 machine_.attention(), statistics_.pages_fetched);
  mark.add(loose_roots);
  for (const RootPages& pages : roots) {
    statistics_.pages_fetched += pages.scan(span, [&](auto found) { mark.add(found); });
  }
  marks_ = mark.finish();
}

void MajorCycle::adopt() {
  if (!on_nodes_ && !marks_) take_snapshot(frames_are_full());
  if (on_nodes_) {
    on_nodes_->wait(machine_.attention());
    marks_ = std::exchange(on_nodes_, nullptr)->finish(statistics_.pages_fetched);
    if (marks_) {
      ++statistics_.major_on_nodes;
    } else {
      take_snapshot(false);
    }
  }
  std::vector<std::uint64_t> marks = std::exchange(marks_, std::nullopt).value();
  reclaimer_.free_code_and_symbols(marks);
  old_.adopt(std::move(marks));
  reclaimer_.free_variables();
  ++statistics_.major;
  watched_.release_dead_old();
}

void MajorCycle::sweep(std::uint64_t bytes) {
  OldSpace::FreedHandler poison_granule;
  if (machine_.options().collector.stress) {
    poison_granule = [this](HeapAddress granule) {
      memory::fill_cells(heap_pages_, static_cast<std::uint64_t>(granule), granule_size / cell_size,
                         poison);
    };
  }
  const std::uint64_t used = old_.used_bytes();
  is_sweeping_ = !old_.sweep(bytes, poison_granule);
  pacer_.note_sweep(sizes(), used - old_.used_bytes());
  machine_.heap().resize_nursery(pacer_.nursery_bytes());
  if (is_sweeping_) return;
  statistics_.live_bytes = old_.marked_bytes();
  pacer_.note_cycle_end(sizes(), old_.marked_bytes());
}

}  // namespace mtvm::vm
