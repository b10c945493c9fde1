#include "vm/code/loader.h"

#include <algorithm>
#include <limits>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "vm/bytecode/return_word.h"
#include "vm/machine.h"

// A procedure that fits in a page is never split. A larger one is cut into pieces, each of which
// ends in a FarJump to the next and one for each label outside it that its branches name.

namespace mtvm::vm {
namespace {

using Role = Operation::Role;

// So that every offset fits in an instruction.
constexpr std::size_t max_piece_words = std::numeric_limits<std::int16_t>::max();

// A site at a label gets a Nothing to itself, since patching it must not divert jumps to the label.
bool needs_padding(std::span<const Operation> operations, std::size_t index) {
  if (operations[index].role != Role::patch_site) return false;
  while (operations[++index].role == Role::removed) {
  }
  return operations[index].role == Role::label;
}

std::size_t words_at(std::span<const Operation> operations, std::size_t index) {
  if (operations[index].is_instruction()) return operations[index].format().words;
  return needs_padding(operations, index) ? 1 : 0;
}

std::size_t total_words(std::span<const Operation> operations, std::size_t give_up_at) {
  std::size_t words = 0;
  for (std::size_t index = 0; index < operations.size() && words <= give_up_at; ++index) {
    words += words_at(operations, index);
  }
  return words;
}

// How many operations go in a piece of `room` words. Labels stay with the instruction after them.
std::size_t piece_length(std::span<const Operation> operations, std::size_t room) {
  std::unordered_set<Label> defined;
  std::unordered_set<Label> outside;
  std::size_t words = 1;
  std::size_t length = 0;
  for (std::size_t index = 0; index < operations.size(); ++index) {
    const Operation& operation = operations[index];
    words += words_at(operations, index);
    if (operation.role == Role::label) {
      defined.insert(operation.label);
      outside.erase(operation.label);
    } else if (operation.is_instruction()) {
      if (operation.format().branches() && !defined.contains(operation.label)) {
        outside.insert(operation.label);
      }
      if (words + outside.size() > room) break;
      length = index + 1;
    }
  }
  return length;
}

}  // namespace

Loader::Loader(Machine& machine)
    : code_(machine.code()), addresses_(machine.symbols()), sites_(machine.symbols()) {
  addresses_.push_back({});
  sites_.push_back({});
}

Label Loader::new_label() {
  addresses_.push_back({});
  return static_cast<Label>(addresses_.size() - 1);
}

std::size_t Loader::room_in_page() const {
  return code_.pager().bytes_left_in_page(static_cast<std::uint32_t>(next_address())) /
         sizeof(Instruction);
}

std::size_t Loader::piece_room() const { return std::min(room_in_page(), max_piece_words); }

void Loader::skip_to_next_page() {
  words_.resize(words_.size() + room_in_page(), Instruction{.opcode = Opcode::Nothing});
}

void Loader::check_capacity() const {
  if (static_cast<std::uint64_t>(start_) + words_.size() * sizeof(Instruction) >=
      CodeSpace::capacity) {
    throw Error("the code space is full: it holds 2 GiB", {}, ErrorKind::limit);
  }
}

void Loader::add_procedure(Value name, std::span<const Operation> operations) {
  if (words_.empty()) start_ = code_.end();
  check_capacity();  // Once the space is full, nothing more piles up here.
  const std::size_t page_words = code_.pager().page_size() / sizeof(Instruction);
  const auto fits = [&] { return total_words(operations, piece_room()) <= piece_room(); };
  const auto start_fresh_piece = [&] {
    if (piece_room() < std::min(page_words, max_piece_words)) skip_to_next_page();
  };
  if (!fits()) start_fresh_piece();
  const CodeAddress start = next_address();
  std::size_t length = fits() ? operations.size() : piece_length(operations, piece_room());
  while (length < operations.size()) {
    const Label next_piece = new_label();
    add_piece(operations.first(length), next_piece);
    start_fresh_piece();
    define(next_piece);
    operations = operations.subspan(length);
    length = piece_length(operations, piece_room());
  }
  add_piece(operations, Label::none);
  check_capacity();
  code_.add_procedure({start, next_address(), name});
}

void Loader::add_piece(std::span<const Operation> operations, Label next_piece) {
  const CodeAddress piece_start = next_address();
  for (std::size_t index = 0; index < operations.size(); ++index) {
    const Operation& operation = operations[index];
    if (operation.is_instruction()) add_instruction(operation);
    if (operation.role == Role::label) define(operation.label);
    if (operation.role == Role::patch_site) add_site(operation);
    if (needs_padding(operations, index)) {
      add_instruction({.instruction = {.opcode = Opcode::Nothing}});
    }
  }
  fuse_piece();
  if (next_piece != Label::none) add_far_jump(next_piece);
  resolve_branches(piece_start);
}

void Loader::resolve_branches(CodeAddress piece_start) {
  std::unordered_map<Label, CodeAddress> exits;
  for (const auto [word, label] : branch_fixups_) {
    CodeAddress target = address(label);
    if (target < piece_start) {  // Defined in an earlier piece, or not yet.
      const auto [exit, is_new] = exits.try_emplace(label, next_address());
      if (is_new) add_far_jump(label);
      target = exit->second;
    }
    const auto target_word =
        (static_cast<std::uint32_t>(target) - static_cast<std::uint32_t>(start_)) /
        sizeof(Instruction);
    words_[word].offset = static_cast<std::int16_t>(target_word - word);
  }
  branch_fixups_.clear();
}

void Loader::add_instruction(const Operation& operation) {
  const OpcodeTraits& format = operation.format();
  const std::size_t word = words_.size();
  // One that has no origin is counted with the one before, unless that would give it a variable.
  if (operation.origin != OriginId::none || format.has(Feature::cell)) {
    code_.set_origin(next_address(), operation.origin);
  }
  instruction_words_.push_back(word);
  steps_.push_back(step_of(operation.instruction.opcode, operation.link));
  if (code_.load_watcher()) code_.load_watcher()(next_address(), steps_.back());

  words_.push_back(operation.instruction);
  if (format.has(Feature::data_word)) {
    Value data = Value::from_bits(operation.data);
    if (format.is_call()) data = ReturnWord{data}.returning_to(next_address() + 1).cell();
    words_.push_back(Instruction::from_data(data.bits()));
  }
  if (format.has(Feature::register_list))
    words_.push_back(std::bit_cast<Instruction>(operation.listed));

  if (format.branches()) {
    branch_fixups_.push_back({word, operation.label});
  } else if (operation.label != Label::none) {
    // A closure's header keeps its code where an instruction keeps `wide`.
    far_fixups_.push_back({format.has(Feature::code_address) ? word : word + 1, operation.label});
  }
}

void Loader::add_far_jump(Label target) {
  far_fixups_.push_back({words_.size(), target});
  words_.push_back({.opcode = Opcode::FarJump});
}

void Loader::add_site(const Operation& site) {
  const auto number = static_cast<std::uint32_t>(sites_.size());
  const Site last = sites_.back();
  Site added{.address = next_address(),
             .target = site.label,
             .older = *site.sites,
             .outermost = last.address == next_address() ? last.outermost : number,
             .prevailing = 0,
             .before = {}};
  const std::size_t count = std::min(added.before.size(), instruction_words_.size());
  std::ranges::transform(
      std::span{instruction_words_}.last(count), added.before.begin(),
      [&](std::size_t word) { return static_cast<std::uint8_t>(words_.size() - word); });
  sites_.push_back(added);
  *site.sites = PatchList{number};
}

void Loader::fuse_piece() {
  for (std::size_t index = 0; index < steps_.size(); ++index) {
    words_[instruction_words_[index]].opcode = fuse(std::span{steps_}.subspan(index));
  }
  instruction_words_.clear();
  steps_.clear();
}

void Loader::finish() {
  for (const auto [word, label] : far_fixups_) {
    words_[word].set_wide(static_cast<std::int32_t>(address(label)));
  }
  code_.write(start_, words_);
  far_fixups_ = std::vector<Fixup>{};
  words_ = std::vector<Instruction>{};
}

void Loader::patch(PatchList& sites) {
  while (sites != PatchList::empty) {
    const auto number = static_cast<std::uint32_t>(sites);
    const Site site = sites_[number];
    Site outermost = sites_[site.outermost];
    if (outermost.prevailing == 0 || number < outermost.prevailing) {
      outermost.prevailing = number;
      sites_.set(site.outermost, outermost);
      divert(site);
    }
    sites = site.older;
  }
}

void Loader::divert(const Site& site) {
  for (const std::uint8_t distance : site.before) {
    if (distance == 0) break;
    const CodeAddress before = site.address + -distance;
    Instruction instruction = *code_.read(before);
    instruction.opcode = unfused(instruction.opcode);
    code_.write(before, {&instruction, 1});
  }
  // Padded to the length of what it replaces, so that the code can still be read in order.
  const Instruction padding{.opcode = Opcode::Nothing};
  std::array words{Instruction{.opcode = Opcode::FarJump}, padding, padding};
  words[0].set_wide(static_cast<std::int32_t>(address(site.target)));
  const unsigned length = traits(unfused(code_.read(site.address)->opcode)).words;
  code_.write(site.address, std::span{words}.first(length));
}

}  // namespace mtvm::vm
