#include "memory/store/nodes/mark_coordinator.h"

#include <algorithm>
#include <array>
#include <deque>
#include <future>
#include <map>
#include <unordered_map>

#include "memory/net/background_task.h"

namespace mtvm::memory::node {
namespace {

// Past this many tasks in transit, markers that would add more have to wait.
constexpr std::size_t most_tasks_in_transit = 8 * batch_tasks;
// A site that has failed this often is left out of further attempts. A silence counts as half of
// these, and is declared after half of the timeout, so that a new connection gets the other half.
constexpr int most_site_failures = 4;
// A *round* is a step that an idle node has to be sent, so it costs the mark a round trip. A stripe
// is gathered once it has caused this many, which take about as long as copying it does. Data that
// lies in order enters a stripe only a few times.
constexpr std::uint32_t rounds_before_gathering = 16;
// If the gatherer has no room, and a stripe goes on to cause this many, the evaluator will do
// better by fetching the pages.
constexpr std::uint32_t rounds_before_giving_up = 1024;

struct MarkPlan {
  MarkRequest request;
  SnapshotSites heap_sites;
  std::vector<SnapshotSites> root_sites;
  net::Duration patience;
  std::map<const Site*, int> failures{};
};

// Thrown when no working node holds the snapshot of some lane, or scattered data fits on no node.
class MarkImpossible : public std::exception {};

// One try at a mark, on the sites that have not failed too often.
class MarkAttempt {
 public:
  MarkAttempt(MarkPlan& plan, net::EventLoop& loop) : plan_(plan), loop_(loop) {}

  // Nothing if a site failed; that is noted in the plan.
  std::optional<MarkResult> run() {
    try {
      return mark();
    } catch (const net::Silence&) {
      if ((plan_.failures[suspect_] += most_site_failures / 2) >= most_site_failures) {
        *suspect_->last_silence = net::Clock::now() - plan_.patience;
      }
    } catch (const net::NetworkError&) {
      ++plan_.failures[suspect_];
    }
    return std::nullopt;
  }

 private:
  // A connection to one site, with the lanes that it is to mark or scan.
  struct Visit {
    Site* site;
    Share share;
    std::unique_ptr<Client> client{};
    std::vector<MarkTask> inbox{};
    bool has_work = false;
    std::optional<net::Deadline> answer_due{};  // Set while a step awaits its answer.
  };
  struct Visits {
    std::deque<Visit> all;
    std::vector<Visit*> by_lane;
  };
  struct Stripe {
    std::uint32_t rounds = 0;
    bool is_gathered = false;
  };

  MarkResult mark() {
    const MarkRequest& request = plan_.request;
    heap_ = visit(plan_.heap_sites);
    for (Visit& marker : heap_.all) {
      call(marker, MessageKind::mark_begin, request.bitmap_words, request.parameters);
    }
    for (const MarkTask& root : request.roots) route(root, nullptr);
    for (std::size_t index = 0; index < request.root_ranges.size(); ++index) {
      result_.root_ranges.push_back(scan(request.root_ranges[index], plan_.root_sites[index]));
    }
    relay_until_done();
    result_.bitmap.resize(request.bitmap_words);
    for (Visit& marker : heap_.all) {
      merge_bitmap(marker, MessageKind::mark_bitmap, request.bitmap_words, result_.bitmap);
      merge_pages_read(marker, &marker == gatherer_ ? result_.heap_at_gatherer : result_.heap);
    }
    return std::move(result_);
  }

  // Gives each lane to its first holder that has not failed too often, and connects to them.
  Visits visit(const SnapshotSites& sites) {
    Visits visits;
    for (std::size_t lane = 0; lane < sites.size(); ++lane) {
      const auto holder = std::ranges::find_if(sites[lane], [this](const auto& site) {
        return !site->lost && plan_.failures[site.get()] < most_site_failures;
      });
      if (holder == sites[lane].end()) throw MarkImpossible();
      const auto known = std::ranges::find(visits.all, holder->get(), &Visit::site);
      Visit& chosen = known != visits.all.end()
                          ? *known
                          : visits.all.emplace_back(Visit{holder->get(), {sites.size()}});
      chosen.share.add(lane);
      visits.by_lane.push_back(&chosen);
    }
    for (Visit& chosen : visits.all) {
      chosen.client = chosen.site->connect(loop_, Role::visit, turn_to(chosen));
    }
    return visits;
  }

  // Blames the next failure on this site, and returns the deadline for its answer.
  net::Deadline turn_to(const Visit& visit) {
    suspect_ = visit.site;
    return net::Deadline::after(plan_.patience / 2);
  }

  // A request whose payload is the visit's share and some words.
  Message call(Visit& visit, MessageKind kind, std::uint64_t argument,
               std::span<const std::uint64_t> words) {
    put_gathered_message(visit.client->stream().output(), kind, argument,
                         std::array<Bytes, 2>{bytes_of(visit.share), std::as_bytes(words)});
    return visit.client->await_reply(turn_to(visit));
  }

  PagesRead scan(const RootRange& range, const SnapshotSites& sites) {
    PagesRead pages;
    Visits scanners = visit(sites);
    std::vector<std::uint64_t> words{range.end};
    std::ranges::copy(plan_.request.parameters, std::back_inserter(words));
    for (Visit& scanner : scanners.all) {
      for (std::uint64_t address = range.begin; address < range.end;) {
        Message reply = call(scanner, MessageKind::scan, address, words);
        address = std::max(reply.argument, address + 1);
        route_all(reply.payload, nullptr);
        if (in_transit_ >= most_tasks_in_transit) relay_until_done();
      }
      merge_pages_read(scanner, pages);
    }
    return pages;
  }

  [[nodiscard]] Visit& holder_of(std::uint64_t address) const {
    return *heap_.by_lane[Share::lane_of(address, heap_.by_lane.size())];
  }
  [[nodiscard]] bool is_gathered(std::uint64_t address) const {
    const auto stripe = stripes_.find(Share::stripe_of(address));
    return stripe != stripes_.end() && stripe->second.is_gathered;
  }

  // A marker ignores a pointer that it has once passed on. So a task that the gatherer made before
  // it had the stripe must go to the stripe's holder, which goes on marking whatever it is sent.
  void route(const MarkTask& task, const Visit* sender) {
    const bool is_for_gatherer =
        gatherer_ != nullptr && sender != gatherer_ && is_gathered(task.address);
    (is_for_gatherer ? *gatherer_ : holder_of(task.address)).inbox.push_back(task);
    ++in_transit_;
  }
  void route_all(Payload& tasks, const Visit* sender) {
    while (!tasks.empty()) route(tasks.take<MarkTask>(), sender);
  }

  // A round is blamed on one of its tasks, so a stripe's count tends to its share of them.
  void count_round(const Visit& marker, std::uint64_t address) {
    ++result_.rounds;
    if (&marker == gatherer_) return;
    Stripe& stripe = stripes_[Share::stripe_of(address)];
    if (stripe.is_gathered) return;
    if (++stripe.rounds == rounds_before_giving_up) throw MarkImpossible();
    if (stripe.rounds == rounds_before_gathering) to_gather_.push_back(address);
  }

  // Call it while no step awaits its answer. The first stripe that is due chooses the gatherer.
  void gather() {
    for (const std::uint64_t address : std::exchange(to_gather_, {})) {
      Visit& holder = holder_of(address);
      if (gatherer_ == nullptr) gatherer_ = &holder;
      if (gatherer_ == &holder || gatherer_is_full_) continue;
      const std::uint64_t stripe = Share::stripe_of(address);
      Message copy = holder.client->call(MessageKind::copy_stripe, stripe, {}, turn_to(holder));
      result_.pages_gathered += copy.argument;
      const Message kept = gatherer_->client->call(MessageKind::keep_stripe, stripe,
                                                   copy.payload.take_bytes(copy.payload.size()),
                                                   turn_to(*gatherer_));
      gatherer_is_full_ = kept.argument == 0;
      stripes_[stripe].is_gathered = !gatherer_is_full_;
    }
  }

  // Ends when no marker has work, no task is in transit and no step awaits its answer.
  void relay_until_done() {
    for (;;) {
      std::optional<net::Deadline> wake;
      bool answered = false;
      for (Visit& marker : heap_.all) {
        if (to_gather_.empty()) begin_step(marker);
        if (!marker.answer_due) continue;
        if (finish_step(marker)) {
          answered = true;
        } else {
          marker.client->stream().watch();
          wake = wake && wake->time < marker.answer_due->time ? wake : marker.answer_due;
        }
      }
      if (answered) continue;
      if (wake) {
        loop_.wait(*wake);
      } else if (!to_gather_.empty()) {
        gather();
      } else {
        return;
      }
    }
  }

  void begin_step(Visit& marker) {
    const bool is_wanted = in_transit_ < most_tasks_in_transit
                               ? marker.has_work || !marker.inbox.empty()
                               : marker.inbox.size() >= in_transit_ / heap_.all.size();
    if (marker.answer_due || !is_wanted) return;
    if (!marker.has_work && !marker.inbox.empty()) count_round(marker, marker.inbox.back().address);
    const std::size_t count = std::min(marker.inbox.size(), 4 * batch_tasks);
    put_message(marker.client->stream().output(), MessageKind::mark_step, 0,
                std::as_bytes(std::span(marker.inbox).last(count)));
    marker.inbox.resize(marker.inbox.size() - count);
    in_transit_ -= count;
    marker.answer_due = turn_to(marker);
  }

  bool finish_step(Visit& marker) {
    suspect_ = marker.site;
    std::optional<Message> reply = marker.client->poll_reply();
    if (!reply) {
      if (marker.answer_due->passed()) throw net::Silence();
      return false;
    }
    marker.answer_due.reset();
    marker.has_work = reply->argument == 0;
    route_all(reply->payload, &marker);
    return true;
  }

  void merge_bitmap(Visit& visit, MessageKind kind, std::uint64_t most_words,
                    std::vector<std::uint64_t>& words) {
    for (std::uint64_t next = 0;;) {
      Message reply = visit.client->call(kind, next, {}, turn_to(visit));
      if (reply.argument == no_more) return;
      const std::uint64_t count = reply.payload.size() / sizeof(std::uint64_t);
      if (reply.argument < next || count == 0 || count > most_words ||
          reply.argument > most_words - count) {
        throw net::NetworkError("a bitmap is out of range");
      }
      words.resize(std::max(words.size(), reply.argument + count));
      for (next = reply.argument; !reply.payload.empty(); ++next) {
        const auto word = reply.payload.take<std::uint64_t>();
        words[next] |= word;
      }
    }
  }

  void merge_pages_read(Visit& visit, PagesRead& pages) {
    merge_bitmap(visit, MessageKind::pages_read, max_pages / 64, pages.pages);
    pages.digest += visit.client->call(MessageKind::digest, 0, {}, turn_to(visit)).argument;
  }

  MarkPlan& plan_;
  net::EventLoop& loop_;
  Site* suspect_ = nullptr;
  Visits heap_;
  std::size_t in_transit_ = 0;
  std::unordered_map<std::uint64_t, Stripe> stripes_;  // Those that have caused a round.
  std::vector<std::uint64_t> to_gather_;               // An address in each stripe that is due.
  Visit* gatherer_ = nullptr;
  bool gatherer_is_full_ = false;
  MarkResult result_;
};

class MarkCoordinator final : public Mark {
 public:
  explicit MarkCoordinator(MarkPlan plan)
      : plan_(std::move(plan)), task_([this](net::EventLoop& loop) { run(loop); }) {}

  [[nodiscard]] bool ends_within(std::chrono::milliseconds time) const override {
    return end_.wait_for(time) == std::future_status::ready;
  }
  std::optional<MarkResult> wait() override {
    task_.join();
    return std::move(result_);
  }

 private:
  void run(net::EventLoop& loop) {
    try {
      while (!result_) result_ = MarkAttempt(plan_, loop).run();
    } catch (const std::exception&) {
      // Stopped, impossible or out of memory: there is no result.
    }
    ended_.set_value();
  }

  MarkPlan plan_;
  std::optional<MarkResult> result_;
  std::promise<void> ended_;
  std::future<void> end_ = ended_.get_future();
  net::BackgroundTask task_;
};

}  // namespace

std::unique_ptr<Mark> coordinate_mark(MarkRequest request, SnapshotSites heap_sites,
                                      std::vector<SnapshotSites> root_sites,
                                      net::Duration patience) {
  return std::make_unique<MarkCoordinator>(
      MarkPlan{std::move(request), std::move(heap_sites), std::move(root_sites), patience});
}

}  // namespace mtvm::memory::node
