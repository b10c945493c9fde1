#include "memory/trace/replay/replay.h"

#include <deque>
#include <thread>
#include <utility>

#include "memory/trace/replay/batches.h"
#include "memory/trace/replay/future.h"
#include "memory/trace/replay/lru_curve.h"
#include "memory/trace/replay/simulation.h"

namespace mtvm::memory::trace {

namespace {

// More simulations at once would only push one another's tables out of the processor's caches.
constexpr std::size_t most_simulations_a_pass = 64;
// The memory that a page takes however many simulations there are: its entry in PageNumbering, and
// in LRU's curve or OPT's table of last uses. It is the peak, while one of those tables is growing.
constexpr std::uint64_t shared_bytes_a_page = 72;

// The cells of a grid, as CountTable numbers them, and how each is answered.
class Cells {
 public:
  enum class Method : std::uint8_t { simulation, lru_curve, opt };

  explicit Cells(const Grid& grid) : grid_(&grid) {
    // Stack distances cost about as much as this many simulations of LRU.
    constexpr std::size_t curve_cost = 4;
    if (grid.frames.size() >= curve_cost) curved_ = &policies::find_policy("lru");
  }

  [[nodiscard]] std::size_t size() const { return steps_ * grid_->policies.size(); }
  [[nodiscard]] std::size_t steps() const { return steps_; }
  [[nodiscard]] const policies::PolicyKind* policy(std::size_t cell) const {
    return grid_->policies[cell % grid_->policies.size()];
  }
  [[nodiscard]] std::uint64_t frames(std::size_t cell) const {
    return grid_->frames[cell / grid_->policies.size()];
  }

  [[nodiscard]] std::deque<std::size_t> answered_by(Method method) const {
    std::deque<std::size_t> cells;
    for (std::size_t cell = 0; cell < size(); ++cell) {
      const Method own = policy(cell) == nullptr   ? Method::opt
                         : policy(cell) == curved_ ? Method::lru_curve
                                                   : Method::simulation;
      if (own == method) cells.push_back(cell);
    }
    return cells;
  }

  // How many of the first of these simulations may run together on so many pages.
  [[nodiscard]] std::size_t fitting(const std::deque<std::size_t>& cells, std::uint64_t pages,
                                    std::uint64_t memory) const {
    std::uint64_t bytes = pages * shared_bytes_a_page;
    std::size_t count = 0;
    for (; count < std::min(cells.size(), most_simulations_a_pass); ++count) {
      bytes += most_bytes_to_simulate(pages, frames(cells[count]));
      if (count > 0 && bytes > memory) break;
    }
    return count;
  }

  void leave_out_steps_beyond(std::uint64_t footprint) {
    const auto first_roomy = std::ranges::lower_bound(grid_->frames, footprint);
    steps_ = std::min<std::size_t>(steps_, first_roomy - grid_->frames.begin() + 1);
  }

 private:
  const Grid* grid_;
  std::size_t steps_ = grid_->frames.size();
  const policies::PolicyKind* curved_ = nullptr;
};

class Replayer {
 public:
  Replayer(const std::function<std::unique_ptr<Reader>()>& open, bool can_reopen, const Grid& grid,
           const ReplayOptions& options)
      : open_(&open),
        options_(&options),
        memory_(can_reopen ? options.memory : ~std::uint64_t{0}),
        cells_(grid),
        waiting_(cells_.answered_by(Cells::Method::simulation)),
        result_{
            .stream = {}, .totals = {}, .account = {}, .counts = CountTable(grid.policies.size())} {
  }

  Replay run() {
    first_pass();
    while (!waiting_.empty()) pass({});
    return std::move(result_);
  }

 private:
  // The first pass finds the footprint, computes LRU's curve and OPT, and runs as many of the
  // simulations as fit.
  void first_pass() {
    LruCurve curve;
    Future future(options_->memory / 2);
    std::vector<BatchConsumer*> consumers;
    if (!cells_.answered_by(Cells::Method::lru_curve).empty()) consumers.push_back(&curve);
    opt_runs_left_ = cells_.answered_by(Cells::Method::opt).size();
    if (opt_runs_left_ > 0) consumers.push_back(&future);
    if (options_->observer != nullptr) consumers.push_back(options_->observer);
    pass(std::move(consumers), &future);

    curve.finish();
    for (const std::size_t cell : cells_.answered_by(Cells::Method::lru_curve)) {
      result_.counts.set(cell, curve.counts(cells_.frames(cell)));
    }
    const std::deque<std::size_t> opt = cells_.answered_by(Cells::Method::opt);
    opt_runs_left_ = opt.size();
    const std::thread::id caller = std::this_thread::get_id();
    run_in_parallel(opt.size(), options_->threads, [&](std::size_t task) {
      result_.counts.set(opt[task], future.counts(cells_.frames(opt[task])));
      if (std::this_thread::get_id() == caller) report(static_cast<double>(task + 1));
    });
    walks_done_ += std::exchange(opt_runs_left_, 0);
  }

  // Reads the trace once, for as many of the waiting simulations as fit in memory. The footprint is
  // not known until the first pass ends, so simulations that turn out not to fit are dropped on the
  // way, and wait for a later pass.
  void pass(std::vector<BatchConsumer*> consumers, const Future* future = nullptr) {
    std::vector<std::unique_ptr<Simulation>> simulations(cells_.fitting(waiting_, pages_, memory_));
    for (std::size_t index = 0; index < simulations.size(); ++index) {
      simulations[index] =
          simulate(*cells_.policy(waiting_[index]), cells_.frames(waiting_[index]));
      consumers.push_back(simulations[index].get());
    }
    const std::unique_ptr<Reader> reader = (*open_)();
    result_.totals = feed(*reader, consumers, options_->threads, [&](const EventBatch& batch) {
      pages_ = std::max<std::uint64_t>(pages_, batch.number_limit);
      const std::uint64_t memory = memory_ - (future != nullptr ? future->bytes_in_memory() : 0);
      for (const std::size_t kept = cells_.fitting(waiting_, pages_, memory);
           simulations.size() > kept; simulations.pop_back()) {
        consumers.pop_back();
      }
      report(batch.progress * static_cast<double>(simulations.size()), batch.progress);
    });
    result_.stream = reader->stream();
    result_.account = reader->account();

    cells_.leave_out_steps_beyond(result_.totals.footprint);
    result_.counts.resize(cells_.steps());
    for (const std::unique_ptr<Simulation>& simulation : simulations) {
      if (waiting_.front() < cells_.size())
        result_.counts.set(waiting_.front(), simulation->counts());
      waiting_.pop_front();
    }
    while (!waiting_.empty() && waiting_.back() >= cells_.size()) waiting_.pop_back();
    walks_done_ += simulations.size();
    has_read_ = true;
  }

  // Progress counts one for each policy's walk through the stream, and one for the first reading.
  void report(double more_walks, double share_read = 1) const {
    if (options_->progress) {
      options_->progress(
          (static_cast<double>(walks_done_) + more_walks + (has_read_ ? 1 : share_read)) /
          static_cast<double>(walks_done_ + waiting_.size() + opt_runs_left_ + 1));
    }
  }

  const std::function<std::unique_ptr<Reader>()>* open_;
  const ReplayOptions* options_;
  std::uint64_t memory_;
  Cells cells_;
  std::deque<std::size_t> waiting_;  // To be simulated; those of the current pass come first.
  std::uint64_t pages_ = 0;          // As many as have been seen.
  std::size_t walks_done_ = 0;
  std::size_t opt_runs_left_ = 0;
  bool has_read_ = false;
  Replay result_;
};

}  // namespace

// The footprint is not known yet. This assumes one whose shared tables take half of the memory,
// since with a larger one, more passes would save little.
bool may_need_several_passes(const Grid& grid, std::uint64_t memory) {
  const Cells cells(grid);
  const std::deque<std::size_t> simulated = cells.answered_by(Cells::Method::simulation);
  return cells.fitting(simulated, memory / 2 / shared_bytes_a_page, memory) < simulated.size();
}

Replay replay(const std::function<std::unique_ptr<Reader>()>& open, bool can_reopen,
              const Grid& grid, const ReplayOptions& options) {
  return Replayer(open, can_reopen, grid, options).run();
}

}  // namespace mtvm::memory::trace
