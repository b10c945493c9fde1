#include "frontend/repl/space_commands.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <stdexcept>
#include <vector>

#include "frontend/lab/scheme_policy.h"
#include "memory/option_values.h"
#include "memory/paged_memory.h"
#include "memory/space/paged_space.h"

namespace mtvm::frontend {
namespace {

constexpr std::size_t page_runs_shown = 200;

struct Selection {
  std::vector<memory::Space> spaces{memory::all_spaces.begin(), memory::all_spaces.end()};
  std::optional<std::string> setting;
};

Selection select_spaces(std::span<const std::string_view> words, std::size_t most_settings) {
  Selection selection;
  const std::optional<memory::Space> named = memory::find_space(words.empty() ? "" : words.front());
  if (named) {
    selection.spaces.assign(1, *named);
    words = words.subspan(1);
  }
  if (words.size() > most_settings) {
    throw std::invalid_argument(
        named ? fmt::format("expected nothing more, got {}", words[most_settings])
              : fmt::format("expected heap, stack, symbol or code, got {}", words.front()));
  }
  if (!words.empty()) selection.setting = words.front();
  return selection;
}

std::string summary_line(memory::PagedMemory& memory, memory::Space which) {
  const memory::PagedSpace& space = memory.space(which);
  return fmt::format("{}: {}, {} frames, {} in use\n", name_of(which), space.policy_name(),
                     space.frames(), space.resident_count());
}

std::string summary_lines(memory::PagedMemory& memory, const Selection& selection) {
  std::string text;
  for (const memory::Space space : selection.spaces) text += summary_line(memory, space);
  return text;
}

// " 7* 0-3 9": neighbours are joined, and a star marks the dirty.
std::string page_runs(std::span<const memory::ResidentPage> pages) {
  std::string text;
  for (std::size_t runs = 0; !pages.empty() && runs < page_runs_shown; ++runs) {
    const std::uint64_t first = number(pages.front().page);
    std::size_t length = 1;
    while (length < pages.size() && number(pages[length].page) == first + length &&
           pages[length].dirty == pages.front().dirty) {
      ++length;
    }
    text += fmt::format(" {}{}{}", first, length == 1 ? "" : fmt::format("-{}", first + length - 1),
                        pages.front().dirty ? "*" : "");
    pages = pages.subspan(length);
  }
  return pages.empty() ? text : fmt::format("{} and {} more", text, pages.size());
}

}  // namespace

std::string list_pages(memory::PagedMemory& memory, std::span<const std::string_view> words) {
  std::string text;
  for (const memory::Space space : select_spaces(words, 0).spaces) {
    text += summary_line(memory, space);
    const std::string runs = page_runs(memory.space(space).resident_pages());
    if (!runs.empty()) text += fmt::format(" {}\n", runs);
  }
  return text + "; the next to be evicted comes first, and * marks a dirty page\n";
}

std::string change_policy(memory::PagedMemory& memory, std::span<const std::string_view> words) {
  const Selection selection = select_spaces(words, 1);
  if (const auto& name = selection.setting) {
    const policies::PolicyKind policy =
        lab::is_policy_file(*name) ? *lab::load_policy_file(*name) : policies::find_policy(*name);
    for (const memory::Space space : selection.spaces) memory.space(space).set_policy(policy);
  }
  return summary_lines(memory, selection);
}

std::string change_frames(memory::PagedMemory& memory, std::span<const std::string_view> words) {
  const Selection selection = select_spaces(words, 1);
  if (const auto& count = selection.setting) {
    const std::uint64_t frames = memory::parse_frames(*count);
    for (const memory::Space space : selection.spaces) memory.set_frames(space, frames);
  }
  return summary_lines(memory, selection);
}

}  // namespace mtvm::frontend
