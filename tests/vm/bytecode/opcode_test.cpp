#include "vm/bytecode/opcode.h"

#include <catch2/catch.hpp>

namespace mtvm::vm {
namespace {

TEST_CASE("each fused run is the one chosen for its own steps, and links only to results") {
  constexpr auto fused = std::to_array<Opcode>({
#define MTVM_FUSION(...) Opcode::MTVM_FUSED_NAME(__VA_ARGS__),
#include "vm/bytecode/fusions.h"
#undef MTVM_FUSION
  });
  for (const Opcode opcode : fused) {
    const std::span<const Step> run = run_of(opcode);
    REQUIRE(fuse(run) == opcode);
    for (std::size_t index = 1; index < run.size(); ++index) {
      const OpcodeTraits& before = traits(opcode_of(run[index - 1]));
      if (link_of(run[index]) != Link::none) REQUIRE((before.writes() && !before.is_call()));
    }
  }
}

}  // namespace
}  // namespace mtvm::vm
