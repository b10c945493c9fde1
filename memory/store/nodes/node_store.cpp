#include "memory/store/nodes/node_store.h"

#include <algorithm>

#include "memory/store/marking.h"
#include "memory/store/nodes/mark_coordinator.h"
#include "memory/store/nodes/node_group.h"

namespace mtvm::memory::node {
namespace {

class NodeStore final : public Store, public MarkingStore {
 public:
  explicit NodeStore(const StoreOptions& options)
      : wire_(options, traffic()), nodes_(options, wire_) {}

  Ticket read(std::span<const PageRead> pages) override {
    const Ticket ticket = nodes_.next_ticket();
    wire_.time_request(ticket, pages.size(), [&] {
      in_batches(pages, [&](std::size_t lane, std::span<const PageRead> batch) {
        nodes_.holders(lane)[0]->enqueue(
            {.kind = MessageKind::read,
             .ticket = ticket,
             .argument = static_cast<std::uint64_t>(wire_.compresses()),
             .words = numbers_of(batch),
             .targets = column(batch, &PageRead::to)});
      });
      if (burst_.is_time_to_send(pages.size())) nodes_.send();
    });
    return ticket;
  }

  Ticket write(std::span<const PageWrite> pages, Epoch epoch) override {
    end_burst();
    std::vector<PageId> sorted = column(pages, &PageWrite::page);
    std::ranges::sort(sorted);
    finish_reads_of([&](PageId page) { return std::ranges::binary_search(sorted, page); });
    const Ticket ticket = nodes_.next_ticket();
    wire_.time_request(ticket, pages.size(), [&] {
      in_batches(pages, [&](std::size_t lane, std::span<const PageWrite> batch) {
        for (NodeLink* holder : nodes_.holders(lane)) {
          holder->submit({.kind = MessageKind::write,
                          .ticket = ticket,
                          .argument = epoch,
                          .words = numbers_of(batch),
                          .sources = column(batch, &PageWrite::from)});
        }
      });
    });
    return ticket;
  }

  void drop(PageRange pages, Epoch epoch) override {
    const std::uint64_t first = number(pages.first);
    finish_reads_of([&](PageId page) { return number(page) - first < pages.count; });
    nodes_.broadcast({MessageKind::drop, nodes_.next_ticket(), epoch, {first, pages.count}});
  }

  void wait(Ticket ticket) override {
    end_burst();
    wire_.time_wait(ticket, [&] { nodes_.wait(ticket); });
  }

  bool is_done(Ticket ticket) override {
    end_burst();
    if (!nodes_.is_done(ticket)) return false;
    wire_.time_wait(ticket, [] {});
    return true;
  }

  MarkingStore* marking() override { return this; }

  void hold(std::uint64_t epoch) override {
    snapshot_.assign(nodes_.lane_count(), {});
    for (std::size_t lane = 0; lane < nodes_.lane_count(); ++lane) {
      for (const NodeLink* holder : nodes_.holders(lane)) snapshot_[lane].push_back(holder->site());
    }
    nodes_.broadcast({MessageKind::hold, nodes_.next_ticket(), epoch});
  }

  void release() override { nodes_.broadcast({MessageKind::release, nodes_.next_ticket()}); }

  std::unique_ptr<Mark> mark(MarkRequest request) override {
    std::vector<SnapshotSites> root_sites;
    root_sites.reserve(request.root_ranges.size());
    for (const RootRange& range : request.root_ranges) {
      root_sites.push_back(dynamic_cast<NodeStore&>(*range.store).settled_snapshot());
    }
    return coordinate_mark(std::move(request), settled_snapshot(), std::move(root_sites),
                           nodes_.patience().answer);
  }

 private:
  void end_burst() {
    if (burst_.end()) nodes_.send();
  }

  // A mark has connections of its own, so its requests could reach a node before a `hold` or `drop`
  // that we sent earlier. So we first wait for all of those to be answered.
  SnapshotSites settled_snapshot() {
    nodes_.drain();
    return snapshot_;
  }

  // A read may have to be sent again after a failure, and must not then see a later change.
  template <class Predicate>
  void finish_reads_of(Predicate is_changing) {
    const auto conflicts = [&](const NodeRequest& request) {
      return request.kind == MessageKind::read &&
             std::ranges::any_of(request.words, [&](std::uint64_t page) {
               return is_changing(static_cast<PageId>(page));
             });
    };
    if (std::ranges::any_of(nodes_.links(), [&](const NodeLink& link) {
          return std::ranges::any_of(link.pending(), conflicts);
        })) {
      nodes_.drain();
    }
  }

  // Divides the list into as few batches as it can, each for one lane.
  template <class Transfer, class Send>
  void in_batches(std::span<const Transfer> pages, Send send) {
    const auto lane_of = [this](const Transfer& each) { return nodes_.lane_of(number(each.page)); };
    std::vector<Transfer> by_lane;
    if (!std::ranges::is_sorted(pages, {}, lane_of)) {
      by_lane.assign(pages.begin(), pages.end());
      std::ranges::stable_sort(by_lane, {}, lane_of);
      pages = by_lane;
    }
    while (!pages.empty()) {
      const std::size_t lane = lane_of(pages[0]);
      const std::size_t most = std::min(pages.size(), nodes_.pages_in_batch());
      std::size_t count = 1;
      while (count < most && lane_of(pages[count]) == lane) ++count;
      send(lane, pages.first(count));
      pages = pages.subspan(count);
    }
  }

  template <class Transfer>
  static std::vector<std::uint64_t> numbers_of(std::span<const Transfer> pages) {
    return column(pages, [](const Transfer& transfer) { return number(transfer.page); });
  }

  template <class Transfer, class Field>
  static auto column(std::span<const Transfer> pages, Field field)
      -> std::vector<std::remove_cvref_t<std::invoke_result_t<Field, const Transfer&>>> {
    decltype(column(pages, field)) values(pages.size());
    std::ranges::transform(pages, values.begin(), field);
    return values;
  }

  Wire wire_;
  NodeGroup nodes_;
  ReadBurst burst_;
  SnapshotSites snapshot_;
};

}  // namespace
}  // namespace mtvm::memory::node

namespace mtvm::memory {

std::unique_ptr<Store> open_node_store(const StoreOptions& options) {
  return std::make_unique<node::NodeStore>(options);
}

}  // namespace mtvm::memory
