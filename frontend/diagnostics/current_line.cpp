#include "frontend/diagnostics/current_line.h"

#include <fmt/core.h>

#include "frontend/diagnostics/backtrace.h"
#include "memory/paged_memory.h"
#include "memory/space/page_reader.h"
#include "vm/spaces/stack.h"

namespace mtvm::frontend {
namespace {

// The running instruction, and then the calls that are waiting for it, innermost first. A fault may
// have caught the stack halfway through a change, so the walk ends at whatever does not look right.
std::vector<vm::CodeAddress> running_instructions(vm::Machine& machine) {
  constexpr std::size_t most = 1000;
  const memory::PagedSpace& stack = machine.memory().space(memory::Space::stack);
  std::vector<vm::CodeAddress> instructions{machine.code().current()};
  std::uint64_t top = machine.stack().position().top;
  for (std::uint64_t above = stack.page_count(); top >> stack.page_shift() < above;) {
    const memory::PageId page{top >> stack.page_shift()};
    const auto* cells = reinterpret_cast<const vm::Value*>(stack.peek(page));
    if (cells == nullptr || !stack.has_contents(page)) break;
    std::size_t record = top % stack.page_size() / vm::cell_size;
    while (record > vm::Stack::first_record) {
      const vm::ReturnWord word{cells[record - 1]};
      if (!word.cell().is_fixnum() || word.distance() == 0 || word.distance() > record ||
          instructions.size() == most) {
        return instructions;
      }
      instructions.push_back(word.address() + -1);
      record -= word.distance();
    }
    above = number(page);
    top = cells[0].bits();
  }
  return instructions;
}

std::optional<std::string> users_line_at(Session& session, vm::CodeAddress address) {
  const vm::CodeSpace& code = session.machine().code();
  for (vm::Origin origin = code.origin(address);; origin = code.origin(origin.caller)) {
    const Source* source = session.sources().find_resident(origin.position);
    if (source != nullptr && !source->is_system && !is_record_accessor(origin)) {
      return fmt::format("{}:{}", source->name, session.sources().locate(origin.position)->line);
    }
    if (origin.caller == vm::OriginId::none) return std::nullopt;
  }
}

}  // namespace

std::optional<std::string> current_line(Session& session) {
  vm::Machine& machine = session.machine();
  memory::PagedSpace& symbol_pages = machine.memory().space(memory::Space::symbol);
  constexpr std::uint64_t buffer_pages = 16;
  memory::PageReader reader(symbol_pages, buffer_pages * symbol_pages.page_size());
  std::optional<std::string> line;
  machine.symbols().read_uncounted(reader, [&] {
    for (const vm::CodeAddress address : running_instructions(machine)) {
      line = users_line_at(session, address);
      if (line) return;
    }
  });
  return line;
}

}  // namespace mtvm::frontend
