#include <catch2/catch.hpp>
#include <cmath>
#include <map>
#include <random>

#include "vm/bytecode/opcode.h"
#include "vm/machine.h"
#include "vm/machine_options.h"

namespace mtvm::vm {

TEST_CASE("every double is either immediate and exact, or plainly not a value") {
  std::mt19937_64 random{1};  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  for (int trial = 0; trial < 100'000; ++trial) {
    const std::uint64_t bits = random();
    const auto number = std::bit_cast<double>(bits);
    const Value value = Value::try_small_flonum(number);
    const bool is_common = std::abs(number) >= 0x1p-127 && std::abs(number) < 0x1p129;
    if (is_common && !value.is_small_flonum()) FAIL(number << " is not immediate");
    if (value.is_small_flonum() && std::bit_cast<std::uint64_t>(value.as_small_flonum()) != bits) {
      FAIL(number << " changed");
    }
  }
  for (const double special : {0.0, -0.0, HUGE_VAL, -HUGE_VAL, std::nan("")}) {
    CHECK(Value::try_small_flonum(special).is_small_flonum());
  }
}

TEST_CASE("symbols keep their names and identity as the table grows, at two small frames") {
  MachineOptions options;
  options.memory[memory::Space::symbol] = {.frames = 2, .page_size = 256, .store = "memory"};
  Machine machine{options};
  std::map<std::string, Value> model;
  for (std::size_t index = 0; index < 3000; ++index) {
    const std::string name = std::string(index % 700, 'x') + std::to_string(index);
    model[name] = machine.symbols().intern(name);
  }
  model[""] = machine.symbols().intern("");
  for (const auto& [name, symbol] : model) {
    REQUIRE(machine.symbols().intern(name) == symbol);
    REQUIRE(machine.symbols().name(symbol) == name);
  }
  CHECK(machine.symbols().make_uninterned("0") != model["0"]);
}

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

}  // namespace mtvm::vm
