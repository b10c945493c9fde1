#pragma once

// What a machine and a pager have in common. A setting that is left empty or zero has the command
// line's default.

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace mtvm {

struct SpaceOptions {
  std::string policy{};      // One of `policy_names()`.
  std::uint64_t frames = 0;  // Pages held locally; at least 2.
  std::size_t page_size = 0;
  std::string store{};  // "file", "memory", "tcp://HOST:PORT", "redis://HOST:PORT", ...
};

struct RemoteOptions {
  unsigned replicas = 0;
  double timeout_seconds = 0;
  std::string secret_file{};
};

struct Counters {
  std::uint64_t accesses = 0;    // Cells of 8 bytes that were read or written.
  std::uint64_t references = 0;  // Pages touched, with consecutive repeats merged.
  std::uint64_t faults = 0;
  std::uint64_t evictions = 0;
  std::uint64_t reads = 0;  // Pages moved from the store.
  std::uint64_t writes = 0;
  double stall_seconds = 0;
};

std::vector<std::string> policy_names();

}  // namespace mtvm
