#include <catch2/catch.hpp>
#include <numeric>
#include <random>

#include "policies/offline/opt.h"
#include "policies/offline/stack_distances.h"
#include "policies/registry.h"
#include "tests/policies/models.h"

namespace mtvm::policies {
namespace {

using models::Page;
using models::Victim;
using String = std::vector<Page>;

// Drives a policy as the pager does, telling it only of the hits that it asks for.
// NOLINTNEXTLINE(cppcoreguidelines-virtual-class-destructor): the class is final.
class Driver final : Watcher {
 public:
  Driver(std::string_view name, std::size_t frames) : policy_(find_policy(name).make(frames)) {
    policy_->set_watcher(this);
  }

  Victim reference(Page page) {
    if (const auto found = frame_of_.find(page); found != frame_of_.end()) {
      if (policy_->hearing() == Hearing::all || watched_.erase(found->second) != 0) {
        policy_->hit(found->second);
      }
      return {};
    }
    ++faults_;
    const auto id = static_cast<PageId>(page);
    Victim victim;
    if (frame_of_.size() == policy_->capacity()) {
      victim = release(policy_->evict(id));
    } else if (free_.empty()) {
      free_.push_back(static_cast<FrameId>(frame_of_.size()));
    }
    const FrameId frame = free_.back();
    free_.pop_back();
    policy_->admit(id, frame);
    frame_of_[page] = frame;
    page_in_[frame] = page;
    return victim;
  }

  void resize(std::size_t frames) {
    policy_->resize(frames);
    while (frame_of_.size() > frames) release(policy_->shed());
  }

  [[nodiscard]] bool lists_exactly_its_frames() const {
    std::vector<FrameId> listed = policy_->resident();
    std::ranges::sort(listed);
    return std::ranges::equal(listed, page_in_, {}, {}, [](auto entry) { return entry.first; });
  }

  [[nodiscard]] std::uint64_t faults() const { return faults_; }

 private:
  void watch(FrameId frame) override { watched_.insert(frame); }

  Page release(FrameId frame) {
    const Page page = page_in_.at(frame);
    page_in_.erase(frame);
    frame_of_.erase(page);
    watched_.erase(frame);
    free_.push_back(frame);
    return page;
  }

  std::unique_ptr<Policy> policy_;
  std::map<Page, FrameId> frame_of_;
  std::map<FrameId, Page> page_in_;
  std::set<FrameId> watched_;
  std::vector<FrameId> free_;
  std::uint64_t faults_ = 0;
};

std::uint64_t faults_of(std::string_view name, const String& string, std::size_t frames) {
  if (name == "opt") {
    std::map<Page, std::uint32_t> numbers;
    NextUses future;
    for (const Page page : string) {
      const std::uint32_t dense = numbers.try_emplace(page, numbers.size()).first->second;
      future.append({&dense, 1}, numbers.size());
    }
    return Opt(future, frames).run();
  }
  Driver driver(name, frames);
  for (const Page page : string) driver.reference(page);
  return driver.faults();
}

// Phases of skewed, uniform and looping references, in two regions far apart.
String mixed_string(unsigned seed, std::size_t length, std::size_t pages) {
  std::mt19937 random(seed);
  String string;
  while (string.size() < length) {
    const auto phase = random() % 3;
    const std::size_t span = 1 + random() % pages;
    for (std::size_t step = 0; step < 2 * pages; ++step) {
      const std::array choices{random() % (1 + random() % span), random() % pages, step % span};
      const auto page = static_cast<Page>(choices.at(phase));
      string.push_back(page % 5 == 0 ? page + (Page{1} << 40U) : page);
    }
  }
  return string;
}

template <class Model>
void check_against(std::string_view name) {
  for (const unsigned frames : {1, 2, 3, 4, 5, 8, 13, 30, 200}) {
    const String string = mixed_string(frames, 2500, (frames < 100 ? 5 : 2) * frames + 2);
    Driver driver(name, frames);
    Model model(frames);
    const auto difference = std::ranges::find_if(
        string, [&](Page page) { return driver.reference(page) != model.reference(page); });
    INFO(name << " with " << frames << " frames differs at " << difference - string.begin());
    CHECK((difference == string.end()));
  }
}

template <class Policy>
void check_against_model() {
  if constexpr (std::is_empty_v<models::Model<Policy>>) {
    FAIL_CHECK(Policy::name << " needs a model in tests/policies/models.h");
  } else {
    check_against<models::Model<Policy>>(Policy::name);
  }
}

TEST_CASE("each policy evicts the same pages as its plain model") {
  []<class... Policies>(PolicyList<Policies...> /*list*/) {
    (check_against_model<Policies>(), ...);
  }(BuiltInPolicies{});
}

TEST_CASE("the textbook strings give the textbook counts") {
  const String textbook{7, 0, 1, 2, 0, 3, 0, 4, 2, 3, 0, 3, 2, 1, 2, 0, 1, 7, 0, 1};
  CHECK(faults_of("fifo", textbook, 3) == 15);
  CHECK(faults_of("LRU", textbook, 3) == 12);
  CHECK(faults_of("opt", textbook, 3) == 9);
  const String belady{1, 2, 3, 4, 1, 2, 5, 1, 2, 3, 4, 5};
  CHECK(faults_of("fifo", belady, 3) == 9);
  CHECK(faults_of("fifo", belady, 4) == 10);
}

TEST_CASE("nothing beats OPT, and neither it nor LRU suffers from more frames") {
  const String string = mixed_string(GENERATE(1U, 2U, 3U), 600, 16);
  for (std::size_t frames = 1; frames <= 17; ++frames) {
    const std::uint64_t best = faults_of("opt", string, frames);
    CHECK(best == models::opt_faults(string, frames));
    CHECK(faults_of("opt", string, frames + 1) <= best);
    CHECK(faults_of("lru", string, frames + 1) <= faults_of("lru", string, frames));
    for (const PolicyKind& kind : online_policies()) {
      CHECK(faults_of(kind.name, string, frames) >= best);
    }
  }
}

TEST_CASE("OPT holds across its blocks and summary levels") {
  // On a loop one page too long for the frames, one reference in `frames` faults.
  constexpr std::uint32_t frames = 300'000;
  std::vector<std::uint32_t> loop(frames + 1);
  std::iota(loop.begin(), loop.end(), 0);
  NextUses future;
  for (int round = 0; round < 5; ++round) future.append(loop, loop.size());
  CHECK(Opt(future, frames).run() == frames + 1 + 4);
}

TEST_CASE("on a walk of single steps stack-lru is LRU and OPT") {
  std::mt19937 random(GENERATE(1U, 2U));
  String walk{10'000};
  while (walk.size() < 3000) walk.push_back(walk.back() + (random() % 2 == 0 ? 1 : -1));
  for (const std::size_t frames : {2, 3, 7, 16}) {
    CHECK(faults_of("stack-lru", walk, frames) == faults_of("lru", walk, frames));
    CHECK(faults_of("stack-lru", walk, frames) == faults_of("opt", walk, frames));
  }
}

TEST_CASE("a stack distance is the page's depth in a plain LRU stack") {
  std::mt19937 random(7);
  StackDistances distances;
  std::vector<std::uint32_t> stack;
  for (int step = 0; step < 20'000; ++step) {
    const auto page = static_cast<std::uint32_t>(random() % (1 + random() % 300));
    const auto place = std::ranges::find(stack, page);
    const auto depth = static_cast<std::uint32_t>(stack.end() - place);
    const std::uint32_t expected = depth == 0 ? StackDistances::infinite : depth;
    REQUIRE(distances.depth(page) == expected);
    REQUIRE(distances.reference(page) == expected);
    std::erase(stack, page);
    stack.push_back(page);
  }
}

TEST_CASE("every policy keeps track of its frames through resizing") {
  for (const PolicyKind& kind : online_policies()) {
    INFO(kind.name);
    std::mt19937 random(3);
    Driver driver(kind.name, 8);
    for (const Page page : mixed_string(4, 6000, 60)) {
      driver.reference(page);
      if (random() % 40 == 0) {
        driver.resize(1 + random() % 40);
        REQUIRE(driver.lists_exactly_its_frames());
      }
    }
  }
}

TEST_CASE("the random policy's draws are even") {
  std::array<int, 10> counts{};
  for (std::uint64_t draw = 1; draw <= 10'000; ++draw) {
    ++counts.at(Random::draw(draw, counts.size()));
  }
  CHECK(std::ranges::min(counts) > 880);
  CHECK(std::ranges::max(counts) < 1120);
}

TEST_CASE("a name that cannot run live is refused with the choices") {
  CHECK_THROWS_WITH(find_policy("lur"), Catch::Contains("'lur'") && Catch::Contains("s3-fifo"));
  CHECK_THROWS_WITH(find_policy("opt"), Catch::Contains("replay"));
}

}  // namespace
}  // namespace mtvm::policies
