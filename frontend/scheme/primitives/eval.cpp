// The primitives under `eval` and `load` (frontend/scheme/library/eval.scm). They know an
// environment by a handle, and a place in a file that is being loaded by a pair: its position, and
// whether case is folded there.

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <iterator>

#include "frontend/compiler/compiler.h"
#include "frontend/primitives/handles.h"
#include "frontend/primitives/paging.h"
#include "frontend/scheme/expander/file_search.h"
#include "frontend/scheme/expander/forms/inclusion.h"
#include "frontend/scheme/expander/libraries/unit_builder.h"
#include "frontend/scheme/scheme.h"
#include "memory/paged_memory.h"
#include "vm/code/loader.h"
#include "vm/primitives/arguments.h"

namespace mtvm::frontend {
namespace {

using vm::Value;

TopLevel& top_level_of(vm::Machine& machine) { return *machine.state<TopLevelLink>().top_level; }

Value compile_for_eval(vm::Machine& machine, core::Batch& batch) {
  return machine.state<TopLevelLink>().compiler->compile(batch, Compiler::Purpose::eval);
}

// #f stands for the interaction environment.
Environment& environment_of(vm::Machine& machine, Value handle) {
  if (handle.is_false()) return top_level_of(machine).interaction_environment();
  Environment& environment = *machine.state<Handles<Environment*>>().at(handle);
  environment.note_handle(handle);
  return environment;
}

vm::SourcePosition position_of(vm::Heap& heap, Value place) {
  return static_cast<vm::SourcePosition>(heap.car(place).as_fixnum());
}

Value position_number(vm::SourcePosition position) {
  return vm::from_size(static_cast<std::size_t>(position));
}

// Turns faults in the code into errors that a program can handle.
template <class Work>
Value raising_scheme_errors(TopLevel& top_level, Work work) {
  try {
    return work();
  } catch (const SourceError& error) {
    const auto location = top_level.sources.locate(error.position());
    const SourceError::Cause cause = error.cause();
    const std::string message =
        location ? fmt::format("{}: {}", location->label(), error.what()) : error.what();
    if (location) {
      top_level.raised_fault.emplace(error, message);
      top_level.raised_fault_text = top_level.sources.hold(error.position());
    }
    throw vm::Error(message, {},
                    cause == SourceError::Cause::syntax ? vm::ErrorKind::general
                    : cause == SourceError::Cause::file ? vm::ErrorKind::file
                                                        : vm::ErrorKind::read);
  }
}

Value new_environment(vm::Machine& machine) {
  TopLevel& top_level = top_level_of(machine);
  const auto [keeper, anchor] = machine.state<vm::Loader>().add_keeper();
  top_level.new_environment().set_keeper(keeper);
  const auto added = std::prev(top_level.environments.end());
  // Code that was compiled in an environment still runs after that has been freed.
  const Value handle = machine.state<Handles<Environment*>>().add(
      &*added, [&top_level, added] { top_level.environments.erase(added); });
  machine.heap().set_cdr(handle, anchor);
  return handle;
}

Value share_environment(vm::Machine& machine, Value handle) {
  environment_of(machine, handle).share();
  return handle;
}

// A thunk, or #f if the environment is shared and the datum needs one of its own.
Value compile_datum(vm::Machine& machine, Value datum, Value environment) {
  TopLevel& top_level = top_level_of(machine);
  return raising_scheme_errors(top_level, [&] {
    top_level.tidy(nullptr);
    core::Batch batch;
    Translator translator(top_level, batch, environment_of(machine, environment));
    UnitBuilder builder(translator);
    try {
      builder.add(translator.data().from_value(datum, translator.syntax_arena()));
      translator.finish(builder.finish(false));
      return compile_for_eval(machine, batch);
    } catch (const EnvironmentIsShared&) {
      return Value::boolean(false);
    }
  });
}

// The start of a file. `loader` is a place in the one that asks for it, or #f.
Value open_script(vm::Machine& machine, Value file, Value loader) {
  TopLevel& top_level = top_level_of(machine);
  vm::Heap& heap = machine.heap();
  const std::string path = vm::to_system_name(heap, file);
  const vm::SourcePosition near =
      loader.is_false() ? vm::SourcePosition::unknown : position_of(heap, loader);
  std::error_code unreadable;
  const bool is_here = std::filesystem::exists(path, unreadable);
  return raising_scheme_errors(top_level, [&] {
    const Source& source = top_level.sources.add_file(
        is_here ? path : find_file(top_level, path, near).value_or(path));
    if (mentions_paging_stats(source.text)) machine.memory().set_observed(true);
    const Value place = heap.cons(position_number(source.position(0)), Value::boolean(false));
    // A continuation may come back for the rest of the text for as long as the place lives.
    machine.collector().watch(place, [text = top_level.sources.hold(source.position(0))] {});
    return place;
  });
}

// A thunk for the form at `place`, which moves past it; or #f at the end.
Value compile_next(vm::Machine& machine, Value place, Value environment) {
  TopLevel& top_level = top_level_of(machine);
  vm::Heap& heap = machine.heap();
  Script script{position_of(heap, place), &environment_of(machine, environment), false,
                heap.cdr(place).is_true()};
  return raising_scheme_errors(top_level, [&] {
    core::Batch batch;
    const bool has_form = top_level.expand_next(script, batch);
    heap.set_car(place, position_number(script.next));
    heap.set_cdr(place, Value::boolean(script.fold_case));
    return has_form ? compile_for_eval(machine, batch) : Value::boolean(false);
  });
}

// A number that changes whenever a library's name comes to mean something else.
Value library_changes(vm::Machine& machine) {
  return vm::from_size(top_level_of(machine).library_changes);
}

Value feature_list(vm::Machine& machine) {
  Value list = Value::null();
  std::for_each(features.rbegin(), features.rend(), [&](std::string_view feature) {
    list = machine.heap().cons(machine.symbols().intern(feature), list);
  });
  return list;
}

constexpr std::array eval_table{
    vm::primitive<new_environment>("%new-environment", vm::library::internal),
    vm::primitive<share_environment>("%share-environment!", vm::library::internal,
                                     vm::Effect::mutates),
    vm::primitive<compile_datum>("%compile-datum", vm::library::internal, vm::Effect::machine)
        .with(vm::Trait::captures),
    vm::primitive<open_script>("%open-script", vm::library::internal, vm::Effect::machine),
    vm::primitive<compile_next>("%compile-next", vm::library::internal, vm::Effect::machine)
        .with(vm::Trait::captures),
    vm::primitive<library_changes>("%library-changes", vm::library::internal),
    vm::primitive<feature_list>("features", vm::library::base),
};

}  // namespace

vm::PrimitiveTable eval_primitives() { return eval_table; }

}  // namespace mtvm::frontend
