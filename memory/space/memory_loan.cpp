#include "memory/space/memory_loan.h"

#include <algorithm>
#include <utility>

#include "memory/check.h"

namespace mtvm::memory {
namespace {

// A loan grows by an eighth at a time, within these bounds, so little of it goes unused.
constexpr std::uint64_t least_loan_step = std::uint64_t{64} << 10;
constexpr std::uint64_t most_loan_step = std::uint64_t{4} << 20;

}  // namespace

// Repaying cannot be interrupted, and its time grows with the loan. That is the reason for a limit.
MemoryLoan::MemoryLoan(PagedSpace& space)
    : shared_(space.shared_),
      limit_(shared_.budget.total_bytes() / 2),
      idle_bytes_(shared_.budget.free_bytes()) {}

std::span<std::byte> MemoryLoan::borrow(std::size_t unit) {
  const std::uint64_t step = std::clamp(lent_bytes_ / 8, least_loan_step, most_loan_step);
  const std::uint64_t wanted = std::max<std::uint64_t>(1, step / unit) * unit;
  if (lent_bytes_ + wanted > limit_) return {};
  if (lent_bytes_ + wanted <= idle_bytes_) {
    lent_bytes_ += wanted;
    return {idle_memory_.emplace_back(wanted).data(), wanted};
  }
  for (PagedSpace* space : shared_.spaces) {
    const std::uint64_t left = space->pool_.size() - residences_[index_of(space->space_)].size();
    // The buffers must be neighbours, which those of a pool that was at home may not be.
    const auto buffer = [&](std::uint64_t back) {
      return space->pool_.at_position(left - back).data;
    };
    const std::uint64_t most = std::min(left, (wanted - 1) / space->page_size() + 1);
    std::uint64_t count = std::min<std::uint64_t>(most, 1);
    while (count < most && buffer(count + 1) + space->page_size() == buffer(count)) ++count;
    if (count * space->page_size() < unit) continue;
    const std::span<std::byte> frames = borrow_frames(*space, count);
    lent_bytes_ += frames.size();
    return frames.first(frames.size() / unit * unit);
  }
  return {};
}

std::span<std::byte> MemoryLoan::borrow_frames(PagedSpace& space, std::uint64_t count) {
  std::vector<Residence>& residences = residences_[index_of(space.space_)];
  const std::uint64_t end = space.pool_.size() - residences.size();
  for (std::uint64_t position = end; position-- > end - count;) {
    const auto [page, data, unused] = space.pool_.at_position(position);
    Residence& residence = space.records_[number(page)].residence;
    MTVM_CHECK(residence != Residence::in_snapshot, "a space that holds a snapshot lends nothing");
    if (residence == Residence::modified) {
      space.backing_.make_room();
      space.backing_.put(page, data, space.backing_.epoch());
      space.backing_.send_full_batch();
    }
    residences.push_back(residence);
    residence = Residence::absent;
    space.unmap(number(page));
  }
  return {space.pool_.at_position(end - count).data, count * space.page_size()};
}

std::uint64_t MemoryLoan::repay() {
  idle_memory_.clear();
  lent_bytes_ = 0;
  std::uint64_t fetched = 0;
  for (PagedSpace* space : shared_.spaces) fetched += refill_frames(*space);
  return fetched;
}

std::uint64_t MemoryLoan::refill_frames(PagedSpace& space) {
  std::vector<Residence>& residences = residences_[index_of(space.space_)];
  std::uint64_t fetched = 0;
  std::vector<PageRead> batch;
  while (!residences.empty()) {
    const std::uint64_t first = space.pool_.size() - residences.size();
    batch.resize(std::min(residences.size(), most_loan_step / space.page_size()));
    for (std::uint64_t index = 0; index < batch.size(); ++index) {
      const auto [page, data, unused] = space.pool_.at_position(first + index);
      batch[index] = {page, data};
    }
    fetched += space.read_pages(batch);
    for (const PageRead& returned : batch) {
      space.records_[number(returned.page)].residence = residences.back();
      residences.pop_back();
    }
  }
  return fetched;
}

}  // namespace mtvm::memory
