// A language that knows nothing of Scheme can be run, and have its errors reported, through
// frontend/language.h alone.

#include <catch2/catch.hpp>

#include "frontend/diagnostics/outcome.h"
#include "frontend/language.h"
#include "frontend/session/session.h"

namespace mtvm::frontend {
namespace {

// Each character is a statement. A digit gives its value, and `!` raises 7.
class Digits final : public Language {
 public:
  explicit Digits(Session& session) : session_(session) {}

  Translation translate_program(const Source& source) override { return translate_entry(source); }
  Translation translate_entry(const Source& source) override {
    return [this, &source, offset = std::size_t{0}](core::Batch& batch) mutable {
      if (offset == source.text.size()) return false;
      batch.units = {{{statement(source, offset++, batch.arena)}}};
      session_.runtime().complete(batch, {&session_.runtime().global("raise")});
      return true;
    };
  }
  void recover() override { ++recoveries; }

  Explanation explain(const SourceError& error) override { return {error.what(), "try 0 to 9"}; }
  Explanation explain(vm::Value raised, const Backtrace& /*backtrace*/) override {
    return {"raised " + std::to_string(raised.as_fixnum())};
  }
  const SourceError* source_error_behind(vm::Value /*raised*/) override { return nullptr; }

  // There is no REPL in these tests.
  void print_result(vm::Value /*result*/, const std::function<vm::Sink&()>& /*line*/) override {}
  std::string show_translation(const Source& /*source*/) override { return ""; }
  std::vector<std::string> defined_names() override { return {}; }
  std::vector<std::string> completions(std::string_view /*word*/) override { return {}; }
  [[nodiscard]] const char* word_breaks() const override { return ""; }
  [[nodiscard]] std::unique_ptr<EntryScanner> scan(std::string_view /*text*/) const override {
    return nullptr;
  }
  [[nodiscard]] std::size_t indentation_after(std::string_view /*text*/) const override {
    return 0;
  }
  bool program_awaits_entry() override { return false; }

  int recoveries = 0;

 private:
  core::Expression* statement(const Source& source, std::size_t offset, core::Arena& arena) {
    const vm::SourcePosition position = source.position(offset);
    const auto number = [&](int value) -> core::Expression* {
      return arena.make<core::Constant>(position, vm::Value::fixnum(value));
    };
    const char letter = source.text[offset];
    if (letter >= '0' && letter <= '9') return number(letter - '0');
    if (letter != '!') throw SourceError("expected a digit", position);
    auto* raise = arena.make<core::GlobalReference>(position, &session_.runtime().global("raise"));
    return arena.make<core::Call>(position, raise, arena.list({number(7)}));
  }

  Session& session_;
};

const LanguageKind digits{{}, [](Session& session) -> std::unique_ptr<Language> {
                            return std::make_unique<Digits>(session);
                          }};

template <class Error>
std::string report_of(Session& session, const std::string& text) {
  try {
    session.run_program(session.sources().add("sums", text));
  } catch (const Error& error) {
    return report(session, error);
  }
  return "no error";
}

TEST_CASE("a session runs each part that its language translates") {
  Session session({.language = &digits});
  std::vector<std::int64_t> results;
  session.evaluate(session.sources().add("sums", "314"),
                   [&](vm::Value value) { results.push_back(value.as_fixnum()); });
  CHECK(results == std::vector<std::int64_t>{3, 1, 4});
}

TEST_CASE("errors are shown at their place, in the words of the session's language") {
  Session session({.language = &digits});
  CHECK(report_of<SourceError>(session, "1x") ==
        "sums:1:2: error: expected a digit\n    1 | 1x\n      |  ^\nhint: try 0 to 9\n");
  CHECK(report_of<vm::Uncaught>(session, "12!") ==
        "sums:1:3: error: raised 7\n    1 | 12!\n      |   ^\n");
  session.recover();
  CHECK(dynamic_cast<Digits&>(session.language()).recoveries == 1);
  CHECK(session.evaluate("5") == vm::Value::fixnum(5));
}

}  // namespace
}  // namespace mtvm::frontend
