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
    place(object.entry = object.add_label());
    operations.push_back(Operation{.instruction = {.opcode = Opcode::Entry}});
  }

  void place(Label label) { operations.push_back(Operation{.role = Role::label, .label = label}); }
  void add(Opcode opcode, std::int64_t number) {
    operations.push_back(Operation{.instruction = {.opcode = opcode}});
    operations.back().instruction.set_wide(static_cast<std::int32_t>(Value::fixnum(number).bits()));
  }
  void return_register() {
    operations.push_back(Operation{.instruction = {.opcode = Opcode::Return}});
  }
  // Returns the cells of the object's variables.
  std::vector<Cell> load() {
    object.routines = {{Value::boolean(false), operations}};
    const Placement placement = loader.link(object).placement;
    start = placement.address(object.entry);
    return placement.cells;
  }
  // Links a further object, which retracts the variable.
  void retract(Cell variable) {
    CodeObject later;
    later.entry = later.add_label();
    later.routines = {{Value::boolean(false),
                       {Operation{.role = Role::label, .label = later.entry},
                        Operation{.instruction = {.opcode = Opcode::Entry}},
                        Operation{.instruction = {.opcode = Opcode::Underflow}}}}};
    later.retracted = {later.add_cell({.kind = CellUse::Kind::older_variable, .older = variable})};
    loader.link(later);
  }
  void add_site(Label target) {
    object.premises.push_back({object.add_cell({CellUse::Kind::new_variable})});
    operations.push_back(
        Operation{.role = Role::patch_site, .label = target, .data = object.premises.size() - 1});
  }
  std::int64_t run() {
    return machine.call(machine.heap().allocate(Header::closure(start, 0)), {}).as_fixnum();
  }

  Machine machine;
  Loader& loader = machine.state<Loader>();
  CodeObject object;
  CodeAddress start{};
  std::vector<Operation> operations;
};

TEST_CASE("A loop that is longer than a page runs as one that fits") {
  Assembler code{GENERATE(256U, 4096U)};
  const Label top = code.object.add_label();
  code.add(Opcode::Constant, 0);
  code.place(top);
  for (int count = 0; count < 200; ++count) code.add(Opcode::AddConstant, 1);
  code.operations.push_back(
      Operation{.label = top, .instruction = {.opcode = Opcode::IfBelow, .d = 1}});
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
    std::array<Label, 3> targets{};
    code.add(Opcode::Constant, 10);
    for (Label& target : targets) {
      target = code.object.add_label();
      code.add_site(target);
    }
    code.add(Opcode::AddConstant, 5);
    code.return_register();
    for (std::size_t rank = 0; rank < targets.size(); ++rank) {
      code.place(targets[rank]);
      code.add(Opcode::AddConstant, static_cast<std::int64_t>(rank));
      code.return_register();
    }
    const std::vector<Cell> variables = code.load();
    CHECK(code.run() == 15);

    std::size_t outermost = order.size();
    for (const std::size_t rank : order) {
      code.retract(variables[rank]);
      outermost = std::min(outermost, rank);
      CHECK(code.run() == 10 + static_cast<std::int64_t>(outermost));
    }
  } while (std::ranges::next_permutation(order).found);
}

TEST_CASE("A full code space refuses new code, and old code runs unpatched") {
  Assembler code{4096};
  const Label general = code.object.add_label();
  code.add_site(general);
  code.add(Opcode::Constant, 7);
  code.return_register();
  code.place(general);
  code.add(Opcode::Constant, 8);
  code.return_register();
  const Cell variable = code.load().front();
  CodeSpace& space = code.machine.code();
  space.take_room(CodeSpace::capacity - 4096);
  space.take_room(space.free_bytes());

  for (int attempt = 0; attempt < 2; ++attempt) {
    CHECK_THROWS_WITH(code.retract(variable), Catch::Contains("the code space is full"));
  }
  CHECK(code.run() == 7);
}

}  // namespace
}  // namespace mtvm::vm
