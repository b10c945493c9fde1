#include "memory/node/server/snapshot_visit.h"

#include <algorithm>

#include "memory/options.h"
#include "memory/page_hash.h"

namespace mtvm::memory::node {
namespace {

using namespace std::chrono_literals;

// Marking pauses after this long to serve other clients, so they wait no longer than about this.
constexpr auto mark_slice = 40us;
constexpr std::size_t cells_between_clock_readings = 2048;
// Fewer where each pointer may cost the unpacking of a page.
constexpr std::size_t packed_cells_between_clock_readings = 256;
// A step that has found tasks for other nodes replies after this long, since those may be idle.
constexpr auto longest_task_delay = 1ms;
// Every step replies after this long, so that the client can tell a long mark from a frozen node.
constexpr auto longest_step = 20ms;

// Sends the next stretch of a bitmap that is not all zeros.
void send_words(std::span<const std::uint64_t> words, std::uint64_t start, net::ByteQueue& output) {
  constexpr std::size_t batch = batch_bytes / sizeof(std::uint64_t);
  if (start >= words.size()) {
    put_message(output, MessageKind::success, no_more);
    return;
  }
  const std::size_t last_start = std::min(words.size() - 1, start + 4 * batch);
  while (start < last_start && words[start] == 0) ++start;
  std::size_t end = std::min(words.size(), start + batch);
  while (end > start + 1 && words[end - 1] == 0) --end;
  put_message(output, MessageKind::success, start,
              std::as_bytes(words.subspan(start, end - start)));
}

}  // namespace

SnapshotVisit::SnapshotVisit(MemoryNode& node, const SessionPages& pages)
    : node_(node),
      pages_(pages),
      snapshot_(pages.snapshot()),
      bitmaps_charge_(node.quota()),
      tasks_charge_(node.quota()),
      unpacked_(pages.page_size(), node.quota(), [this] {
        if (marker_) marker_->forget_pages();
      }) {}

bool SnapshotVisit::serve(Message& request, net::ByteQueue& output) {
  const std::shared_ptr<SessionPages> copies = hold_copies();
  switch (request.kind) {
    case MessageKind::scan: scan(request.argument, request.payload, output); break;
    case MessageKind::mark_begin:
      begin_mark(request.argument, request.payload);
      put_message(output, MessageKind::success);
      break;
    case MessageKind::mark_step: begin_step(request.payload); return false;
    case MessageKind::mark_bitmap: send_words(bitmap_, request.argument, output); break;
    case MessageKind::pages_read: send_words(pages_read_, request.argument, output); break;
    case MessageKind::digest: put_message(output, MessageKind::success, digest_); break;
    case MessageKind::copy_stripe: copy_stripe(request.argument, output); break;
    case MessageKind::keep_stripe:
      put_message(output, MessageKind::success,
                  static_cast<std::uint64_t>(keep_stripe(request.argument, request.payload)));
      break;
    default: throw Refusal(RefusalCause::bad_request, "not a visitor's request");
  }
  return true;
}

const std::uint64_t* SnapshotVisit::read(std::uint64_t page) {
  const SessionPages& source = is_gathered(page) ? *gathered_->pages() : pages_;
  const StoredPage stored =
      &source == &pages_ ? pages_.find_in_snapshot(page) : source.current().find(page);
  if (!stored) return nullptr;
  if (page / 64 >= pages_read_.size()) {
    bitmaps_charge_.add((page / 64 + 1 - pages_read_.size()) * sizeof(std::uint64_t));
    pages_read_.resize(page / 64 + 1);
  }
  const std::uint64_t bit = std::uint64_t{1} << page % 64;
  const bool was_read = (pages_read_[page / 64] & bit) != 0;
  const std::byte* bytes = stored.room != nullptr ? stored.room : unpacked_.find(page);
  if (bytes == nullptr) bytes = unpacked_.add(page, source.shelves().pieces(stored), was_read);
  if (!was_read) {
    pages_read_[page / 64] |= bit;
    digest_ += digest_term(page, hash_page(bytes, pages_.page_size()));
  }
  return reinterpret_cast<const std::uint64_t*>(bytes);
}

void SnapshotVisit::scan(std::uint64_t address, Payload& payload, net::ByteQueue& output) {
  constexpr std::size_t cell = sizeof(std::uint64_t);
  share_ = payload.take_share();
  const auto end = payload.take<std::uint64_t>();
  const auto parameters = payload.take_all<std::uint64_t>();
  if (address > end || end > max_pages << page_shift() || address % cell != 0 || end % cell != 0) {
    throw Refusal(RefusalCause::bad_request, "a bad range to scan");
  }
  const std::uint64_t stop = std::min(end, address + batch_bytes);
  std::vector<MarkTask> roots;
  while (address < stop) {
    const std::uint64_t page = address >> page_shift();
    const std::uint64_t next = std::min(stop, (page + 1) << page_shift());
    if (const std::uint64_t* cells = owns(page) ? read(page) : nullptr) {
      node_.rules().find_roots(
          {cells + address % pages_.page_size() / cell, (next - address) / cell}, parameters,
          roots);
    }
    address = next;
  }
  put_message(output, MessageKind::success, stop, std::as_bytes(std::span(roots)));
}

void SnapshotVisit::begin_mark(std::uint64_t bitmap_words, Payload& payload) {
  share_ = payload.take_share();
  const auto parameters = payload.take_all<std::uint64_t>();
  if (marker_ || parameters.size() > max_mark_parameters ||
      bitmap_words > max_pages * max_page_size / 64) {
    throw Refusal(RefusalCause::bad_request, "a bad request to mark");
  }
  bitmaps_charge_.add(bitmap_words * sizeof(std::uint64_t));
  bitmap_memory_.emplace((bitmap_words + 1) * sizeof(std::uint64_t));
  bitmap_ = {reinterpret_cast<std::uint64_t*>(bitmap_memory_->data()), bitmap_words};
  marker_ = node_.rules().make_marker(*this, parameters, bitmap_);
  ++node_.marks_begun;
}

void SnapshotVisit::begin_step(Payload& payload) {
  if (!marker_) throw Refusal(RefusalCause::bad_request, "no mark has begun");
  tasks_charge_.add(payload.size());
  marker_->add(payload.take_all<MarkTask>());
  step_began_ = net::Clock::now();
}

void SnapshotVisit::copy_stripe(std::uint64_t stripe, net::ByteQueue& output) const {
  const std::uint64_t stripe_pages = std::uint64_t{1} << (Share::stripe_shift - page_shift());
  if (stripe >= max_pages / stripe_pages)
    throw Refusal(RefusalCause::bad_request, "no such stripe");
  MessageWriter reply(output, stripe_pages * sizeof(std::uint64_t) +
                                  room_for_pages(stripe_pages, pages_.page_size()));
  std::uint64_t count = 0;
  for (std::uint64_t page = stripe * stripe_pages; page < (stripe + 1) * stripe_pages; ++page) {
    if (const StoredPage stored = pages_.find_in_snapshot(page)) {
      reply.add(bytes_of(page));
      reply.add_page(pages_.shelves().pieces(stored));
      ++count;
    }
  }
  reply.finish(MessageKind::success, count);
}

bool SnapshotVisit::keep_stripe(std::uint64_t stripe, Payload& copies) {
  if (!marker_) throw Refusal(RefusalCause::bad_request, "no mark has begun");
  if (!gathered_) gathered_.emplace(node_, pages_.page_size());
  marker_->forget_pages();
  return gathered_->add(stripe, copies);
}

bool SnapshotVisit::work(net::ByteQueue& output) {
  const std::shared_ptr<SessionPages> copies = hold_copies();
  const net::Clock::time_point slice_end = net::Clock::now() + mark_slice;
  unpacked_.shrink_if_node_is_full();
  bool out_of_work = false;
  while (!out_of_work && elsewhere_.size() < batch_tasks && net::Clock::now() < slice_end) {
    out_of_work = marker_->run(
        unpacked_.is_in_use() ? packed_cells_between_clock_readings : cells_between_clock_readings,
        elsewhere_);
  }
  const auto patience = elsewhere_.empty() ? longest_step : longest_task_delay;
  if (!out_of_work && elsewhere_.size() < batch_tasks && slice_end - step_began_ < patience) {
    return false;
  }
  if (out_of_work) {
    tasks_charge_.clear();
    unpacked_.shrink();  // The next step may be long in coming, and the node may fill up meanwhile.
  }
  const std::size_t kept = elsewhere_.size() - std::min(elsewhere_.size(), 2 * batch_tasks);
  put_message(output, MessageKind::success, static_cast<std::uint64_t>(out_of_work && kept == 0),
              std::as_bytes(std::span(elsewhere_).subspan(kept)));
  elsewhere_.resize(kept);
  return true;
}

}  // namespace mtvm::memory::node
