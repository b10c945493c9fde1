#pragma once

// Each policy again, as plainly as its paper states it: linear searches over lists of pages, with
// no code shared with policies/ but the random sequence.

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "policies/policy_list.h"

namespace mtvm::models {

using Page = std::int64_t;
using Pages = std::deque<Page>;  // Oldest first.

inline bool has(const Pages& pages, Page page) { return std::ranges::count(pages, page) != 0; }
inline bool take(Pages& pages, Page page) { return std::erase(pages, page) != 0; }

inline Page take_oldest(Pages& pages) {
  const Page page = pages.front();
  pages.pop_front();
  return page;
}

// `reference` returns the page that it evicted, if any.
using Victim = std::optional<Page>;

// Every policy of policy_list.h is compared with its specialisation of this.
template <class Policy>
struct Model {};

// The policies that keep one list and differ only in whom they choose.
struct OneList {
  std::size_t frames;
  bool reorder_on_hit = false;
  Pages pages{};
  std::map<Page, int> hits{};

  template <class Choose>
  Victim reference(Page page, Choose choose) {
    if (has(pages, page)) {
      ++hits[page];
      if (reorder_on_hit) {
        take(pages, page);
        pages.push_back(page);
      }
      return {};
    }
    Victim victim;
    if (pages.size() == frames) {
      victim = choose();
      take(pages, *victim);
    }
    pages.push_back(page);
    hits[page] = 0;
    return victim;
  }
};

template <>
struct Model<policies::Fifo> {
  explicit Model(std::size_t frames) : list{frames} {}
  Victim reference(Page page) {
    return list.reference(page, [&] { return list.pages.front(); });
  }
  OneList list;
};

template <>
struct Model<policies::DllLru> : Model<policies::Fifo> {
  explicit Model(std::size_t frames) : Model<policies::Fifo>(frames) { list.reorder_on_hit = true; }
};

template <>
struct Model<policies::Mru> {
  explicit Model(std::size_t frames) : list{frames, true} {}
  Victim reference(Page page) {
    return list.reference(page, [&] { return list.pages.back(); });
  }
  OneList list;
};

template <>
struct Model<policies::Lfu> {
  explicit Model(std::size_t frames) : list{frames, true} {}
  Victim reference(Page page) {
    return list.reference(page, [&] {
      return *std::ranges::min_element(list.pages, {}, [&](Page one) { return list.hits[one]; });
    });
  }
  OneList list;
};

template <>
struct Model<policies::StackLru> {
  explicit Model(std::size_t frames) : list{frames} {}
  Victim reference(Page page) {
    return list.reference(page, [&] {
      return *std::ranges::min_element(list.pages, {}, [&](Page one) {
        return std::pair{-std::abs(one - page), one};
      });
    });
  }
  OneList list;
};

template <>
struct Model<policies::Random> {
  explicit Model(std::size_t frames) : list{frames} {}
  Victim reference(Page page) {
    return list.reference(page, [&] {
      std::swap(list.pages[policies::Random::draw(++draws, list.frames)], list.pages.back());
      return list.pages.back();
    });
  }
  OneList list;
  std::uint64_t draws = 0;
};

template <>
struct Model<policies::Sieve> {
  explicit Model(std::size_t frames) : list{frames} {}
  Victim reference(Page page) {
    return list.reference(page, [&] {
      while (list.hits[list.pages[hand]] > 0) {
        list.hits[list.pages[hand]] = 0;
        hand = (hand + 1) % list.frames;
      }
      const Page victim = list.pages[hand];
      hand = hand + 1 == list.frames ? 0 : hand;
      return victim;
    });
  }
  OneList list;
  std::size_t hand = 0;
};

template <>
struct Model<policies::Clock> {
  explicit Model(std::size_t frames) : face(frames) {}
  Victim reference(Page page) {
    Victim victim;
    if (std::ranges::count(face, Victim{page}) == 0) {
      for (; face[hand] && used.erase(*face[hand]) != 0; hand = (hand + 1) % face.size()) {
      }
      victim = std::exchange(face[hand], page);
      hand = (hand + 1) % face.size();
    }
    used.insert(page);
    return victim;
  }
  std::vector<Victim> face;
  std::set<Page> used;
  std::size_t hand = 0;
};

template <>
struct Model<policies::TwoQueue> {
  explicit Model(std::size_t count) : frames(count) {}
  Victim reference(Page page) {
    Victim victim;
    if (take(am, page)) {
      am.push_back(page);
    } else if (!has(a1in, page)) {
      Pages& home = take(a1out, page) ? am : a1in;
      victim = reclaim();
      home.push_back(page);
    }
    return victim;
  }
  Victim reclaim() {
    if (am.size() + a1in.size() < frames) return {};
    if (a1in.size() <= frames / 4) return take_oldest(am);
    a1out.push_back(take_oldest(a1in));
    if (a1out.size() > std::max<std::size_t>(1, frames / 2)) a1out.pop_front();
    return a1out.back();
  }
  std::size_t frames;
  Pages am, a1in, a1out;
};

template <>
struct Model<policies::Arc> {
  explicit Model(std::size_t frames) : c(static_cast<double>(frames)) {}
  static double size(const Pages& pages) { return static_cast<double>(pages.size()); }
  Victim reference(Page page) {
    Victim victim;
    if (has(b1, page)) {
      p = std::min(p + (size(b1) >= size(b2) ? 1 : size(b2) / size(b1)), c);
      victim = replace(page);
    } else if (has(b2, page)) {
      p = std::max(p - (size(b2) >= size(b1) ? 1 : size(b1) / size(b2)), 0.0);
      victim = replace(page);
    }
    if (take(t1, page) || take(t2, page) || take(b1, page) || take(b2, page)) {
      t2.push_back(page);
      return victim;
    }
    const double total = size(t1) + size(t2) + size(b1) + size(b2);
    if (size(t1) == c) {
      victim = take_oldest(t1);
    } else if (size(t1) + size(b1) == c) {
      b1.pop_front();
      victim = replace(page);
    } else if (total >= c) {
      if (total == 2 * c) b2.pop_front();
      victim = replace(page);
    }
    t1.push_back(page);
    return victim;
  }
  Page replace(Page page) {
    if (!t1.empty() && (size(t1) > p || (has(b2, page) && size(t1) == p))) {
      return b1.emplace_back(take_oldest(t1));
    }
    return b2.emplace_back(take_oldest(t2));
  }
  double c;
  double p = 0;
  Pages t1, t2, b1, b2;
};

template <>
struct Model<policies::Lirs> {
  explicit Model(std::size_t count)
      : frames(count), lir_frames(count - std::max<std::size_t>(1, count / 100)) {}
  Victim reference(Page page) {
    Victim victim;
    if (!lir.contains(page) && !take(queue, page) && lir.size() + queue.size() == frames) {
      victim = take_oldest(queue);
    }
    const bool was_in_stack = take(stack, page);
    stack.push_back(page);
    if (was_in_stack || lir.size() < lir_frames) {
      lir.insert(page);
    } else {
      queue.push_back(page);
    }
    if (lir.size() > lir_frames) lir.erase(queue.emplace_back(take_oldest(stack)));
    while (!stack.empty() && !lir.contains(stack.front())) stack.pop_front();
    const auto absent = [&](Page one) { return !lir.contains(one) && !has(queue, one); };
    if (victim && stack.size() > 2 * frames &&
        static_cast<std::size_t>(std::ranges::count_if(stack, absent)) > 2 * frames) {
      stack.erase(std::ranges::find_if(stack, absent));
    }
    return victim;
  }
  std::size_t frames, lir_frames;
  std::set<Page> lir;
  Pages stack, queue;
};

template <>
struct Model<policies::S3Fifo> {
  explicit Model(std::size_t count)
      : frames(count), small_frames(std::max<std::size_t>(1, count / 10)) {}
  Victim reference(Page page) {
    Victim victim;
    if (has(small, page) || has(main, page)) {
      frequency[page] = std::min(frequency[page] + 1, 3);
      return victim;
    }
    Pages& home = take(ghost, page) ? main : small;
    while (small.size() + main.size() == frames) {
      victim = small.size() >= small_frames ? evict_small() : evict_main();
    }
    home.push_back(page);
    frequency[page] = 0;
    return victim;
  }
  Victim evict_small() {
    while (!small.empty()) {
      const Page page = take_oldest(small);
      if (frequency[page] <= 1) {
        ghost.push_back(page);
        if (ghost.size() > frames - small_frames) ghost.pop_front();
        return page;
      }
      frequency[page] = 0;
      main.push_back(page);
    }
    return {};
  }
  Victim evict_main() {
    while (frequency[main.front()]-- > 0) main.push_back(take_oldest(main));
    return take_oldest(main);
  }
  std::size_t frames, small_frames;
  Pages small, main, ghost;
  std::map<Page, int> frequency;
};

inline std::uint64_t opt_faults(const std::vector<Page>& string, std::size_t frames) {
  OneList list{frames};
  std::uint64_t faults = 0;
  for (auto now = string.begin(); now != string.end(); ++now) {
    faults += has(list.pages, *now) ? 0 : 1;
    list.reference(*now, [&] {
      return *std::ranges::max_element(list.pages, {},
                                       [&](Page one) { return std::find(now, string.end(), one); });
    });
  }
  return faults;
}

}  // namespace mtvm::models
