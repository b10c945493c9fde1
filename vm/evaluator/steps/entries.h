#pragma once

// The second try at a call that the first Entry does not take as it is: a
// later clause, a rest list, `apply` and `call-with-values`, all with few arguments.
//
// Throughout, pc is at one of the callee's Entries, and the record holds the arguments and then the
// callee. So the slow path can take over at any stage. The call has made sure of room for a record.

#include <utility>

#include "vm/evaluator/steps/objects.h"
#include "vm/evaluator/steps/pairs.h"
#include "vm/primitives/primitive.h"

namespace mtvm::vm::steps {

Flow gather_rest(auto& cpu, std::uint8_t required) {
  const std::uint8_t count = cpu.argument_count();
  if (seldom(required == max_register_arguments ||
             !cpu.machine().heap().has_room((count - required) * granule_size))) {
    return Flow::slow;
  }
  const Value closure = cpu.get(count);
  Value rest = Value::null();
  for (std::ptrdiff_t index = count; index > required; --index) {
    NewPair pair = new_pair(cpu);
    pair.cells[0] = cpu.get(index - 1);
    pair.cells[1] = std::exchange(rest, pair.value);
  }
  cpu.set(required, rest);
  cpu.set(required + 1, closure);
  return cpu.start_body();
}

void redirect_call(auto& cpu, Value procedure, std::uint8_t count) {
  cpu.set(count, procedure);
  cpu.set_argument_count(count);
  const Header header{cpu.load(untagged(procedure, Tag::closure))};
  cpu.transfer(static_cast<std::uint64_t>(header.code()));
}

// These turn a call of their primitive into one of its first argument, or else change nothing.

bool spread_list(auto& cpu) {
  // `apply` may apply itself for ever, so it must not pass over a Ctrl-C.
  if (seldom(cpu.argument_count() < 2) || cpu.needs_attention()) return false;
  const Value procedure = cpu.get(0);
  const std::uint8_t leading = cpu.argument_count() - 2;
  Value list = cpu.get(leading + 1);
  std::uint8_t count = leading;
  Value end = list;
  for (; end.is_pair() && count < max_register_arguments; ++count) {
    end = cpu.load(untagged(end, Tag::pair) + cdr);
  }
  if (seldom(!end.is_null() || !procedure.is_procedure())) return false;
  for (std::uint8_t index = 0; index < count; ++index) {
    if (index < leading) {
      cpu.set(index, cpu.get(index + 1));
    } else {
      const Value* pair = cpu.load_cells(untagged(list, Tag::pair), 2);
      cpu.set(index, pair[0]);
      list = pair[1];
    }
  }
  redirect_call(cpu, procedure, count);
  return true;
}

bool spread_values(auto& cpu) {
  const Value procedure = cpu.get(0);
  const Value results = cpu.get(1);
  if (seldom(!procedure.is_procedure())) return false;
  const Header header = results.is_object() ? cpu.header(results) : Header{Kind::box, 0};
  const std::uint64_t count = header.is(Kind::values) ? header.array_length() : 1;
  if (seldom(count > max_register_arguments)) return false;
  for (std::uint8_t index = 0; index < count; ++index) {
    cpu.set(index, count == 1 ? results : cpu.load(cell_at(results, Value::fixnum(index))));
  }
  redirect_call(cpu, procedure, static_cast<std::uint8_t>(count));
  return true;
}

Flow second_try(Is<Entry>, auto& cpu) {
  while (cpu.pc()->a != cpu.argument_count()) {
    const auto convention = static_cast<Convention>(cpu.pc()->b);
    if (convention == Convention::spread_list && spread_list(cpu)) continue;
    if (convention == Convention::spread_values && spread_values(cpu)) continue;
    if (convention == Convention::rest && cpu.data().bits() <= cpu.argument_count()) {
      return gather_rest(cpu, static_cast<std::uint8_t>(cpu.data().bits()));
    }
    if (cpu.pc()->address() == 0) return Flow::slow;
    cpu.transfer(cpu.pc()->address());
  }
  return cpu.start_body();
}

}  // namespace mtvm::vm::steps
