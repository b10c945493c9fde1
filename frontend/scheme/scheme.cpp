#include "frontend/scheme/scheme.h"

#include <algorithm>
#include <array>

#include "frontend/primitives/host_functions.h"
#include "frontend/primitives/paging.h"
#include "frontend/scheme/hints/hints.h"
#include "frontend/scheme/reader/form_scanner.h"
#include "frontend/session/session.h"
#include "vm/io/port.h"
#include "vm/printer/printer.h"
#include "vm/spaces/code_space.h"
#include "vm/text/utf8.h"

namespace mtvm::frontend {
namespace {

bool takes_body(std::string_view keyword) {
  constexpr auto keywords = std::to_array<std::string_view>(
      {"begin", "case", "case-lambda", "do", "fluid-let", "guard", "lambda", "parameterize",
       "receive", "syntax-rules", "unless", "when"});
  return keyword.starts_with("define") || keyword.starts_with("let") ||
         std::ranges::find(keywords, keyword) != keywords.end();
}

std::size_t column_of(std::string_view text, std::size_t offset) {
  const std::string_view before = text.substr(0, offset);
  return std::ranges::count_if(before.substr(before.rfind('\n') + 1),
                               [](char byte) { return !vm::is_continuation_byte(byte); });
}

class Scheme final : public Language {
 public:
  explicit Scheme(Session& session)
      : session_(session), machine_(session.machine()), expander_(expander_of(session)) {}

  Translation translate_program(const Source& source) override {
    return translation_of(expander_.open_program(source));
  }
  Translation translate_entry(const Source& source) override {
    return translation_of(expander_.open_interactive(source));
  }
  void recover() override {
    expander_.forget_unfinished_libraries();
    vm::reset_current_ports(machine_);
  }

  Explanation explain(const SourceError& error) override {
    return explain_with_hint(session_, error);
  }
  Explanation explain(vm::Value raised, const Backtrace& backtrace) override {
    return explain_with_hint(session_, raised, backtrace);
  }
  const SourceError* source_error_behind(vm::Value raised) override {
    return expander_.fault_behind(vm::describe_raised(machine_, raised));
  }

  void print_result(vm::Value result, const std::function<vm::Sink&()>& start_line) override {
    if (result == vm::Value::unspecified()) return;
    vm::Heap& heap = machine_.heap();
    const bool is_several = heap.is(result, vm::Kind::values);
    const std::uint64_t count = is_several ? heap.header(result).length() : 1;
    for (std::uint64_t index = 0; index < count; ++index) {
      vm::Sink& line = start_line();
      vm::print(machine_, is_several ? heap.field(result, index) : result, vm::PrintStyle::write,
                line);
      line.put('\n');
    }
  }
  std::string show_translation(const Source& source) override {
    return expander_.show_expansion(source);
  }
  std::vector<std::string> defined_names() override { return expander_.defined_names(); }

  // A comma is no word break, since the REPL's commands start with one. So a word may begin with
  // the `,` or `,@` of a quasiquotation.
  std::vector<std::string> completions(std::string_view word) override {
    const std::string_view unquote = word.substr(0, word.find_first_not_of(",@"));
    std::vector<std::string> names = expander_.names_starting_with(word.substr(unquote.size()));
    for (std::string& name : names) name.insert(0, unquote);
    return names;
  }
  [[nodiscard]] const char* word_breaks() const override { return " \t\n\"'`()[];|"; }

  [[nodiscard]] std::unique_ptr<EntryScanner> scan(std::string_view text) const override {
    return std::make_unique<FormScanner>(text);
  }

  // A body is indented by two, operands go under the first operand, and data under the first
  // element.
  [[nodiscard]] std::size_t indentation_after(std::string_view text) const override {
    const FormScanner scanner(text);
    if (!scanner.in_code() || scanner.open_brackets().empty()) return 0;
    const std::size_t opener = scanner.open_brackets().back();
    const std::string_view head = leading_word(text.substr(opener + 1));
    if (takes_body(head)) return column_of(text, opener) + 2;
    const std::size_t operand = text.find_first_not_of(' ', opener + 1 + head.size());
    const bool has_operand = !head.empty() && operand != std::string_view::npos &&
                             text[operand] != '\n' && text[operand] != ';';
    return has_operand ? column_of(text, operand) : column_of(text, opener) + 1;
  }

  // A program that calls `read` wants Scheme, as an evaluator that the user has written does.
  bool program_awaits_entry() override {
    const vm::CodeSpace& code = machine_.code();
    const vm::Primitive* running = code.origin(code.current()).primitive;
    return running != nullptr && running == expander_.global("read").primitive;
  }

 private:
  Translation translation_of(Script script) {
    return
        [this, script](core::Batch& batch) mutable { return expander_.expand_next(script, batch); };
  }

  Session& session_;
  vm::Machine& machine_;
  Expander& expander_;
};

std::unique_ptr<Language> make_scheme(Session& session) {
  return std::make_unique<Scheme>(session);
}

constexpr auto scheme_suffixes = std::to_array<std::string_view>({".scm", ".sld"});

}  // namespace

const LanguageKind scheme_language{scheme_suffixes, make_scheme};

std::unique_ptr<Expander> make_expander(vm::Machine& machine, Sources& sources, Compiler& compiler,
                                        std::vector<std::string> search_path) {
  std::vector tables{paging_primitives(), eval_primitives(), read_primitives(), host_primitives()};
  tables.insert(tables.end(), vm::primitive_tables().begin(), vm::primitive_tables().end());
  return std::make_unique<Expander>(machine, sources, compiler, tables, std::move(search_path));
}

Expander& expander_of(Session& session) { return dynamic_cast<Expander&>(session.runtime()); }

}  // namespace mtvm::frontend
