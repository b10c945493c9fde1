// The code generator's treatment of procedures: their entries, closures, calls and loops.

#include <algorithm>

#include "frontend/compiler/generate/generator.h"

namespace mtvm::frontend {

using vm::Label;

namespace {

// A callee may need two registers past its arguments before it is sure of room: for an empty rest
// list and its closure.
constexpr std::size_t callee_margin = 2;

StaticProcedure* static_callee(const Invocation& call) {
  StaticProcedure* callee = referenced_procedure(call.procedure);
  return callee != nullptr && callee->primitive == nullptr ? callee : nullptr;
}

// The variables that a group's closures hold.
std::vector<Variable*> closure_fields(const Group& group) {
  std::vector<Variable*> fields = group.captured;
  if (group.holders.size() > 1) {
    for (const Member* holder : group.holders) fields.push_back(holder->variable);
  }
  return fields;
}

vm::Header closure_header(std::size_t fields) {
  return vm::Header::closure({}, static_cast<std::uint32_t>(fields));
}

}  // namespace

std::vector<vm::Routine> Generator::generate(StaticProcedure& root, bool may_reenter) {
  ClosureAnalysis analysis{root, may_reenter};
  analysis_ = &analysis;
  for (Group& group : analysis.groups()) {
    for (Member* member : group.members) {
      member->labels = member->lambda == root.lambda ? builder_.labels_of(root)
                                                     : builder_.new_labels(*member->lambda);
    }
  }
  routines_.clear();
  for (Group& group : analysis.groups()) {
    if (group.kind == Group::Kind::loop) continue;
    for (Member* member : group.members) {
      generate_member(*member, member->lambda == root.lambda ? root.primitive : nullptr);
    }
  }
  for (const Group& group : analysis.groups()) {
    for (const Member* member : group.members) {
      if (!member->static_closure) continue;
      builder_.object().cells[static_cast<std::size_t>(*member->static_closure)] = {
          .kind = vm::CellUse::Kind::closure, .code = member->labels.entry};
    }
  }
  return std::move(routines_);
}

// A primitive, if there is one, takes the calls that no clause does.
void Generator::generate_member(Member& member, const vm::Primitive* primitive) {
  const std::span<core::Clause> clauses = member.lambda->clauses;
  Label entry = member.labels.entry;
  const auto start_routine = [&](vm::Convention convention, std::uint64_t data, bool is_last) {
    code_.clear();
    cold_code_.clear();
    place(entry);
    const bool is_quick = convention == vm::Convention::fixed && data <= vm::max_register_arguments;
    entry = is_last ? Label::none : builder_.new_label();
    vm::Operation& operation =
        emit(Opcode::Entry, is_quick ? static_cast<Register>(data) : vm::no_quick_entry,
             static_cast<Register>(convention));
    operation.data = data;
    operation.label = entry;
  };
  for (std::size_t index = 0; index < clauses.size(); ++index) {
    const core::Clause& clause = clauses[index];
    // No closure leads to a lifted procedure. Its callers pass it a rest list ready made, and what
    // it captures as further arguments.
    const bool is_lifted = member.group->kind == Group::Kind::lifted;
    const bool has_rest = clause.has_rest && !is_lifted;
    start_routine(has_rest ? vm::Convention::rest : vm::Convention::fixed,
                  clause.parameters.size() - (has_rest ? 1 : 0) +
                      (is_lifted ? member.group->captured.size() : 0),
                  primitive == nullptr && index + 1 == clauses.size());
    generate_clause(member, index);
    code_.insert(code_.end(), cold_code_.begin(), cold_code_.end());
    routines_.push_back({member.lambda->name, code_});
  }
  if (primitive != nullptr) {
    start_routine(vm::Convention::primitive, machine_.code().primitive_number(*primitive), true);
  } else if (clauses.empty()) {
    start_routine(vm::Convention::fixed, vm::impossible_argument_count, true);
  } else {
    return;
  }
  routines_.push_back({member.lambda->name, code_});
}

void Generator::generate_clause(Member& member, std::size_t index) {
  const core::Clause& clause = member.lambda->clauses[index];
  const Group& group = *member.group;
  const auto house_in_fields = [&](std::span<Variable* const> variables, vm::Tag tag) {
    const Register holder = take_register();
    for (std::size_t field = 0; field < variables.size(); ++field) {
      use_of(variables[field]).home = {holder, true, field_displacement(tag, field)};
    }
    return holder;
  };
  const auto house_in_registers = [&](std::span<Variable* const> variables) {
    for (const Variable* variable : variables) use_of(variable).home = {take_register()};
  };

  free_register_ = 0;
  if (clause.parameters.size() > vm::max_register_arguments) {
    house_in_fields(clause.parameters, vm::Tag::object);
  } else {
    house_in_registers(clause.parameters);
  }
  if (group.kind == Group::Kind::closure) {
    const Register closure = house_in_fields(closure_fields(group), vm::Tag::closure);
    if (const Variable* own = closure_variable(member)) use_of(own).home = {closure};
  } else {
    house_in_registers(group.captured);
  }

  lambda_ = member.lambda;
  body_label_ = member.labels.body(index);
  place(body_label_);
  generate(clause.body, Target::result());
}

// The cell gets its closure only once the root turns out to fit, and so the member has code.
vm::CellId Generator::static_closure(Member& member) {
  if (!member.static_closure) {
    member.static_closure =
        builder_.object().add_cell({vm::CellUse::Kind::literal, vm::Value::null()});
  }
  return *member.static_closure;
}

void Generator::generate_lambda(core::Lambda& lambda, Target target) {
  Member& member = analysis_->member_of(&lambda);
  const std::vector<Variable*>& captured = member.group->captured;
  if (captured.empty()) return generate_cell(static_closure(member), vm::OriginId::none, target);
  const Register closure = take_register();
  make_object(closure, closure_header(captured.size()), member.labels.entry, captured);
  deliver(closure, target);
}

void Generator::generate_letrec(core::Letrec& letrec, Target target) {
  Group& group = *use_of(letrec.bindings[0].variable).procedure->group;
  if (group.kind == Group::Kind::loop) return generate_loop(group, letrec.body, target);
  if (group.kind == Group::Kind::closure) make_closures(group);
  generate(letrec.body, target);
}

void Generator::make_closures(Group& group) {
  const std::size_t fields = closure_fields(group).size();
  for (const Member* holder : group.holders) {
    const Register closure = take_register();
    make_object(closure, closure_header(fields), holder->labels.entry, group.captured);
    use_of(holder->variable).home = {closure};
  }
  for (const Member* holder : group.holders) {
    for (std::size_t field = group.captured.size(); field < fields; ++field) {
      emit_wide(Opcode::Initialize, contents_of(holder->variable),
                contents_of(group.holders[field - group.captured.size()]->variable),
                field_displacement(vm::Tag::closure, field));
    }
  }
}

// The members' parameters share the registers that are free here.
void Generator::generate_loop(Group& group, Expression* body, Target target) {
  const Label end = builder_.new_label();
  for (Member* member : group.members)
    member->first_register = static_cast<Register>(free_register_);
  generate(body, target);
  for (Member* member : group.members) {
    const core::Restorer scope{free_register_};
    const core::Clause& clause = member->lambda->clauses[0];
    for (const Variable* parameter : clause.parameters) use_of(parameter).home = {take_register()};
    emit_jump(end);
    place(member->labels.body(0));
    member->is_placed = true;
    generate(clause.body, target);
  }
  place(end);
}

Member* Generator::known_callee(const Invocation& call) const {
  const Variable* variable = referenced_variable(call.procedure);
  return variable != nullptr ? use_of(variable).procedure : nullptr;
}

bool Generator::continues_loop(Expression* expression, int& budget) const {
  if (--budget < 0) return false;
  if (auto* call = as<Invocation>(expression)) {
    const Member* local = known_callee(*call);
    const StaticProcedure* global = static_callee(*call);
    return (local != nullptr && (local->is_placed || local->lambda == lambda_)) ||
           (global != nullptr && global->lambda == lambda_);
  }
  const auto* letrec = as<core::Letrec>(expression);
  if (letrec != nullptr &&
      use_of(letrec->bindings[0].variable).procedure->group->kind == Group::Kind::loop) {
    return true;
  }
  return any_child(expression, [&](Expression*& child) {
    return is_result_of(expression, child) && continues_loop(child, budget);
  });
}

void Generator::generate_call(Invocation& call, Target target) {
  const std::size_t count = call.arguments.size();
  if (StaticProcedure* global = static_callee(call);
      global != nullptr && direct_clause(*global->lambda, count) != nullptr) {
    return call_directly(call, *global->lambda, builder_.labels_of(*global), {}, target);
  }
  const Member* callee = known_callee(call);
  if (callee == nullptr || direct_clause(*callee->lambda, count) == nullptr) {
    return call_closure(call, target);
  }
  const Group& group = *callee->group;
  if (group.kind == Group::Kind::loop) {
    assign_in_parallel(callee->first_register, call.arguments, {});
    if (!callee->is_placed) return emit_jump(callee->labels.body(0));
    return jump_back(callee->labels.body(0), origin_of(call), callee->first_register + count);
  }
  std::span<Variable* const> extras = group.captured;
  if (group.kind == Group::Kind::closure) extras = {&closure_variable(*callee), 1};
  call_directly(call, *callee->lambda, callee->labels, extras, target);
}

void Generator::call_directly(Invocation& call, const core::Lambda& callee,
                              const CodeLabels& labels, std::span<Variable* const> extras,
                              Target target) {
  const core::Clause* clause = direct_clause(callee, call.arguments.size());
  const Label body = labels.body(static_cast<std::size_t>(clause - callee.clauses.data()));
  Expressions arguments = call.arguments;
  if (clause->has_rest) {
    const std::size_t required = clause->parameters.size() - 1;
    std::vector<Expression*> packed(arguments.begin(),
                                    arguments.begin() + std::ssize(clause->parameters) - 1);
    packed.push_back(nodes_.call(vm::Intrinsic::list, arguments.subspan(required)));
    arguments = nodes_.arena().copy(packed);
  }
  const auto count = static_cast<Register>(arguments.size() + extras.size());

  if (target.kind == Target::Kind::result) {
    assign_in_parallel(0, arguments, extras);
    if (body == body_label_) return jump_back(body, origin_of(call), count);
    vm::Operation& operation = emit(Opcode::TailCall, 0, count);
    operation.label = body;
    operation.origin = origin_of(call);
    return;
  }
  const Register base = take_register();
  push_arguments(arguments);
  for (Variable* extra : extras) {
    const auto place = static_cast<Register>(free_register_);
    const Register value = contents_of(extra);
    emit_move(place, value);
    if (value != place) take_register();
  }
  require_registers(free_register_ + callee_margin);
  vm::Operation& operation = emit(Opcode::Call, base, count);
  operation.label = body;
  operation.origin = origin_of(call);
  deliver(base, target);
}

// Into the next free registers, which it takes.
void Generator::push_arguments(Expressions arguments) {
  const unsigned first = free_register_;
  for (Expression* argument : arguments) {
    if (is_trivial(argument)) {
      take_register();
    } else {
      fresh_operand(argument);
    }
  }
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    if (is_trivial(arguments[index])) {
      generate(arguments[index], Target::in(static_cast<Register>(first + index)));
    }
  }
}

void Generator::call_closure(Invocation& call, Target target) {
  const auto count = static_cast<Register>(call.arguments.size());
  if (target.kind == Target::Kind::result) {
    std::vector<Expression*> values(call.arguments.begin(), call.arguments.end());
    const Variable* variable = referenced_variable(call.procedure);
    const bool stays_put = variable != nullptr && !variable->assigned && is_in_register(variable) &&
                           use_of(variable).home.holder >= count;
    if (!stays_put) values.push_back(call.procedure);
    const Register closure = stays_put ? use_of(variable).home.holder : count;
    assign_in_parallel(0, values, {});
    emit(Opcode::TailCallClosure, 0, count, closure).origin = origin_of(call);
    return;
  }
  const Register base = take_register();
  push_arguments(call.arguments);
  require_registers(free_register_ + callee_margin);
  const Register closure = operand(call.procedure);
  emit(Opcode::CallClosure, base, count, closure).origin = origin_of(call);
  deliver(base, target);
}

// Puts the values, and then the contents of `extras`, in the registers from `first` on, whose old
// contents they may use.
void Generator::assign_in_parallel(Register first, Expressions values,
                                   std::span<Variable* const> extras) {
  struct Transfer {
    Register to;
    Register from;
  };
  const auto needs_no_register = [](Expression* value) {
    return is_trivial(value) && referenced_variable(value) == nullptr;
  };
  const std::size_t end = first + values.size() + extras.size();
  require_registers(end + callee_margin);

  std::vector<Expression*> computed;
  std::ranges::remove_copy_if(values, std::back_inserter(computed), needs_no_register);
  const Operands sources = operands(computed);
  std::vector<Transfer> transfers;
  Register to = first;
  for (Expression* value : values) {
    if (!needs_no_register(value)) transfers.push_back({to, sources[transfers.size()]});
    ++to;
  }
  for (Variable* extra : extras) transfers.push_back({to++, contents_of(extra)});
  std::erase_if(transfers, [](const Transfer& transfer) { return transfer.to == transfer.from; });

  while (!transfers.empty()) {
    auto next = std::ranges::find_if(transfers, [&](const Transfer& transfer) {
      return std::ranges::count(transfers, transfer.to, &Transfer::from) == 0;
    });
    if (next == transfers.end()) {  // Only cycles are left.
      const std::size_t spare = std::max<std::size_t>(free_register_, end);
      require_registers(spare + 1);
      next = transfers.begin();
      emit_move(static_cast<Register>(spare), next->to);
      std::ranges::find(transfers, next->to, &Transfer::from)->from = static_cast<Register>(spare);
    }
    emit_move(next->to, next->from);
    transfers.erase(next);
  }
  for (std::size_t index = 0; index < values.size(); ++index) {
    if (needs_no_register(values[index])) {
      generate(values[index], Target::in(static_cast<Register>(first + index)));
    }
  }
}

// Every cycle in the code passes a safe point.
void Generator::jump_back(Label head, vm::OriginId origin, std::size_t registers_in_use) {
  auto& loop = emit(Opcode::Loop);
  loop.label = head;
  loop.origin = origin;
  emit(Opcode::SafePoint, static_cast<Register>(registers_in_use)).origin = origin;
  emit_jump(head);
}

}  // namespace mtvm::frontend
