#include "memory/trace/replay/replay.h"

#include <algorithm>
#include <thread>

#include "memory/trace/replay/lru_curve.h"
#include "memory/trace/replay/parallel.h"
#include "memory/trace/replay/simulation.h"
#include "policies/offline/opt.h"

namespace mtvm::memory::trace {

namespace {

constexpr std::size_t simulations_a_pass = 64;

// Collects what OPT needs. OPT minimises faults alone, and equally good choices differ in their
// writes, so it reports no traffic.
class Future final : public BatchConsumer {
 public:
  void consume(const Batch& batch) override { uses_.append(batch.references, batch.number_limit); }
  [[nodiscard]] Counts counts(std::uint64_t frames) const {
    return {policies::Opt(uses_, frames).run()};
  }

 private:
  policies::NextUses uses_;
};

// The indices of the combinations, by how they are answered.
struct ReplayPlan {
  explicit ReplayPlan(std::span<const Combination> combinations) {
    const policies::PolicyKind* const lru_kind = &policies::find_policy("lru");
    // Stack distances cost about as much as this many simulations of LRU.
    constexpr std::ptrdiff_t curve_cost = 4;
    const bool use_curve =
        std::ranges::count(combinations, lru_kind, &Combination::policy) >= curve_cost;
    for (std::size_t index = 0; index < combinations.size(); ++index) {
      const policies::PolicyKind* const kind = combinations[index].policy;
      if (kind == nullptr) {
        opt.push_back(index);
      } else {
        (kind == lru_kind && use_curve ? lru : online).push_back(index);
      }
    }
  }

  [[nodiscard]] std::size_t passes() const {
    return std::max<std::size_t>(1, (online.size() + simulations_a_pass - 1) / simulations_a_pass);
  }

  std::vector<std::size_t> online;
  std::vector<std::size_t> lru;
  std::vector<std::size_t> opt;
};

}  // namespace

std::size_t passes_needed(std::span<const Combination> combinations) {
  return ReplayPlan(combinations).passes();
}

Replay replay(const std::function<std::unique_ptr<Reader>()>& open,
              std::span<const Combination> combinations, const ReplayOptions& options) {
  const ReplayPlan plan(combinations);
  Replay result;
  result.counts.resize(combinations.size());
  LruCurve curve;
  Future future;

  // Progress counts one unit for each walk through the stream.
  const auto units = static_cast<double>(plan.passes() + plan.online.size() + plan.opt.size());
  double units_done = 0;
  const auto report = [&](double more_units) {
    if (options.progress) {
      options.progress((units_done + more_units) / units);
    }
  };

  for (std::size_t pass = 0; pass < plan.passes(); ++pass) {
    std::span indices = std::span(plan.online).subspan(pass * simulations_a_pass);
    indices = indices.first(std::min(indices.size(), simulations_a_pass));
    std::vector<BatchConsumer*> consumers;
    if (pass == 0) {
      consumers = {plan.lru.empty() ? nullptr : &curve, plan.opt.empty() ? nullptr : &future,
                   options.observer};
      std::erase(consumers, nullptr);
    }
    std::vector<std::unique_ptr<Simulation>> simulations;
    for (const std::size_t index : indices) {
      simulations.push_back(simulate(combinations[index].policy->make(combinations[index].frames)));
      consumers.push_back(simulations.back().get());
    }
    const std::unique_ptr<Reader> reader = open();
    const auto pass_units = static_cast<double>(1 + indices.size());
    result.totals = feed(*reader, consumers, options.threads,
                         [&](double share) { report(share * pass_units); });
    units_done += pass_units;
    result.stream = reader->stream();
    result.warning = reader->warning();
    for (std::size_t index = 0; index < indices.size(); ++index) {
      result.counts[indices[index]] = simulations[index]->counts();
    }
  }

  curve.finish();
  for (const std::size_t index : plan.lru) {
    result.counts[index] = curve.counts(combinations[index].frames);
  }
  const std::thread::id caller = std::this_thread::get_id();
  run_in_parallel(plan.opt.size(), options.threads, [&](std::size_t task) {
    result.counts[plan.opt[task]] = future.counts(combinations[plan.opt[task]].frames);
    if (std::this_thread::get_id() == caller) report(static_cast<double>(task + 1));
  });
  return result;
}

}  // namespace mtvm::memory::trace
