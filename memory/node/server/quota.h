#pragma once

#include <cstdint>
#include <functional>

namespace mtvm::memory::node {

// The memory that a node lends to all its clients together.
class Quota {
 public:
  // `reclaim` is called before a charge is refused. It should give back the free room that the page
  // pools keep for reuse, and the copies that marks have gathered.
  Quota(std::uint64_t limit, std::function<void()> reclaim)
      : limit_(limit), reclaim_(std::move(reclaim)) {}

  [[nodiscard]] std::uint64_t limit() const { return limit_; }
  [[nodiscard]] std::uint64_t used() const { return used_; }

 private:
  friend class Charge;

  std::uint64_t limit_;
  std::uint64_t used_ = 0;
  std::function<void()> reclaim_;
};

// One holder's part of a quota, given back when it ends.
class Charge {
 public:
  explicit Charge(Quota& quota, std::uint64_t bytes = 0) : quota_(quota) { add(bytes); }
  Charge(const Charge&) = delete;
  Charge& operator=(const Charge&) = delete;
  ~Charge() { clear(); }

  // Throws Refusal.
  void add(std::uint64_t bytes);
  void remove(std::uint64_t bytes) {
    bytes_ -= bytes;
    quota_.used_ -= bytes;
  }
  void clear() { remove(bytes_); }

 private:
  Quota& quota_;
  std::uint64_t bytes_ = 0;
};

}  // namespace mtvm::memory::node
