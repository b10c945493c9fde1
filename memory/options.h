#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>

namespace mtvm::policies {
struct PolicyKind;
}

namespace mtvm::memory {

class Store;
struct StoreOptions;

enum class Space : std::uint8_t { heap, stack, symbol, code };

inline constexpr std::size_t space_count = 4;
inline constexpr std::array<Space, space_count> all_spaces{Space::heap, Space::stack, Space::symbol,
                                                           Space::code};

constexpr std::size_t index_of(Space space) { return static_cast<std::size_t>(space); }
constexpr std::string_view name_of(Space space) {
  constexpr std::array<std::string_view, space_count> names{"heap", "stack", "symbol", "code"};
  return names[index_of(space)];
}

inline constexpr std::size_t min_page_size = 256;
inline constexpr std::size_t max_page_size = std::size_t{1} << 20;
inline constexpr std::uint64_t min_frames = 2;
inline constexpr std::uint64_t max_frames = 1'000'000'000;

// A feature that the user may force on or off, or leave to be used wherever it pays.
enum class AutoSwitch : std::uint8_t { automatic, on, off };

struct SpaceOptions {
  std::string policy = "fifo";
  // A policy that is not built in. It takes the place of `policy`.
  std::shared_ptr<const policies::PolicyKind> custom_policy{};
  // Zero gives the space a share of the budget, which varies as it runs.
  std::uint64_t frames = 0;
  std::size_t page_size = 4096;
  std::string store = "file";
  // Makes a store that is not built in. It takes the place of `store`.
  std::function<std::unique_ptr<Store>(const StoreOptions&)> custom_store{};
};

// What every remote store of a run shares.
struct RemoteOptions {
  unsigned replicas = 1;
  double timeout_seconds = 10;
  std::string secret_file{};
  AutoSwitch compress = AutoSwitch::automatic;
  std::uint64_t layout_version = 0;  // MarkingRules::layout_version, which nodes must share.
  // Hears of failures that the run survives. May be null.
  void (*warn)(std::string_view message) = nullptr;
};

struct MemoryOptions {
  // docs/experiments/defaults.md gives the reasons for these policies.
  std::array<SpaceOptions, space_count> spaces{
      {{.policy = "clock"}, {.policy = "stack-lru"}, {.policy = "fifo"}, {.policy = "clock"}}};
  std::uint64_t budget = std::uint64_t{1} << 30;  // --memory
  // Whether the user gave --memory. Frames that are set explicitly may exceed the default budget,
  // but not one that the user gave.
  bool budget_is_explicit = false;
  RemoteOptions remote{};
  AutoSwitch run_ahead = AutoSwitch::automatic;
  // Whether `accesses` and `references` are kept.
  bool observed = false;
  bool moves_frames = false;         // --move-frames; see memory/space/moving_frame.h.
  bool heap_starts_at_home = false;  // See memory/space/frame_pool.h.

  SpaceOptions& operator[](Space space) { return spaces[index_of(space)]; }
  const SpaceOptions& operator[](Space space) const { return spaces[index_of(space)]; }
};

// Settings that make no sense. The command line reports it as wrong usage.
class OptionError : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

}  // namespace mtvm::memory
