#include "vm/code/loader.h"

#include <algorithm>
#include <array>
#include <catch2/catch.hpp>

#include "tests/support/tiny_machine.h"

namespace mtvm::vm {
namespace {

using testing::tiny_machine;

using Role = Operation::Role;

// Assembles a procedure of no arguments by hand.
struct Assembler {
  explicit Assembler(std::size_t page_size) : machine{tiny_machine(2, page_size)} {
    place(entry);
    operations.push_back({.instruction = {.opcode = Opcode::Entry}});
  }

  void place(Label label) { operations.push_back({.role = Role::label, .label = label}); }
  void add(Opcode opcode, std::int64_t number) {
    operations.push_back({.instruction = {.opcode = opcode}});
    operations.back().instruction.set_wide(static_cast<std::int32_t>(Value::fixnum(number).bits()));
  }
  void return_register() { operations.push_back({.instruction = {.opcode = Opcode::Return}}); }
  void load() {
    loader.add_procedure(Value::boolean(false), operations);
    loader.finish();
  }
  std::int64_t run() {
    const Value closure = machine.heap().allocate(Header::closure(loader.address(entry), 0));
    return machine.call(closure, {}).as_fixnum();
  }

  Machine machine;
  Loader loader{machine};
  Label entry = loader.new_label();
  std::vector<Operation> operations;
};

TEST_CASE("A loop that is longer than a page runs as one that fits") {
  Assembler code{GENERATE(256U, 4096U)};
  const Label top = code.loader.new_label();
  code.add(Opcode::Constant, 0);
  code.place(top);
  for (int count = 0; count < 200; ++count) code.add(Opcode::AddConstant, 1);
  code.operations.push_back({.instruction = {.opcode = Opcode::IfBelow, .d = 1}, .label = top});
  code.operations.back().instruction.set_small(900);
  code.return_register();
  code.load();
  CHECK(code.run() == 1000);
}

TEST_CASE("Of the patched sites at one address the outermost prevails, in any order") {
  std::array<std::size_t, 3> order{0, 1, 2};
  do {
    CAPTURE(order);
    Assembler code{256};
    std::array<PatchList, 3> lists{};
    std::array<Label, 3> targets{};
    code.add(Opcode::Constant, 10);
    for (std::size_t rank = 0; rank < lists.size(); ++rank) {
      targets[rank] = code.loader.new_label();
      code.operations.push_back(
          {.role = Role::patch_site, .label = targets[rank], .sites = &lists[rank]});
    }
    code.add(Opcode::AddConstant, 5);
    code.return_register();
    for (std::size_t rank = 0; rank < lists.size(); ++rank) {
      code.place(targets[rank]);
      code.add(Opcode::AddConstant, static_cast<std::int64_t>(rank));
      code.return_register();
    }
    code.load();
    CHECK(code.run() == 15);

    std::size_t outermost = order.size();
    for (const std::size_t rank : order) {
      code.loader.patch(lists[rank]);
      outermost = std::min(outermost, rank);
      CHECK(code.run() == 10 + static_cast<std::int64_t>(outermost));
    }
  } while (std::ranges::next_permutation(order).found);
}

TEST_CASE("A full code space refuses new code, and old code still runs") {
  Assembler code{4096};
  code.add(Opcode::Constant, 7);
  code.return_register();
  code.load();
  const CodeAddress almost_full = CodeAddress{CodeSpace::capacity} + -2;
  code.machine.code().add_procedure({almost_full, almost_full, Value::boolean(false)});

  for (int attempt = 0; attempt < 2; ++attempt) {
    code.operations.front().label = code.loader.new_label();
    CHECK_THROWS_WITH(code.load(), Catch::Contains("the code space is full"));
  }
  CHECK(code.run() == 7);
}

}  // namespace
}  // namespace mtvm::vm
