#include "vm/native/x86_64/translator.h"

#include <algorithm>
#include <bit>

#include "memory/check.h"
#include "vm/spaces/code_space.h"

namespace mtvm::vm::native::x86_64 {
namespace {

// Beyond this a piece takes on no more, and what it leads to is treated as cold.
constexpr std::size_t full_piece_bytes = std::size_t{64} << 10;
constexpr std::size_t jump_bytes = 5;

class X86Backend final : public Backend {
 public:
  explicit X86Backend(Workshop& workshop) : workshop_(workshop), gateway_(workshop) {}

  void run() override { std::bit_cast<void (*)()>(gateway_.enter)(); }
  Code translate_entry(CodeAddress address) override {
    return CodeTranslator{workshop_, gateway_}.translate_entry(address);
  }
  Code translate_landing(ReturnWord word) override {
    return CodeTranslator{workshop_, gateway_}.translate_landing(word);
  }
  Code translate_procedure(CodeAddress first_entry, unsigned argument_count) override {
    return CodeTranslator{workshop_, gateway_}.translate_procedure(first_entry, argument_count);
  }
  Code replace(SideExit& exit, const Note& note) override {
    return CodeTranslator{workshop_, gateway_}.replace(exit, note);
  }

 private:
  Workshop& workshop_;
  Gateway gateway_;
};

}  // namespace

CodeTranslator::CodeTranslator(Workshop& workshop, const Gateway& gateway)
    : workshop_(workshop), gateway_(gateway), emit_(workshop.memory.end()) {}

Code CodeTranslator::translate_entry(CodeAddress address) {
  begin_at(address);
  require_code_page(address, Reason::cold);
  // Native callers will bring their arguments in places, and should find a version that suits them.
  for (Place place = 0; place < argument_places; ++place) {
    if ((site_->live & only_register(place)) == 0) continue;
    places_.word(place, place);
    context_[place].is_stored = false;
  }
  return finish_at(address);
}

Code CodeTranslator::translate_landing(ReturnWord word) {
  if (word.address() == CodeSpace::underflow_stub) return translate_underflow();
  land(word);
  return finish_at(address_);
}

// Begins the code that a return comes to. The context has what is known of the caller's registers.
void CodeTranslator::land(ReturnWord word) {
  const unsigned result = word.distance() - 1;
  context_[result] = context_on_return(result).get(result);
  begin_at(word.address());
  context_.keep_only(site_->live);
  require_code_page(address_, Reason::unmapped_return);
  note_sequel();
}

Code CodeTranslator::finish_at(CodeAddress address) {
  graph_[address].is_join = true;
  go_to(address, Approach::calling);
  return finish_and_seal();
}

Code CodeTranslator::finish_and_seal() {
  const Code start = finish();
  workshop_.memory.seal();
  return start;
}

Code CodeTranslator::replace(SideExit& exit, const Note& note) {
  begin_at(exit.address);
  context_ = catalogue_.restore(exit.context);
  if (exit.version != nullptr) {
    exit.version->stub.reset();
    exit.version->code = emit_.here();
    next_ = exit.address;
  } else if (exit.reason == Reason::cold) {
    go_to(exit.address);
  } else {
    guesses_ = exit.guesses + 1;
    constexpr unsigned most_guesses = 4;
    is_hard_case_ = exit.reason == Reason::hard_case || guesses_ >= most_guesses;
    translate_instruction(exit.address, note);
  }
  const Code start = finish();
  for (const Code jump_end : std::exchange(exit.jumps, {})) patch(jump_end, start);
  // The stub becomes a jump too, for the rare paths that lead to it.
  constexpr std::array jump{std::byte{0xe9}};
  workshop_.memory.overwrite(exit.code, jump);
  patch(exit.code + jump_bytes, start);
  workshop_.memory.seal();
  return start;
}

void CodeTranslator::patch(Code jump_end, Code target) {
  const std::array distance{static_cast<std::int32_t>(target - jump_end)};
  workshop_.memory.overwrite(jump_end - sizeof distance, std::as_bytes(std::span{distance}));
}

Code CodeTranslator::finish() {
  translate_path();
  while (!edges_.empty() || !joins_.empty() || !callees_.empty()) {
    if (!edges_.empty()) {
      const Edge edge = edges_.back();
      edges_.pop_back();
      emit_.bind(edge.label);
      context_ = edge.context;
      go_to(edge.address);
    } else {
      const bool is_callee = joins_.empty();
      std::deque<Version*>& queue = is_callee ? callees_ : joins_;
      Version& version = *queue.front();
      queue.pop_front();
      if (version.code != nullptr || version.stub) continue;
      if (is_full()) {
        make_stub(version);
        continue;
      }
      if (is_callee) emit_.align(asmjit::AlignMode::kCode, 32);
      context_ = catalogue_.restore(version.context);
      go_to(version, is_callee ? Approach::calling : Approach::forward);
    }
    translate_path();
  }
  for (const auto& write_path : rare_paths_) write_path();
  for (const auto& [label, id] : stubs_) {
    emit_.bind(label);
    SideExit& exit = catalogue_[id];
    exit.code = emit_.here();
    if (exit.version != nullptr) exit.version->code = exit.code;
    emit_.mov(x86::eax, id);
    emit_.jmp(gateway_.exit);
  }
  emit_.align(asmjit::AlignMode::kCode, 32);

  const Code start = workshop_.memory.end();
  workshop_.memory.append(emit_.finished_code());
  for (std::size_t index = 0; index < stretches_.size(); ++index) {
    const Code end = index + 1 < stretches_.size() ? stretches_[index + 1].second : emit_.here();
    workshop_.watcher(stretches_[index].first, stretches_[index].second, end);
  }
  return start;
}

void CodeTranslator::translate_path() {
  while (next_) {
    const CodeAddress address = *std::exchange(next_, std::nullopt);
    // At a join this is the start of a version, to which a cold exit would only lead back.
    if (is_full() && !graph_[address].is_join) {
      begin_at(address);
      return exit_as_cold();
    }
    translate_instruction(address, workshop_.notebook[address]);
  }
}

void CodeTranslator::begin_at(CodeAddress address) {
  address_ = address;
  site_ = &graph_[address];
  instruction_ = site_->words[0];
  open_exits_.clear();
  places_.begin_instruction();
  if (workshop_.watcher && stretches_.empty()) stretches_.emplace_back(address, emit_.here());
}

void CodeTranslator::translate_instruction(CodeAddress address, const Note& note) {
  begin_at(address);
  note_ = note;
  const bool is_general = is_hard_case_ && !traits(instruction_.opcode).primitive.empty();
  if ((is_general ? call_general_function() : translate_opcode()) == Flow::next) {
    context_.keep_only(live_after());
    note_sequel();
    go_to(next_address());
  }
  guesses_ = 0;
  is_hard_case_ = false;
}

CodeTranslator::Flow CodeTranslator::translate_opcode() {
  using enum Opcode;
  const auto [opcode, a, b, c, d, offset] = instruction_;
  const Value data = site_->words[1].data();
  const std::int32_t wide = instruction_.wide();
  const Number small{.constant = Value::fixnum(instruction_.small())};
  constexpr std::int32_t car = car_displacement;
  constexpr std::int32_t cdr = cdr_displacement;
  constexpr std::int32_t fields = payload_displacement;

  switch (opcode) {
    case Move: places_.copy(a, b, wished_place()); return Flow::next;
    case Constant: places_.define_constant(a, instruction_.immediate()); return Flow::next;
    case LongConstant: places_.define_constant(a, data); return Flow::next;
    case Clear:
      for (RegisterSet left = registers_written(instruction_); left != 0; left &= left - 1) {
        places_.define_constant(std::countr_zero(left), Value::fixnum(0));
      }
      return Flow::next;
    case Nothing: return Flow::next;
    case Global: return load_global();
    case SetGlobal: return store_global();
    case Load: return load(wide);
    case Store: return store(a, b, [&] { return cell(instruction_.a, wide, Access::write); });
    case Initialize: places_.write(cell(a, wide, Access::write), b, rax); return Flow::next;

    case Make:
    case Make1:
    case Make2:
    case Make3:
    case Make4: return make();
    case Cons: return cons();
    case Car:
    case Cdr: require(b, Type::pair); return load(opcode == Car ? car : cdr);
    case Caar: return load_through(car, car);
    case Cadr: return load_through(cdr, car);
    case Cdar: return load_through(car, cdr);
    case Cddr: return load_through(cdr, cdr);
    case SetCar:
    case SetCdr:
      return store(a, b, [&] {
        require(instruction_.a, Type::pair);
        return cell(instruction_.a, instruction_.opcode == SetCar ? car : cdr, Access::write);
      });

    case Add:
    case Subtract:
    case Multiply:
    case Divide: return arithmetic(opcode, b, number_in(c));
    case AddConstant: return arithmetic(Add, b, {.constant = instruction_.immediate()});
    case Quotient:
    case Remainder:
    case Modulo: return divide_integers();

    case VectorLength: return length(Kind::vector);
    case StringLength: return length(Kind::narrow_string);
    case VectorRef:
    case VectorRefAt: return load_element(Kind::vector);
    case StringRef: return load_element(Kind::narrow_string);
    case ByteRef: return load_element(Kind::bytevector);
    case VectorSet:
      return store(a, c, [&] {
        return array_element(instruction_.a, instruction_.b, Kind::vector, Access::write);
      });
    case VectorSetAt:
      return store(a, b, [&] { return vector_element_at(instruction_.a, Access::write); });
    case ByteSet: return store_byte();
    case CharacterCode: return character_code();
    case RecordRef: require_object(b, Type::record, data.bits()); return load(fields + wide);
    case RecordSet:
      return store(a, b, [&] {
        require_object(instruction_.a, Type::record, data.bits());
        return cell(instruction_.a, fields + wide, Access::write);
      });
    case Primitive1:
    case Primitive2:
    case Primitive3:
    case PrimitiveN: return call_primitive();

    case IfFalse: return branch_on_same(a, Value::boolean(false));
    case IfNull: return branch_on_same(a, Value::null());
    case IfSameAs: return branch_on_same(a, data);
    case IfSame: return branch_on_same();
    case IfEqv:
    case IfAlike: return branch_on_equivalent();
    case IfSameCharacter:
      require(a, Type::character);
      require(b, Type::character);
      return branch_on_same();
    case IfPair: return branch_on_tag(Type::pair);
    case IfCharacter: return branch_on_tag(Type::character);
    case IfProcedure: return branch_on_tag(Type::closure);
    case IfSymbol: return branch_on_symbol();
    case IfVector: return branch_on_header(Type::vector, 0);
    case IfRecord: return branch_on_header(Type::record, data.bits());
    case IfNumber: return branch_on_number();
    case IfEven: return branch_on_even();
    case IfEqual: return compare(CondCode::kEqual, number_in(b));
    case IfLess: return compare(CondCode::kL, number_in(b));
    case IfAtMost: return compare(CondCode::kLE, number_in(b));
    case IfEqualTo: return compare(CondCode::kEqual, small);
    case IfBelow: return compare(CondCode::kL, small);
    case IfAbove: return compare(CondCode::kG, small);
    case IfNotAbove: return compare(CondCode::kLE, small);
    case IfNotBelow: return compare(CondCode::kGE, small);

    case Jump: go_to(address_ + offset); return Flow::elsewhere;
    case FarJump: {
      const CodeAddress target{instruction_.address()};
      require_code_page(target);
      go_to(target, target < address_ ? Approach::looping : Approach::forward);
      return Flow::elsewhere;
    }
    case Loop:
      require_no_attention(0);
      go_to(address_ + offset, Approach::looping);
      return Flow::elsewhere;
    case Call:
    case TailCall: return call_body(CodeAddress{instruction_.address()}, b);
    case CallClosure:
    case TailCallClosure: return call_closure();
    case Return: return return_value();
    default:  // It has no native form.
      if (!traits(opcode).primitive.empty() && !traits(opcode).has(Feature::data_word)) {
        return call_general_function();
      }
      emit_.jmp(exit_label(Reason::unusual));
      return Flow::elsewhere;
  }
}

void CodeTranslator::go_to(CodeAddress address, Approach approach) {
  const Decoded& site = graph_[address];
  context_.keep_only(site.live);
  if (!site.is_join) {
    next_ = address;
    return;
  }
  Version& version = choose_version(address, context_, approach);
  places_.conform(catalogue_.restore(version.context));
  go_to(version, approach);
}

// The values are in their places already.
void CodeTranslator::go_to(Version& version, Approach approach) {
  if (version.code != nullptr || version.stub) return emit_transfer(x86::Inst::kIdJmp, version);
  if (approach == Approach::looping) emit_.align(asmjit::AlignMode::kCode, 32);
  if (approach == Approach::calling && workshop_.watcher) {
    stretches_.emplace_back(version.address, emit_.here());
  }
  emit_.bind(labels_.at(&version));
  version.code = emit_.here();
  context_ = catalogue_.restore(version.context);
  next_ = version.address;
}

Version& CodeTranslator::choose_version(CodeAddress address, const Context& context,
                                        Approach approach) {
  Version& version = catalogue_.choose_version(address, context, approach);
  if (version.code == nullptr && !labels_.contains(&version)) {
    labels_[&version] = emit_.newLabel();
    (approach == Approach::calling ? callees_ : joins_).push_back(&version);
  }
  return version;
}

void CodeTranslator::emit_transfer(asmjit::InstId instruction, Version& version) {
  if (version.stub && instruction != x86::Inst::kIdCall) emit_.long_();
  if (version.code != nullptr) {
    emit_.emit(instruction, asmjit::Imm(version.code));
  } else {
    emit_.emit(instruction, labels_.at(&version));
  }
  if (version.stub) catalogue_[*version.stub].jumps.push_back(emit_.here());
}

void CodeTranslator::make_stub(Version& version) {
  version.stub = catalogue_.add({.address = version.address,
                                 .reason = Reason::cold,
                                 .context = version.context,
                                 .version = &version});
  stubs_.emplace_back(labels_.at(&version), *version.stub);
}

// The side that has been the commoner follows in line.
CodeTranslator::Flow CodeTranslator::branch(CondCode test, const std::function<void()>& learn) {
  const bool jumps_if_true = instruction_.d != 0;
  const auto side = [&](bool outcome) {
    const bool jumps = outcome == jumps_if_true;
    return std::pair{jumps ? address_ + instruction_.offset : next_address(),
                     note_.outcomes[jumps ? 1 : 0]};
  };
  const auto [if_true, true_count] = side(true);
  const auto [if_false, false_count] = side(false);
  const bool is_mostly_true = true_count == false_count ? !jumps_if_true : true_count > false_count;
  const Context unlearned = context_;
  if (!is_mostly_true && learn) learn();
  if (is_mostly_true) {
    branch_away(x86::negateCond(test), if_false, false_count);
  } else {
    branch_away(test, if_true, true_count);
  }
  context_ = unlearned;
  if (is_mostly_true && learn) learn();
  go_to(is_mostly_true ? if_true : if_false);
  return Flow::elsewhere;
}

CodeTranslator::Flow CodeTranslator::branch_on(bool test) {
  go_to(test == (instruction_.d != 0) ? address_ + instruction_.offset : next_address());
  return Flow::elsewhere;
}

void CodeTranslator::branch_away(CondCode condition, CodeAddress address, unsigned times_seen) {
  const Decoded& site = graph_[address];
  context_.keep_only(site.live);
  if (is_cold(times_seen)) {
    const ExitId id = catalogue_.add(
        {.address = address, .reason = Reason::cold, .context = catalogue_.save(context_)});
    emit_.j(condition, stubs_.emplace_back(emit_.newLabel(), id).first);
    catalogue_[id].jumps.push_back(emit_.here());
    return;
  }
  if (site.is_join) {
    Version& version = choose_version(address, context_, Approach::forward);
    if (!Placer::needs_moves(context_, catalogue_.restore(version.context))) {
      return emit_transfer(x86::Inst::jccFromCond(condition), version);
    }
  }
  edges_.push_back({emit_.newLabel(), address, context_});
  emit_.j(condition, edges_.back().label);
}

bool CodeTranslator::is_cold(unsigned count) const {
  return count == 0 && !workshop_.translates_cold_code;
}

bool CodeTranslator::is_full() const { return emit_.offset() > full_piece_bytes; }

const CodeTranslator::OpenExit& CodeTranslator::open_exit(Reason reason) {
  const auto open = std::ranges::find_if(open_exits_, [&](const OpenExit& each) {
    return catalogue_[each.id].reason == reason && each.evictions == places_.evictions() &&
           !each.is_stale;
  });
  if (open != open_exits_.end()) return *open;
  const ExitId id = catalogue_.add({.address = address_,
                                    .reason = reason,
                                    .guesses = guesses_,
                                    .context = catalogue_.save(context_)});
  open_exits_.push_back({id, stubs_.emplace_back(emit_.newLabel(), id).first, places_.evictions()});
  return open_exits_.back();
}

void CodeTranslator::jump_to_exit(asmjit::InstId instruction, Reason reason) {
  const OpenExit& exit = open_exit(reason);
  emit_.emit(instruction, exit.label);
  if (reason >= Reason::cold) catalogue_[exit.id].jumps.push_back(emit_.here());
}

void CodeTranslator::exit_if(CondCode condition, Reason reason) {
  jump_to_exit(x86::Inst::jccFromCond(condition), reason);
}

void CodeTranslator::exit_as_cold() { jump_to_exit(x86::Inst::kIdJmp, Reason::cold); }

void CodeTranslator::note_sequel() {
  for (const OpenExit& open : open_exits_) {
    SideExit& exit = catalogue_[open.id];
    if (exit.reason >= Reason::cold) continue;
    exit.sequel = emit_.here();
    exit.sequel_context = catalogue_.save(context_);
  }
  untagged_.reset();
}

CodeAddress CodeTranslator::next_address() const {
  return address_ + traits(instruction_.opcode).words;
}

RegisterSet CodeTranslator::live_after() const { return graph_[next_address()].live; }

// Where the result will be wanted, if it is soon passed on or returned; else where the register is.
Place CodeTranslator::wished_place() {
  constexpr unsigned lookahead = 8;
  const unsigned result = instruction_.a;
  CodeAddress address = next_address();
  for (unsigned count = 0; count < lookahead; ++count) {
    const Instruction later = graph_[address].words[0];
    const OpcodeTraits& format = traits(later.opcode);
    if (later.opcode == Opcode::Return && later.a == result) return 0;
    if (leaves_procedure(later.opcode)) {
      const unsigned first = format.is_call() ? later.a + 1 : 0;
      const bool is_closure = format.fields[2] == 'r' && later.c == result;
      const unsigned position = is_closure ? later.b : result - first;
      if (position < argument_places && (is_closure || position < later.b)) {
        return static_cast<Place>(position);
      }
      break;
    }
    if (format.branches() || format.has(Feature::dead_end) ||
        (format.writes() && later.a == result)) {
      break;
    }
    address = address + format.words;
  }
  const Place present = context_.get(result).word;
  if (present != nowhere || traits(instruction_.opcode).fields[1] != 'r') return present;
  return context_.get(instruction_.b).word;
}

// It may be an operand's place, so write it last.
Place CodeTranslator::take_result() {
  return places_.take_word(wished_place(), live_after() & ~only_register(instruction_.a));
}

CodeTranslator::Flow CodeTranslator::define_result(Place place, Type type, std::uint64_t detail) {
  places_.define({.index = instruction_.a, .type = type, .word = place, .detail = detail});
  return Flow::next;
}

asmjit::Operand CodeTranslator::word_or_constant(unsigned index) {
  if (const std::optional<std::int32_t> constant = places_.short_constant(index)) {
    return asmjit::Imm(*constant);
  }
  return word(index);
}

}  // namespace mtvm::vm::native::x86_64

std::unique_ptr<mtvm::vm::native::Backend> mtvm::vm::native::make_backend(Workshop& workshop) {
  return std::make_unique<x86_64::X86Backend>(workshop);
}
