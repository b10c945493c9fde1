#include "vm/spaces/code_space.h"

#include <algorithm>
#include <array>

#include "vm/bytecode/opcode.h"

namespace mtvm::vm {

CodeSpace::CodeSpace(memory::Pager& pager) : pager_(pager) {
  write(underflow_stub, std::array{Instruction{.opcode = Opcode::Underflow}});
  end_ = underflow_stub + 1;
}

Origin CodeSpace::origin(CodeAddress address) const {
  const auto after = std::ranges::upper_bound(origin_runs_, address, {}, &OriginRun::from);
  return origin(after == origin_runs_.begin() ? OriginId::none : (after - 1)->origin);
}

const CodeSpace::Procedure* CodeSpace::procedure_at(CodeAddress address) const {
  const auto after = std::ranges::upper_bound(procedures_, address, {}, &Procedure::start);
  return after == procedures_.begin() ? nullptr : &*(after - 1);
}

Value CodeSpace::procedure_name(CodeAddress address) const {
  const Procedure* procedure = procedure_at(address);
  return procedure != nullptr ? procedure->name : Value::boolean(false);
}

std::uint16_t CodeSpace::primitive_number(const Primitive& primitive) {
  const auto [entry, is_new] =
      primitive_numbers_.try_emplace(&primitive, static_cast<std::uint16_t>(primitives_.size()));
  if (is_new) primitives_.push_back(&primitive);
  return entry->second;
}

void CodeSpace::write(CodeAddress address, std::span<const Instruction> words) {
  std::ranges::copy(words, reinterpret_cast<Instruction*>(pager_.translate<memory::Access::write>(
                               static_cast<std::uint64_t>(address), words.size())));
}

OriginId CodeSpace::add_origin(const Origin& origin) {
  origins_.push_back(origin);
  return static_cast<OriginId>(origins_.size() - 1);
}

void CodeSpace::set_origin(CodeAddress from, OriginId origin) {
  if (origin_runs_.empty() || origin_runs_.back().origin != origin) {
    origin_runs_.push_back({from, origin});
  }
}

void CodeSpace::add_procedure(const Procedure& procedure) {
  pager_.counters().allocations +=
      (static_cast<std::uint32_t>(procedure.end) - static_cast<std::uint32_t>(procedure.start)) /
      sizeof(Instruction);
  procedures_.push_back(procedure);
  end_ = procedure.end;
}

}  // namespace mtvm::vm
