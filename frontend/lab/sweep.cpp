#include "frontend/lab/sweep.h"

#include <fmt/core.h>

#include <algorithm>

#include "memory/trace/formats/native_format.h"

namespace mtvm::frontend::lab {

namespace {

std::vector<memory::Space> parse_spaces(std::string_view list) {
  if (list == "all") {
    return {memory::all_spaces.begin(), memory::all_spaces.end()};
  }
  std::vector<memory::Space> spaces;
  for (const std::string_view name : split_list(list.empty() ? "heap" : list)) {
    const auto* const found = std::ranges::find(memory::all_spaces, name, memory::name_of);
    if (found == memory::all_spaces.end()) {
      throw std::invalid_argument(
          fmt::format("unknown space '{}': choose from heap, stack, symbol, code, all", name));
    }
    if (std::ranges::count(spaces, *found) == 0) {
      spaces.push_back(*found);
    }
  }
  return spaces;
}

}  // namespace

Sweep::Sweep(std::string_view spaces, const InquiryOptions& options,
             const memory::MemoryOptions& memory)
    : inquiry_(options), spaces_(parse_spaces(spaces)), recorder_(file_.path(), memory, spaces_) {}

void Sweep::stop(memory::PagedMemory& memory) {
  recorder_.finish();
  for (const memory::Space space : spaces_) {
    if (memory.pager(space).observed()) {
      accesses_[index_of(space)] = memory.pager(space).counters().accesses;
    }
  }
}

void Sweep::answer(std::string_view subject) {
  std::vector<Study> studies;
  for (const memory::Space space : spaces_) {
    const auto open = [&] {
      return memory::trace::open_native(std::make_unique<memory::trace::Input>(file_.path()),
                                        {.space = std::string(name_of(space))});
    };
    studies.push_back(conduct({open}, inquiry_.question()));
    studies.back().accesses = accesses_[index_of(space)];
  }
  inquiry_.present(studies, subject);
}

}  // namespace mtvm::frontend::lab
