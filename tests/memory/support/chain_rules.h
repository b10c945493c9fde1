#pragma once

#include <stdexcept>

#include "memory/node/marker.h"

namespace mtvm::testing {

// The simplest heap that can be marked: each cell is zero or the address of another, and has a bit.
class ChainRules final : public memory::MarkingRules {
 public:
  [[nodiscard]] std::uint64_t layout_version() const override { return 0; }

  [[nodiscard]] std::unique_ptr<memory::Marker> make_marker(
      memory::SnapshotPages& pages, std::span<const std::uint64_t> /*parameters*/,
      std::span<std::uint64_t> bitmap) const override {
    return std::make_unique<ChainMarker>(pages, bitmap);
  }

  void find_roots(std::span<const std::uint64_t> cells,
                  std::span<const std::uint64_t> /*parameters*/,
                  std::vector<memory::MarkTask>& roots) const override {
    for (const std::uint64_t cell : cells) {
      if (cell != 0) roots.push_back({cell, 0});
    }
  }

 private:
  class ChainMarker final : public memory::Marker {
   public:
    ChainMarker(memory::SnapshotPages& pages, std::span<std::uint64_t> bitmap)
        : pages_(pages), bitmap_(bitmap) {}

    void add(std::span<const memory::MarkTask> tasks) override {
      tasks_.insert(tasks_.end(), tasks.begin(), tasks.end());
    }

    bool run(std::size_t cells, std::vector<memory::MarkTask>& elsewhere) override {
      for (; cells > 0 && !tasks_.empty(); --cells) {
        const std::uint64_t address = tasks_.back().address;
        tasks_.pop_back();
        if (pages_.owns(address >> pages_.page_shift())) {
          visit(address);
        } else {
          elsewhere.push_back({address, 0});
        }
      }
      return tasks_.empty();
    }

    void forget_pages() override {}

   private:
    void visit(std::uint64_t address) {
      const std::uint64_t cell = address / 8;
      const std::uint64_t* page = pages_.read(address >> pages_.page_shift());
      if (page == nullptr || cell / 64 >= bitmap_.size()) throw std::out_of_range("a bad address");
      const std::uint64_t next = page[cell % (std::uint64_t{1} << (pages_.page_shift() - 3))];
      if ((bitmap_[cell / 64] >> cell % 64 & 1) == 0 && next != 0) tasks_.push_back({next, 0});
      bitmap_[cell / 64] |= std::uint64_t{1} << cell % 64;
    }

    memory::SnapshotPages& pages_;
    std::span<std::uint64_t> bitmap_;
    std::vector<memory::MarkTask> tasks_;
  };
};

}  // namespace mtvm::testing
