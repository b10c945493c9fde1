#pragma once

#include <algorithm>
#include <cstring>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "memory/store/store.h"

namespace mtvm::testing {

// What a WatchedStore has been asked, and the ways in which a test can make it misbehave.
struct StoreWatch {
  using Contents = std::vector<std::byte>;
  // Every write and drop (empty contents) of each page, in order.
  std::map<std::uint64_t, std::vector<std::pair<memory::Epoch, Contents>>> history;
  std::uint64_t read_requests = 0;
  std::uint64_t pages_read = 0;
  std::uint64_t write_requests = 0;
  std::uint64_t pages_written = 0;
  // Reads that were waited for before any other wait came between: the evaluator stood still.
  std::uint64_t demand_reads = 0;

  std::optional<std::uint64_t> calls_before_failure;
  bool damages = false;
  bool returns_stale = false;

  [[nodiscard]] Contents as_of(std::uint64_t page, memory::Epoch epoch) const {
    Contents found;
    if (history.contains(page)) {
      for (const auto& [written_in, contents] : history.at(page)) {
        found = written_in <= epoch ? contents : found;
      }
    }
    return found;
  }
};

// Does each request as late as the interface allows, so that a buffer reused too early shows.
class WatchedStore final : public memory::Store {
 public:
  WatchedStore(StoreWatch& watch, std::size_t page_size) : watch_(watch), page_size_(page_size) {}

  memory::Ticket read(std::span<const memory::PageRead> pages) override {
    ++watch_.read_requests;
    watch_.pages_read += pages.size();
    const memory::Ticket ticket = defer([this, list = std::vector(pages.begin(), pages.end())] {
      for (const memory::PageRead& request : list) {
        const auto& versions = watch_.history.at(number(request.page));
        const auto& version = watch_.returns_stale ? versions.front() : versions.back();
        if (version.second.empty()) throw std::logic_error("a dropped page was read");
        std::memcpy(request.to, version.second.data(), page_size_);
        request.to[page_size_ - 1] ^= std::byte{watch_.damages};
      }
    });
    fresh_reads_.push_back(ticket);
    return ticket;
  }

  memory::Ticket write(std::span<const memory::PageWrite> pages, memory::Epoch epoch) override {
    ++watch_.write_requests;
    watch_.pages_written += pages.size();
    return defer([this, epoch, list = std::vector(pages.begin(), pages.end())] {
      for (const memory::PageWrite& request : list) {
        record(number(request.page), epoch, {request.from, request.from + page_size_});
      }
    });
  }

  void drop(memory::PageRange pages, memory::Epoch epoch) override {
    defer([this, pages, epoch] {
      for (std::uint64_t index = 0; index < pages.count; ++index) {
        record(number(pages.first) + index, epoch, {});
      }
    });
  }

  void wait(memory::Ticket ticket) override {
    fail_if_due();
    watch_.demand_reads += static_cast<std::uint64_t>(std::ranges::count(fresh_reads_, ticket));
    fresh_reads_.clear();
    for (; completed_ < ticket; ++completed_) {
      pending_.front()();
      pending_.pop_front();
    }
  }

  bool is_done(memory::Ticket ticket) override { return ticket <= completed_; }

 private:
  void fail_if_due() {
    if (watch_.calls_before_failure == 0) throw memory::StoreError("watched store", "made to fail");
    if (watch_.calls_before_failure) --*watch_.calls_before_failure;
  }

  memory::Ticket defer(std::function<void()> request) {
    fail_if_due();
    pending_.push_back(std::move(request));
    return completed_ + pending_.size();
  }

  void record(std::uint64_t page, memory::Epoch epoch, StoreWatch::Contents contents) {
    auto& versions = watch_.history[page];
    if (!versions.empty() && versions.back().first > epoch) {
      throw std::logic_error("a page's epoch decreased");
    }
    versions.emplace_back(epoch, std::move(contents));
  }

  StoreWatch& watch_;
  std::size_t page_size_;
  std::deque<std::function<void()>> pending_;
  std::vector<memory::Ticket> fresh_reads_;
  memory::Ticket completed_ = 0;
};

}  // namespace mtvm::testing
