#include "vm/code/layout.h"

#include <algorithm>
#include <limits>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "memory/check.h"
#include "vm/bytecode/return_word.h"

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

class Arranger {
 public:
  Arranger(const CodeObject& object, CodeAddress start, CodeSpace& code, bool is_trial = false)
      : code_(code), is_trial_(is_trial), layout_{.start = start, .labels = object.labels} {
    // Growing by steps would copy, and so touch, twice the memory of a large program.
    std::size_t operations = 0;
    for (const Routine& routine : object.routines) operations += routine.operations.size();
    layout_.words.reserve(2 * operations);
    layout_.stretches.reserve(operations);
    // For a small one, such as an `eval` makes, the steps would be most of the calls of malloc.
    const std::size_t few = std::min<std::size_t>(operations, 64);
    instruction_words_.reserve(few);
    steps_.reserve(few);
    layout_.cell_words.reserve(few);
  }

  void add_routine(const Routine& routine);
  CodeLayout finish();

 private:
  // A word that cannot be completed until its label is defined.
  struct Fixup {
    std::size_t word;
    Label label;
  };

  [[nodiscard]] CodeAddress next_address() const {
    return layout_.start + std::ssize(layout_.words);
  }
  Label new_label() {
    layout_.labels.emplace_back();
    return static_cast<Label>(layout_.labels.size() - 1);
  }
  CodeAddress& address(Label label) { return layout_.labels[static_cast<std::size_t>(label)]; }
  void define(Label label) { address(label) = next_address(); }
  [[nodiscard]] std::size_t room_in_page() const;
  [[nodiscard]] std::size_t piece_room() const;
  void skip_to_next_page();
  void add_piece(std::span<const Operation> operations, Label next_piece);
  void add_instruction(const Operation& operation);
  void add_far_jump(Label target);
  void add_site(const Operation& site);
  void fuse_piece();
  void resolve_branches(CodeAddress piece_start);

  CodeSpace& code_;
  bool is_trial_;  // The code will not be loaded at these addresses.
  CodeLayout layout_;
  std::vector<Fixup> far_fixups_;
  // For the piece that is being added.
  std::vector<std::size_t> instruction_words_;
  std::vector<Step> steps_;
  std::vector<Fixup> branch_fixups_;
};

std::size_t Arranger::room_in_page() const {
  return code_.pager().bytes_left_in_page(static_cast<std::uint32_t>(next_address())) /
         sizeof(Instruction);
}

std::size_t Arranger::piece_room() const { return std::min(room_in_page(), max_piece_words); }

void Arranger::skip_to_next_page() {
  layout_.words.resize(layout_.words.size() + room_in_page(),
                       Instruction{.opcode = Opcode::Nothing});
}

void Arranger::add_routine(const Routine& routine) {
  std::span<const Operation> operations = routine.operations;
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
  layout_.routines.push_back({start, next_address(), routine.name});
}

void Arranger::add_piece(std::span<const Operation> operations, Label next_piece) {
  const CodeAddress piece_start = next_address();
  for (std::size_t index = 0; index < operations.size(); ++index) {
    const Operation& operation = operations[index];
    if (operation.is_instruction()) add_instruction(operation);
    if (operation.role == Role::label) define(operation.label);
    if (operation.role == Role::patch_site) add_site(operation);
    if (needs_padding(operations, index)) {
      add_instruction(Operation{.instruction = {.opcode = Opcode::Nothing}});
    }
  }
  fuse_piece();
  if (next_piece != Label::none) add_far_jump(next_piece);
  resolve_branches(piece_start);
}

void Arranger::resolve_branches(CodeAddress piece_start) {
  std::unordered_map<Label, CodeAddress> exits;
  for (const auto [word, label] : branch_fixups_) {
    CodeAddress target = address(label);
    if (target < piece_start) {  // It is defined in an earlier piece, or is not defined yet.
      const auto [exit, is_new] = exits.try_emplace(label, next_address());
      if (is_new) add_far_jump(label);
      target = exit->second;
    }
    const auto target_word =
        (static_cast<std::uint32_t>(target) - static_cast<std::uint32_t>(layout_.start)) /
        sizeof(Instruction);
    layout_.words[word].offset = static_cast<std::int16_t>(target_word - word);
  }
  branch_fixups_.clear();
}

void Arranger::add_instruction(const Operation& operation) {
  const OpcodeTraits& format = operation.format();
  const std::size_t word = layout_.words.size();
  // An instruction with no origin shares that of the one before. One that names a cell may not,
  // since an error in it would then be blamed on the earlier instruction's variable.
  const OriginId before =
      layout_.stretches.empty() ? OriginId::none : layout_.stretches.back().origin;
  if (operation.origin != before &&
      (operation.origin != OriginId::none || format.has(Feature::cell))) {
    layout_.stretches.push_back({next_address(), operation.origin});
  }
  if (format.has(Feature::cell)) layout_.cell_words.push_back(word);
  instruction_words_.push_back(word);
  steps_.push_back(step_of(operation.instruction.opcode, operation.link));
  if (!is_trial_ && code_.load_watcher()) code_.load_watcher()(next_address(), steps_.back());

  layout_.words.push_back(operation.instruction);
  if (format.has(Feature::data_word)) {
    Value data = Value::from_bits(operation.data);
    if (format.is_call()) data = ReturnWord{data}.returning_to(next_address() + 1).cell();
    layout_.words.push_back(Instruction::from_data(data.bits()));
  }
  if (format.has(Feature::register_list))
    layout_.words.push_back(std::bit_cast<Instruction>(operation.listed));

  if (format.branches()) {
    branch_fixups_.push_back({word, operation.label});
  } else if (operation.label != Label::none) {
    // A closure's header keeps its code where an instruction keeps `wide`.
    far_fixups_.push_back({format.has(Feature::code_address) ? word : word + 1, operation.label});
  }
}

void Arranger::add_far_jump(Label target) {
  far_fixups_.push_back({layout_.words.size(), target});
  layout_.words.push_back({.opcode = Opcode::FarJump});
}

void Arranger::add_site(const Operation& site) {
  CodeLayout::PlannedSite added{next_address(), site.label, site.data, {}};
  const std::size_t count = std::min(added.before.size(), instruction_words_.size());
  std::ranges::transform(
      std::span{instruction_words_}.last(count), added.before.begin(),
      [&](std::size_t word) { return static_cast<std::uint8_t>(layout_.words.size() - word); });
  layout_.sites.push_back(added);
}

void Arranger::fuse_piece() {
  for (std::size_t index = 0; index < steps_.size(); ++index) {
    layout_.words[instruction_words_[index]].opcode = fuse(std::span{steps_}.subspan(index));
  }
  instruction_words_.clear();
  steps_.clear();
}

CodeLayout Arranger::finish() {
  for (const auto [word, label] : far_fixups_) {
    MTVM_CHECK(address(label) != CodeAddress{}, "an object defines or imports each label in use");
    layout_.words[word].set_wide(static_cast<std::int32_t>(address(label)));
  }
  return std::move(layout_);
}

}  // namespace

std::uint64_t room_for(const CodeObject& object, CodeSpace& code) {
  // An object that lies within a page needs no padding, wherever in the page it starts.
  const std::uint64_t page_size = code.pager().page_size();
  const std::size_t most = std::min(page_size / sizeof(Instruction), max_piece_words);
  std::size_t words = 0;
  for (const Routine& routine : object.routines) words += total_words(routine.operations, most);
  if (words <= most) return words * sizeof(Instruction);

  // Any other starts a page, and is laid out alike whichever page that is.
  Arranger trial{object, static_cast<CodeAddress>(page_size), code, true};
  for (const Routine& routine : object.routines) trial.add_routine(routine);
  return std::max(page_size, trial.finish().words.size() * sizeof(Instruction));
}

CodeLayout lay_out(const CodeObject& object, CodeAddress start, CodeSpace& code) {
  Arranger arranger{object, start, code};
  for (const Routine& routine : object.routines) arranger.add_routine(routine);
  return arranger.finish();
}

}  // namespace mtvm::vm
