#include "memory/space/run_ahead.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "memory/space/preview.h"

namespace mtvm::memory {
namespace {

constexpr double scout_instructions_a_second = 250e6;
// `on` takes every store to be this far away, so that the counts of a run repeat.
constexpr double assumed_round_trip = 200e-6 * scout_instructions_a_second;
// A store that answers sooner has the page in this machine's memory, and only copies it.
constexpr double least_round_trip = 4e-6 * scout_instructions_a_second;

// A pass hides the length of its wait, so some demand reads go without one, to be timed.
constexpr std::uint64_t first_timed_reads = 4;
constexpr std::uint64_t reads_between_timings = 64;

// Each page that is used pays for itself and for this many wrong guesses.
constexpr double tolerated_waste = 0.5;
// Each demand read adds this share of its own cost to both accounts, so that the scout tries again
// now and then. It is the most that run-ahead costs a program that it cannot help.
constexpr double trial_share = 1.0 / 40;
// The account of time starts with the first of these many round trips, and holds up to the second.
constexpr double first_round_trips = 64;
constexpr double most_round_trips = 2048;

}  // namespace

RunAhead::RunAhead(const std::array<PagedSpace*, space_count>& spaces, AutoSwitch setting,
                   std::uint64_t copy_bytes)
    : spaces_(spaces),
      setting_(setting),
      copy_bytes_(copy_bytes),
      round_trip_(assumed_round_trip) {}

RunAhead::~RunAhead() = default;

void RunAhead::before_demand_read(ReadAhead& reader, PageId page) {
  if (setting_ == AutoSwitch::off || previewer_ == nullptr || !previewer_->can_start()) return;
  const auto slots = static_cast<double>(reader.slot_count());
  const auto used = static_cast<double>(reader.scouted().used - pages_used_);
  pages_used_ = reader.scouted().used;
  page_credit_ = std::min(page_credit_ + used * (1 + tolerated_waste) + trial_share, slots);
  time_credit_ =
      std::min(time_credit_ + (used + trial_share) * round_trip_, most_round_trips * round_trip_);

  ++demand_reads_;
  if (setting_ == AutoSwitch::automatic &&
      (demand_reads_ <= first_timed_reads || demand_reads_ % reads_between_timings == 0)) {
    const auto start = std::chrono::steady_clock::now();
    reader.demand(page);
    reader.await_demand();
    const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
    // One slow answer says little, since this process may have been put aside meanwhile.
    const double timed = std::min(seconds.count() * scout_instructions_a_second, 8 * round_trip_);
    round_trip_ = demand_reads_ <= first_timed_reads && timed < round_trip_
                      ? timed
                      : round_trip_ + (timed - round_trip_) / 4;
    return;
  }
  if (round_trip_ < least_round_trip || reader.slot_count() < 4) return;
  if (!preview_) {
    preview_ = std::make_unique<Preview>(spaces_, copy_bytes_);
    page_credit_ = slots / 2;
    time_credit_ = first_round_trips * round_trip_;
  }
  if (page_credit_ < 1 || time_credit_ <= 0) return;
  reader.demand(page);
  make_pass(reader, page);
}

// A pass leaves half of the slots to reading ahead. It fills only half of its own with new
// requests, so that the next pass has room for the pages that those lead to.
void RunAhead::make_pass(const ReadAhead& reader, PageId demanded) {
  const Preview::Allowance allowance{
      .asks = std::min(reader.slot_count() / 4, static_cast<std::uint64_t>(page_credit_)),
      .slots = reader.slot_count() / 2,
      .idle_work = static_cast<std::int64_t>(round_trip_)};
  {
    const Preview::Scope scope(*preview_, demanded, allowance);
    previewer_->run(*preview_);
  }
  page_credit_ -= static_cast<double>(preview_->pages_asked());
  time_credit_ -= static_cast<double>(preview_->work());
}

}  // namespace mtvm::memory
