#pragma once

// Run-ahead. While a fault waits for a heap page, a scout runs the program on in a Preview, which
// asks for the pages that it comes to. Many reads then share one round trip.
//
// This class decides at each demand read whether such a pass is worth making, and how far it may
// go. It keeps two accounts, into which a page pays when the program really comes to it: one of
// pages, which limits wrong guesses, and one of time, which limits the scout's own work.

#include <array>
#include <cstdint>
#include <memory>

#include "memory/options.h"
#include "memory/page_id.h"

namespace mtvm::memory {

class PagedSpace;
class Preview;
class ReadAhead;

// What runs the program on: the scout, which the layer above supplies.
class Previewer {
 public:
  // Whether the program is at a place from which it can be run on.
  [[nodiscard]] virtual bool can_start() const = 0;
  // Makes one pass, and leaves everything as it found it. Throws only StoreError.
  virtual void run(Preview& preview) = 0;

 protected:
  Previewer() = default;
  Previewer(const Previewer&) = default;
  Previewer& operator=(const Previewer&) = default;
  ~Previewer() = default;
};

class RunAhead {
 public:
  RunAhead(const std::array<PagedSpace*, space_count>& spaces, AutoSwitch setting,
           std::uint64_t copy_bytes);
  RunAhead(const RunAhead&) = delete;
  RunAhead& operator=(const RunAhead&) = delete;
  ~RunAhead();

  // Null for none.
  void set_previewer(Previewer* previewer) { previewer_ = previewer; }
  // A fault needs this heap page, which is not staged. The caller goes on to fetch it.
  void before_demand_read(ReadAhead& reader, PageId page);

 private:
  void make_pass(const ReadAhead& reader, PageId demanded);

  const std::array<PagedSpace*, space_count>& spaces_;
  AutoSwitch setting_;
  std::uint64_t copy_bytes_;
  Previewer* previewer_ = nullptr;
  std::unique_ptr<Preview> preview_;  // Made for the first pass.
  std::uint64_t demand_reads_ = 0;
  std::uint64_t pages_used_ = 0;  // As the accounts know it.
  // Time is in instructions of the scout.
  double round_trip_;
  double time_credit_ = 0;
  double page_credit_ = 0;
};

}  // namespace mtvm::memory
