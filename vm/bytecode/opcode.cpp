#include "vm/bytecode/opcode.h"

#include <algorithm>

namespace mtvm::vm {
namespace {

struct OpcodeRun {
  constexpr OpcodeRun(std::initializer_list<Opcode> run) : length(run.size()) {
    std::ranges::copy(run, opcodes.begin());
  }

  std::array<Opcode, max_fused_run> opcodes{};
  std::size_t length;
};

constexpr auto opcode_runs = [] {
  using enum Opcode;
  return std::to_array<OpcodeRun>({
#define MTVM_OPCODE(name, format, primitive) {name},
#include "vm/bytecode/opcodes.h"
#undef MTVM_OPCODE
#define MTVM_FUSION(...) {__VA_ARGS__},
#include "vm/bytecode/fusions.h"
#undef MTVM_FUSION
  });
}();

// All opcodes in the order of their runs, so that a run is found by bisection.
constexpr auto opcodes_by_run = [] {
  std::array<std::uint16_t, opcode_runs.size()> order{};
  for (std::size_t index = 0; index < order.size(); ++index) {
    order[index] = static_cast<std::uint16_t>(index);
  }
  std::ranges::sort(order, {}, [](std::uint16_t index) {
    return std::pair{opcode_runs[index].opcodes, opcode_runs[index].length};
  });
  return order;
}();

}  // namespace

std::span<const Opcode> run_of(Opcode opcode) {
  const OpcodeRun& run = opcode_runs[static_cast<std::size_t>(opcode)];
  return {run.opcodes.data(), run.length};
}

Opcode fuse(std::span<const Opcode> upcoming) {
  Opcode longest = upcoming.front();
  std::span<const std::uint16_t> candidates{opcodes_by_run};
  for (std::size_t depth = 0; depth < std::min(upcoming.size(), max_fused_run); ++depth) {
    const auto opcode_of = [&](std::size_t index) { return opcode_runs[index].opcodes[depth]; };
    candidates = {std::ranges::lower_bound(candidates, upcoming[depth], {}, opcode_of),
                  std::ranges::upper_bound(candidates, upcoming[depth], {}, opcode_of)};
    if (candidates.empty()) break;
    if (opcode_runs[candidates.front()].length == depth + 1) {
      longest = static_cast<Opcode>(candidates.front());
      candidates = candidates.subspan(1);
    }
  }
  return longest;
}

}  // namespace mtvm::vm
