#include "vm/code/disassembler.h"

#include <fmt/core.h>

#include <map>
#include <set>

#include "vm/bytecode/opcode.h"
#include "vm/code/entry_point.h"
#include "vm/code/patch_sites.h"
#include "vm/machine.h"
#include "vm/primitives/primitive.h"
#include "vm/printer/printer.h"

namespace mtvm::vm {
namespace {

using Words = std::array<Instruction, 3>;

std::string name_of(Machine& machine, Value name) {
  return name.is_symbol() ? machine.symbols().name(name) : "anonymous";
}

std::string place_text(CodeAddress address) {
  return fmt::format("{:04x}", static_cast<std::uint32_t>(address));
}

std::string data_text(Machine& machine, Opcode opcode, Value data) {
  if (opcode == Opcode::Entry) return fmt::format("requires {}", data.bits());
  if (!data.has_tag(Tag::header)) return print_to_string(machine, data);
  const Header header{data};
  if (header.is(Kind::closure)) return "closure " + place_text(header.code());
  if (!header.is(Kind::record)) return std::string(header.layout().name);
  return name_of(machine, machine.symbols().record_type_name(header.record_type()));
}

// The instructions that a new call can come to, now or after further patches. The others lie behind
// a patched site, and the code and the cells that they name may have been freed and used again.
std::set<CodeAddress> reachable_instructions(CodeSpace& code,
                                             const CodeSpace::Procedure& procedure) {
  std::multimap<CodeAddress, PatchSite> sites;
  for (const PatchSite& site : code.tables().get(code.object_at(procedure.start).value().sites)) {
    sites.emplace(site.address, site);
  }
  std::set<CodeAddress> reached;
  std::vector pending{procedure.start};
  while (!pending.empty()) {
    const CodeAddress address = pending.back();
    pending.pop_back();
    if (address < procedure.start || address >= procedure.end || !reached.insert(address).second) {
      continue;
    }
    // Of the sites at one address, a patched one hides those that come after it.
    for (auto [site, end] = sites.equal_range(address);
         site != end && site->second.variable != Cell{}; ++site) {
      pending.push_back(site->second.target);
    }
    const Instruction instruction = *code.read(address);
    const OpcodeTraits& format = traits(unfused(instruction.opcode));
    if (!format.has(Feature::dead_end)) pending.push_back(address + format.words);
    if (format.branches()) pending.push_back(address + instruction.offset);
    if (format.has(Feature::code_address)) pending.push_back(CodeAddress{instruction.address()});
  }
  return reached;
}

std::string operands_text(Machine& machine, CodeAddress address, const Words& words) {
  const Instruction& instruction = words[0];
  const Opcode opcode = unfused(instruction.opcode);
  const OpcodeTraits& format = traits(opcode);
  const CodeSpace& code = machine.code();
  std::string text;
  const auto add = [&](std::string_view operand) { text.append(" ").append(operand); };

  const std::array fields{instruction.a, instruction.b, instruction.c, instruction.d};
  for (std::size_t index = 0; index < (format.has(Feature::test) ? 3 : 4); ++index) {
    if (format.fields[index] == '-') continue;
    add(fmt::format("{}{}", format.fields[index] == 'n' ? "" : "r", fields[index]));
  }
  if (format.has(Feature::wide_number)) add(std::to_string(instruction.wide()));
  if (format.has(Feature::small_fixnum)) add(std::to_string(instruction.small()));
  if (format.has(Feature::wide_value)) add(print_to_string(machine, instruction.immediate()));
  if (format.has(Feature::primitive_number)) add(code.primitive(instruction.primitive()).name);
  if (format.has(Feature::data_word) && !format.is_call())
    add(data_text(machine, opcode, words[1].data()));
  for (std::size_t index = 0; format.has(Feature::register_list) && index < instruction.c;
       ++index) {
    add(fmt::format("r{}", words[2].listed_register(index)));
  }
  if (format.has(Feature::cell)) {
    const Value variable = code.origin(address).variable;
    const Value contents = machine.symbols().load(Cell{instruction.address()});
    add(variable.is_symbol() ? name_of(machine, variable)
                             : print_to_string(machine, contents, PrintStyle::write, 40));
  }
  if (format.has(Feature::test)) add(instruction.d != 0 ? "yes" : "no");
  if (format.branches()) add("-> " + place_text(address + instruction.offset));
  if (const CodeAddress target{instruction.address()};
      format.has(Feature::code_address) && target != CodeAddress{}) {
    add(fmt::format("-> {} ({})", place_text(target),
                    name_of(machine, code.procedure_name(target))));
  }
  return text;
}

}  // namespace

std::string disassemble(Machine& machine, const CodeSpace::Procedure& procedure) {
  std::string text = name_of(machine, procedure.name) + ":\n";
  const std::set<CodeAddress> reachable = reachable_instructions(machine.code(), procedure);
  for (CodeAddress address = procedure.start; address < procedure.end;) {
    Words words{*machine.code().read(address)};
    const OpcodeTraits& format = traits(unfused(words[0].opcode));
    for (unsigned word = 1; word < format.words; ++word) {
      words[word] = *machine.code().read(address + word);
    }
    text += fmt::format(
        "  {} {} {:<16}{}\n", place_text(address), run_of(words[0].opcode).size() > 1 ? '+' : ' ',
        format.name,
        reachable.contains(address) ? operands_text(machine, address, words) : " (unreachable)");
    address = address + format.words;
  }
  return text;
}

std::string disassemble(Machine& machine, Value closure) {
  std::string text;
  for (const EntryPoint& entry : entries_of(machine, closure)) {
    text += disassemble(machine, machine.code().procedure_at(entry.address).value());
  }
  return text;
}

}  // namespace mtvm::vm
