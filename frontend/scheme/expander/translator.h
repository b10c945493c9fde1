#pragma once

// One expansion, of a program, a form or a system definition.
//
// Hygiene is by renaming. A macro's template inserts aliases; an alias that nothing has bound means
// what the identifier that it renames meant where the macro was defined.
//
// Expansion is depth first, so the scopes in force are always one chain, and that of a macro's
// definition is part of it. So each identifier keeps its own stack of bindings, a scope is known by
// its depth, and finding a meaning does not depend on how many scopes there are.

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "frontend/core/restorer.h"
#include "frontend/scheme/expander/keyword.h"
#include "frontend/scheme/expander/syntax_data.h"
#include "frontend/scheme/expander/top_level.h"

namespace mtvm::frontend {

struct LexicalBinding {
  Meaning meaning;
  std::size_t depth;  // Zero for an alias that is defined at top level.
  LexicalBinding* shadowed;
};

// Its bindings are visible for as long as it lives.
class Scope {
 public:
  explicit Scope(Translator& translator);
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;
  ~Scope();

  [[nodiscard]] bool binds(const Identifier* name) const;
  void bind(Identifier* name, Meaning meaning);
  // These check that `name` is an identifier.
  core::Variable* bind_variable(Syntax* name);
  core::Variable* bind_distinct_variable(Syntax* name);

 private:
  Translator& translator_;
  std::size_t depth_;
  std::size_t bound_before_;
};

// Counts levels against max_nesting for as long as it lives.
class Nesting {
 public:
  Nesting(Translator& translator, const Syntax* where);

  void deepen(const Syntax* where);

 private:
  Translator& translator_;
  core::Restorer<std::size_t> level_;
};

class Translator {
 public:
  Translator(TopLevel& top_level, core::Batch& batch, Environment& environment);
  Translator(const Translator&) = delete;
  Translator& operator=(const Translator&) = delete;

  TopLevel& top_level() { return top_level_; }
  core::Arena& arena() { return batch_.arena; }
  core::Transaction& changes() { return batch_.changes; }
  SyntaxArena& syntax_arena() { return *syntax_; }
  Allowance& allowance() { return allowance_; }
  SyntaxData& data() { return data_; }
  Environment& environment() { return *environment_; }
  void enter(Environment& environment) { environment_ = &environment; }
  [[nodiscard]] std::size_t depth() const { return depth_; }

  // Input.
  Syntax* read(SourceCursor& cursor);
  std::vector<Syntax*> read_all(const Source& source, bool fold_case);

  // Meanings.
  Meaning resolve(Identifier* name) { return resolve(name, depth_); }
  // `free-identifier=?`, except that an unbound name is like any top-level one that is spelled so.
  bool same_meaning(Identifier* left, Identifier* right);
  // Whether it is the system's `else`, `=>`, `unquote` or the like.
  bool is_keyword(Syntax* syntax, std::string_view name) {
    return is_keyword(syntax, name, depth_);
  }
  // Expands the macro uses at a form's head, and returns the keyword that it then starts with.
  const Keyword* expand_head(Syntax*& form);
  [[nodiscard]] bool has_applied_users_macro() const { return has_applied_users_macro_; }
  // `rules` is seen from the scope at `depth`.
  const Macro* transformer(Syntax* rules, std::size_t depth);

  // Translation.
  core::Expression* expression(Syntax* form);
  // Like `expression`, but a procedure takes the name.
  core::Expression* value_for(Syntax* name, Syntax* form);
  core::Expression* sequence(std::span<Syntax*> forms, vm::SourcePosition position);
  core::Expression* assignment(Syntax* name, Syntax* value, vm::SourcePosition position);
  core::Expression* quotation(Syntax* datum);

  // Nodes.
  template <class Node, class... Arguments>
  core::Expression* make(vm::SourcePosition position, Arguments&&... arguments) {
    return arena().make<Node>(position, std::forward<Arguments>(arguments)...);
  }
  core::Expression* constant(vm::Value value, vm::SourcePosition position = {});
  core::Expression* unspecified() { return constant(vm::Value::unspecified()); }
  core::Expression* lambda(vm::Value name, core::Clause clause, vm::SourcePosition position);
  core::Expression* call_system(std::string_view name, std::span<core::Expression*> arguments,
                                vm::SourcePosition position);
  core::Expression* call_system(std::string_view name,
                                std::initializer_list<core::Expression*> arguments,
                                vm::SourcePosition position);
  core::Variable* variable(Identifier* name);
  core::Variable* temporary(std::string_view name = "value");
  vm::Value symbol(const Syntax* name) { return top_level_.names.symbol(name->identifier); }

  // Shapes. `expected` has its article.
  Use use(const Keyword* keyword, Syntax* form);
  std::span<Syntax*> elements(Syntax* list, std::string_view expected, std::size_t min = 0,
                              std::size_t max = Keyword::any_number);
  Identifier* identifier(Syntax* syntax);
  [[noreturn]] void wrong(std::string_view expected, Syntax* got);
  [[noreturn]] void wrong_use(const Keyword* keyword, Syntax* form);
  [[noreturn]] void fail(const std::string& message, const Syntax* where) const;

  // Whether user code has mentioned something that reaches its environment at run time.
  [[nodiscard]] bool is_reflective() const { return reflective_; }

  // Every global in a node goes through this, so that the batch gets the definitions that it needs.
  GlobalVariable* mention(GlobalVariable* global);
  [[nodiscard]] const std::vector<core::Global*>& mentioned() const { return mentioned_; }

  Environment& new_library_environment();
  // The translator is in the library's environment.
  void add_library(const std::string& name, Exports exports, core::Unit unit);
  // Completes the batch.
  void finish(core::Unit last);
  std::vector<std::string>& libraries_in_progress() { return libraries_in_progress_; }

 private:
  friend class Nesting;
  friend class Scope;

  // A meaning in some scope, or else a plain identifier to look up in an environment.
  struct Reference {
    const LexicalBinding* binding;
    Environment* environment;
  };
  // These three look from the scope at `depth`.
  Reference locate(Identifier* name, std::size_t depth);
  Meaning resolve(Identifier* name, std::size_t depth);
  bool is_keyword(Syntax* syntax, std::string_view name, std::size_t depth);
  Meaning variable_named(Syntax* name);
  void keep_for_batch(SyntaxStore& store);
  void note_unbound(const Syntax* name);
  core::Expression* call(Syntax* form);
  core::Expression* call_of_unbound(Syntax* form, core::Expression* procedure,
                                    std::span<Syntax*> operands);
  std::span<core::Expression*> arguments(std::span<Syntax*> operands);

  TopLevel& top_level_;
  core::Batch& batch_;
  Environment* environment_;
  std::shared_ptr<SyntaxStore> syntax_ = std::make_shared<SyntaxStore>();
  Allowance allowance_;
  SyntaxData data_;
  std::vector<Identifier*> bound_;  // By the scopes in force, innermost last.
  std::size_t depth_ = 0;
  std::size_t nesting_ = 0;
  bool reflective_ = false;
  bool has_applied_users_macro_ = false;
  // How many unbound names, and calls of anything but a global, have been translated. The operands
  // of unknown syntax nearly always add to it.
  std::size_t doubtful_forms_ = 0;
  std::vector<core::Global*> mentioned_;
  std::vector<std::string> libraries_in_progress_;
};

}  // namespace mtvm::frontend
