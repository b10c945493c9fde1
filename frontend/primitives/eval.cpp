// The primitives under `eval` and `load` (frontend/library/eval.scm). They know an environment, or
// a file being loaded, by its number.

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "frontend/expander/file_search.h"
#include "frontend/expander/forms/inclusion.h"
#include "frontend/expander/libraries/unit_builder.h"
#include "vm/primitives/arguments.h"

namespace mtvm::frontend {
namespace {

using vm::Value;

TopLevel& top_level_of(vm::Machine& machine) { return *machine.state<TopLevelLink>().top_level; }

Environment& numbered_environment(TopLevel& top_level, Value number) {
  return number.is_false()
             ? top_level.interaction_environment()
             : top_level.environments[vm::expect_index(number, top_level.environments.size())];
}

Script& numbered_script(TopLevel& top_level, Value number) {
  return top_level.scripts[vm::expect_index(number, top_level.scripts.size())];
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
    if (location) top_level.raised_fault.emplace(error, message);
    throw vm::Error(message, {},
                    cause == SourceError::Cause::syntax ? vm::ErrorKind::general
                    : cause == SourceError::Cause::file ? vm::ErrorKind::file
                                                        : vm::ErrorKind::read);
  }
}

Value new_environment(vm::Machine& machine) {
  TopLevel& top_level = top_level_of(machine);
  top_level.new_environment(core::Global::Owner::program);
  return vm::from_size(top_level.environments.size() - 1);
}

Value share_environment(vm::Machine& machine, Value number) {
  numbered_environment(top_level_of(machine), number).share();
  return number;
}

// A thunk, or #f if the environment is shared and the datum needs one of its own.
Value compile_datum(vm::Machine& machine, Value datum, Value environment) {
  TopLevel& top_level = top_level_of(machine);
  return raising_scheme_errors(top_level, [&] {
    core::Arena arena;
    Translator translator(top_level, arena, numbered_environment(top_level, environment));
    UnitBuilder builder(translator);
    try {
      builder.add(translator.data().from_value(datum, translator.syntax_arena()));
      std::vector<core::Unit> units = translator.take_units(builder.finish(false));
      return top_level.compiler.compile(units, arena);
    } catch (const EnvironmentIsShared&) {
      return Value::boolean(false);
    }
  });
}

// `loader` is the file being loaded that asks for this one, or #f.
Value open_script(vm::Machine& machine, Value file, Value environment, Value loader) {
  TopLevel& top_level = top_level_of(machine);
  const std::string path = vm::to_utf8(machine.heap(), file);
  vm::SourcePosition near{};
  if (!loader.is_false()) near = numbered_script(top_level, loader).source->position(0);
  std::error_code unreadable;
  const bool is_here = std::filesystem::exists(path, unreadable);
  return raising_scheme_errors(top_level, [&] {
    const Source& source = top_level.sources.add_file(
        is_here ? path : find_file(top_level, path, near).value_or(path));
    top_level.scripts.push_back({&source, &numbered_environment(top_level, environment), false});
    return vm::from_size(top_level.scripts.size() - 1);
  });
}

// A thunk for the next form, or #f at the end.
Value compile_next(vm::Machine& machine, Value number) {
  TopLevel& top_level = top_level_of(machine);
  Script& script = numbered_script(top_level, number);
  return raising_scheme_errors(top_level, [&] {
    core::Arena arena;
    std::vector<core::Unit> units = top_level.expand_next(script, arena);
    return units.empty() ? Value::boolean(false) : top_level.compiler.compile(units, arena);
  });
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
    vm::primitive<share_environment>("%share-environment!", vm::library::internal),
    vm::primitive<compile_datum>("%compile-datum", vm::library::internal, vm::Effect::machine),
    vm::primitive<open_script>("%open-script", vm::library::internal),
    vm::primitive<compile_next>("%compile-next", vm::library::internal, vm::Effect::machine),
    vm::primitive<feature_list>("features", vm::library::base),
};

}  // namespace

vm::PrimitiveTable eval_primitives() { return eval_table; }

}  // namespace mtvm::frontend
