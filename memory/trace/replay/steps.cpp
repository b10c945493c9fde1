#include "memory/trace/replay/steps.h"

#include <algorithm>
#include <utility>

#include "memory/trace/page_numbering.h"
#include "memory/trace/replay/page_table.h"

namespace mtvm::memory::trace {

void replay_steps(std::span<const PageId> string, const Combination& combination,
                  const std::function<void(const Step&)>& visit) {
  PageNumbering numbering;
  std::vector<std::uint32_t> numbers(string.size());
  numbering.number_all(string, numbers.data());

  std::vector<PageId> frames;
  const auto show = [&](PageId page, std::size_t frame, bool fault) {
    std::optional<PageId> victim;
    if (frame == frames.size()) {
      frames.push_back(page);
    } else if (fault) {
      victim = std::exchange(frames[frame], page);
    }
    visit({page, fault, victim, frames});
  };

  if (combination.policy == nullptr) {
    policies::NextUses future;
    future.append(numbers, numbering.size());
    policies::Opt opt(future, combination.frames);
    std::vector<policies::NextUses::Position> next_uses;  // For each frame.
    for (std::size_t position = 0; position < string.size(); ++position) {
      const bool fault = opt.run(1) != 0;
      const std::size_t frame =
          fault && frames.size() == combination.frames
              ? std::ranges::find(next_uses, opt.victim_next_use()) - next_uses.begin()
              : std::ranges::find(frames, string[position]) - frames.begin();
      show(string[position], frame, fault);
      next_uses.resize(frames.size());
      next_uses[frame] = future.block(position, position + 1).front();
    }
    return;
  }

  const std::unique_ptr<policies::Policy> policy = combination.policy->make(combination.frames);
  PageTable table;
  table.extend(numbering.size());
  for (std::size_t position = 0; position < string.size(); ++position) {
    policies::FrameId frame = table.frame_of(numbers[position]);
    const bool fault = frame == PageTable::nowhere;
    if (fault) {
      frame = table.load(*policy, numbers[position], string[position]);
    } else {
      policy->hit(frame);
    }
    show(string[position], number(frame), fault);
  }
}

}  // namespace mtvm::memory::trace
