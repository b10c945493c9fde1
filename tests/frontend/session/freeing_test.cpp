// Code, literals, variables, record types and symbols are freed once nothing reaches them, and not
// before. tests/scheme/freeing.scm has the second half for each kind of reference.

#include <fmt/core.h>

#include <catch2/catch.hpp>
#include <fstream>
#include <nlohmann/json.hpp>

#include "tests/support/process.h"

namespace mtvm::testing {
namespace {

using Options = std::vector<std::string>;

// Each round of one of these leaves only garbage. `i` is the number of the round.
struct Churn {
  const char* round;
  int quick_rounds;
  int full_rounds;
};

constexpr Churn reloads{R"((load "part.scm"))", 8'000, 100'000};
constexpr Churn evals{"(eval `(+ ,i 1 (car '(1 2))) (interaction-environment))", 50'000, 5'000'000};
constexpr Churn symbols{"(string->symbol (number->string i))", 1'000'000, 100'000'000};
constexpr Churn environments{
    "(eval `(begin (define (f n) (if (= n 0) ',(generate-uninterned-symbol) (f (- n 1)))) (f 2))"
    "      (environment '(scheme base)))",
    20'000, 1'000'000};

constexpr Churn names{
    "(let ((name (string->symbol (number->string i))))"
    "  (eval `(define ,name (let-syntax ((m (syntax-rules () ((_) ',name)))) (m)))"
    "        (environment '(scheme base))))",
    100'000, 1'000'000};

// Environments that their own variables and procedures refer to.
constexpr Churn cycles{
    "(let ((home (environment '(scheme base))))"
    "  (eval `(define self ,home) home)"
    "  (eval `(define (again) (list self ,home)) home))",
    20'000, 300'000};
// Environments that define a library and import it, plainly and by way of a macro.
constexpr Churn hosts{R"(
    (let ((home (environment '(scheme base))))
      (eval '(define (own) 1) home)
      (eval '(define-library (plain) (export one) (import (scheme base))
               (begin (define (one) 1)))
            home)
      (eval '(define-syntax write-library
               (syntax-rules ()
                 ((_ name) (define-library (written) (export name) (import (scheme base))
                             (begin (define (name) (own)))))))
            home)
      (eval '(write-library two) home)
      (eval '(import (plain) (written)) home)
      (unless (eval '(= (one) (two)) home) (error "wrong answer"))))",
                      8'000, 100'000};
constexpr Churn unbound_names{
    "(eval `(lambda () ,(string->symbol (number->string i))) (environment '(scheme base)))",
    200'000, 1'000'000};

constexpr const char* reloaded_text = R"(
  (define-record-type point (make-point x y) point? (x point-x) (y point-y))
  (define-library (counter) (export count count!) (import (scheme base))
    (begin (define count 0) (define (count!) (set! count (+ count 1)) "counted")))
  (import (counter))
  (count!)
  (define-syntax twice (syntax-rules () ((_ form) (begin "a literal" form form))))
  (define (ping n) (if (= n 0) '(ping done) (pong (- n 1))))
  (define (pong n) (if (= n 0) "pong done" (ping (- n 1))))
  (define origin (make-point 0 (twice (ping 4))))
  (unless (equal? (cons count (point-y origin)) '(1 ping done)) (error "wrong answer" (point-y origin))))";

nlohmann::json run_rounds(const Churn& churn, int rounds, Options options) {
  const TemporaryDirectory folder;
  folder.write("part.scm", reloaded_text);
  options.insert(options.end(),
                 {"--stats-json", "stats.json", "-e",
                  fmt::format("(do ((i 0 (+ i 1))) ((= i {})) {})", rounds, churn.round)});
  const Outcome outcome =
      run_mtvm(options, {.directory = folder.path(), .timeout = std::chrono::minutes{20}});
  REQUIRE(outcome.errors.empty());
  return nlohmann::json::parse(std::ifstream{folder.path() + "/stats.json"});
}

constexpr double some_pages = 16 << 10;

void check_level(const Churn& churn, int rounds, const Options& options) {
  CAPTURE(churn.round, options);
  const nlohmann::json tenth = run_rounds(churn, rounds / 10, options);
  const nlohmann::json whole = run_rounds(churn, rounds, options);
  for (const char* size : {"peak_symbol_bytes", "peak_code_bytes"}) {
    CAPTURE(size);
    CHECK(whole["gc"][size].get<double>() <= 1.25 * tenth["gc"][size].get<double>() + some_pages);
  }
}

// Collections come sooner with this, so that a short run sees many.
const Options small_nursery{"--nursery", "256K"};

TEST_CASE("the spaces stay level under reloads, evals and new symbols") {
  const Churn churn =
      GENERATE(reloads, evals, symbols, environments, names, cycles, hosts, unbound_names);
  check_level(churn, churn.quick_rounds, small_nursery);
}

TEST_CASE("the spaces stay level under very many of them", "[.full]") {
  const Churn churn =
      GENERATE(reloads, evals, symbols, environments, names, cycles, hosts, unbound_names);
  check_level(churn, churn.full_rounds, {});
}

TEST_CASE("the spaces stay level under stress") {
  const Churn churn = GENERATE(reloads, evals, environments, cycles, hosts);
  check_level(churn, churn.quick_rounds / 10, {"--gc-stress"});
  check_level(symbols, 50'000, {"--gc-stress"});
}

TEST_CASE("nodes find the same garbage, and every count is the same", "[nodes]") {
  const Churn churn = GENERATE(reloads, evals, symbols, environments, cycles);
  Options options = small_nursery;
  options.insert(options.end(), {"--heap-frames", "16", "--stack-frames", "2"});
  const nlohmann::json local = run_rounds(churn, churn.quick_rounds / 2, options);
  options.emplace_back("--distributed");
  const nlohmann::json remote = run_rounds(churn, churn.quick_rounds / 2, options);
  CAPTURE(churn.round);
  CHECK(remote["gc"]["major_on_nodes"] > 3);
  for (const char* size : {"peak_symbol_bytes", "peak_code_bytes", "major"}) {
    CHECK(remote["gc"][size] == local["gc"][size]);
  }
  for (const char* space : {"heap", "stack", "symbol", "code"}) {
    CHECK(remote["spaces"][space]["references"] == local["spaces"][space]["references"]);
  }
}

// Stress overwrites code as it is freed, so that any later use of it fails.
TEST_CASE("nothing that is reachable is freed, whoever marks", "[nodes]") {
  Options options = GENERATE(Options{}, Options{"--distributed", "--frames", "3"});
  options.insert(options.end(), {"--gc-stress", source_path("tests/scheme/freeing.scm")});
  CHECK_THAT(run_mtvm(options).output, Catch::EndsWith(" passed, 0 failed\n"));
}

// A small heap holds only a few dozen copies of a literal of this many bytes.
const std::string large_literal = '"' + std::string(1'000'000, 'x') + '"';

void check_runs_in_small_heap(const std::string& text) {
  const TemporaryDirectory folder;
  folder.write("part.scm", text);
  const Outcome outcome = run_mtvm(
      {"--max-heap", "64M", "-e",
       R"((do ((i 0 (+ i 1))) ((= i 500) (display (string-length (text)))) (load "part.scm")))"},
      {.directory = folder.path()});
  CHECK(outcome.errors.empty());
  CHECK(outcome.output == "1000000");
}

TEST_CASE("a file with large literals is reloaded 500 times in a heap of 64M") {
  check_runs_in_small_heap("(define (text) " + large_literal + ")");
}

TEST_CASE("the literals of a macro are freed with it") {
  const std::string rules = "(syntax-rules () ((_) " + large_literal + "))";
  check_runs_in_small_heap("(define (text) (let-syntax ((local " + rules + ")) (local)))");
  check_runs_in_small_heap("(define-syntax global " + rules + ") (define (text) (global))");
}

TEST_CASE("a profile names the lines of code that has been freed, and changes no count") {
  const TemporaryDirectory folder;
  folder.write("early.scm", "(define (fill)\n  (make-vector 5000 0))\n(fill)\n(define (fill) 0)");
  const auto run = [&](Options options) {
    options.insert(options.end(),
                   {"--frames", "4", "--stats-json", "stats.json", "-e",
                    R"((load "early.scm") (do ((i 0 (+ i 1))) ((= i 20000)) (eval i)))"});
    const Outcome outcome = run_mtvm(options, {.directory = folder.path()});
    const auto statistics = nlohmann::json::parse(std::ifstream{folder.path() + "/stats.json"});
    return std::pair{outcome.errors, statistics["spaces"]["symbol"]["references"]};
  };
  const auto [profile, references] = run({"--profile"});
  CHECK_THAT(profile, Catch::Contains("early.scm:2"));
  CHECK(references == run({}).second);
}

TEST_CASE("a library that a macro wrote follows the program's imports, and not a freed library") {
  // A use before the macro's makes the compiler assume the import, and later retract that.
  const char* earlier_use = GENERATE("", "(make)");
  const std::string program = fmt::format(R"(
    (eval 1)
    (define-library (a) (export make) (import (scheme base))
      (begin (define (count n) (if (= n 0) '() (cons n (count (- n 1)))))
             (define (make) (lambda (n) (count n)))))
    (import (a))
    {}
    (define-syntax define-user
      (syntax-rules ()
        ((_ name use) (define-library name (export use) (import (scheme base))
                        (begin (define (use n) (if (> n 100) (use (- n 1)) (make))))))))
    (define-user (user) use)
    (define-library (a) (export make) (import (scheme base)) (begin (define (make) 'new)))
    (import (a))
    (import (user))
    (display (use 3)))",
                                          earlier_use);
  CHECK(run_mtvm({"-e", program}).output == "new");
}

TEST_CASE("a variable that lasts keeps only the latest library that it was imported from") {
  const TemporaryDirectory folder;
  // The form that is the first to need vector-map lasts, and so does the variable that it reads.
  folder.write("part.scm", R"(
    (define-library (large) (export table reset!) (import (scheme base))
      (begin (define table (make-vector 100000 0)) (define (reset!) (set! table (vector)))))
    (import (large))
    (vector-map - table))");
  const Outcome outcome =
      run_mtvm({"--max-heap", "16M", "-e", R"((do ((i 0 (+ i 1))) ((= i 40)) (load "part.scm")))"},
               {.directory = folder.path()});
  CHECK(outcome.errors.empty());
}

TEST_CASE("counts repeat after environments full of macros have been freed") {
  const auto statistics = [] {
    return nlohmann::json::parse(run_mtvm({"--frames", "2", "--stats-json", "-", "-e", R"(
      (do ((round 0 (+ round 1))) ((= round 3))
        (let ((home (environment '(scheme base))))
          (do ((i 0 (+ i 1))) ((= i 100))
            (eval `(define-syntax ,(string->symbol (number->string i))
                     (syntax-rules () ((_) (list "a" "b" "c" "d" "e" "f" "g" "h"))))
                  home)))
        (collect-garbage)))"})
                                     .output)["spaces"]["symbol"]["references"];
  };
  const auto first = statistics();
  CHECK(first > 0);
  for (int run = 0; run < 6; ++run) CHECK(statistics() == first);
}

TEST_CASE("an error in reloaded code names its procedure and line") {
  const TemporaryDirectory folder;
  folder.write("part.scm", "(define (first-of x)\n  (car x))");
  const Outcome outcome = run_mtvm(
      {"--gc-stress", "-e", R"((do ((i 0 (+ i 1))) ((= i 300)) (load "part.scm")) (first-of 1))"},
      {.directory = folder.path()});
  CHECK_THAT(outcome.errors, Catch::Contains("part.scm:2:3") && Catch::Contains("first-of"));
}

// It fills the heap through a variable that only the running code can reach afterwards.
constexpr const char* filling = R"(
  (eval '(begin (define data '()) (let fill () (set! data (cons (make-vector 99 0) data)) (fill)))
        (environment '(scheme base))))";
constexpr const char* refilling = "(display (length (make-list 400000 0))) (collect-garbage)";

TEST_CASE("the code that filled the heap does not keep it full") {
  const std::string caught = fmt::format("(guard (e (#t (display \"full \"))) {})", filling);
  const Outcome program = run_mtvm({"--max-heap", "8M", "-e", caught + refilling});
  CHECK(program.errors.empty());
  CHECK(program.output == "full 400000");

  const Outcome repl =
      run_mtvm({"--max-heap", "8M"}, {.input = fmt::format("{}\n{}\n", filling, refilling)});
  CHECK_THAT(repl.errors, Catch::Contains("--max-heap"));
  CHECK(repl.errors.find("error:") == repl.errors.rfind("error:"));
  CHECK_THAT(repl.output, Catch::StartsWith("400000"));
}

TEST_CASE("a backtrace shows abandoned calls whose code has lost its data") {
  const TemporaryDirectory folder;
  folder.write("deep.scm", "(define (descend n)\n  (+ 1 (descend n)))\n(+ 1 (descend 0))");
  folder.write("other.scm", "(define (other) 0)");
  const Outcome outcome = run_mtvm({"--gc-stress", "--max-stack", "64K", "-e", R"(
    (define (tidy-and-raise e)
      (do ((i 0 (+ i 1))) ((= i 3) (raise e))
        (collect-garbage)
        (load "other.scm" (environment '(scheme base)))))
    (with-exception-handler tidy-and-raise
      (lambda () (load "deep.scm" (environment '(scheme base))))))"},
                                   {.directory = folder.path()});
  CHECK_THAT(outcome.errors, Catch::Contains("in descend, deep.scm:2:8"));
}

// Each text that `edit` writes is a different one, of about `padding` bytes.
std::string with_editor(int padding, const std::string& program) {
  return fmt::format(R"(
    (define padding (make-string {} #\space))
    (define (edit i)
      (call-with-output-file "edited.scm"
        (lambda (port)
          (write `(define-syntax version (syntax-rules () ((_) ,i))) port)
          (write '(define (current) (version)) port)
          (write-string padding port))))
    (define (reload times) (do ((i 0 (+ i 1))) ((= i times)) (edit i) (load "edited.scm")))
    {})",
                     padding, program);
}

TEST_CASE("the symbol space stays level while a file is edited and reloaded") {
  const auto peak_after = [](int times) {
    const TemporaryDirectory folder;
    const Outcome outcome = run_mtvm({"--nursery", "256K", "--stats-json", "-", "-e",
                                      with_editor(200'000, fmt::format("(reload {})", times))},
                                     {.directory = folder.path()});
    return nlohmann::json::parse(outcome.output)["gc"]["peak_symbol_bytes"].get<double>();
  };
  CHECK(peak_after(500) <= 1.25 * peak_after(50));
}

TEST_CASE("an old text is kept for whatever can still show it") {
  struct Case {
    const char* old_text;
    const char* afterwards;
    const char* shown;
  };
  const auto [old_text, afterwards, shown] = GENERATE(values<Case>({
      {"(define kept (list (lambda (x) (car x))))", "((car kept) 1)", "(lambda (x) (car x))"},
      {"(define-syntax kept (syntax-rules () ((_) (car 1))))", "(eval '(kept))", "((_) (car 1))"},
      {"(define-library (kept) (export f) (import (scheme base)) (begin (define (f x) (car x))))",
       "(import (kept)) (f 1)", "(define (f x) (car x))"},
      {R"((include "inner.scm"))", "(eval '(define-syntax again (broken)))", "inner.scm:1"},
      {"(reload 150) (collect-garbage) (car 'later)", "", "(car 'later)"},
  }));
  const TemporaryDirectory folder;
  folder.write("old.scm", old_text);
  folder.write("inner.scm", "(define-syntax broken (syntax-rules () ((_) (syntax-rules))))");
  Options options = GENERATE(Options{"--nursery", "256K"}, Options{"--gc-stress"});
  const std::string program =
      fmt::format(R"((load "old.scm") (collect-garbage) (reload 150) {})", afterwards);
  options.insert(options.end(), {"-e", with_editor(50'000, program)});
  CHECK_THAT(run_mtvm(options, {.directory = folder.path()}).errors, Catch::Contains(shown));
}

TEST_CASE("a listing names no procedure for a call that lies behind a patched site") {
  const std::string listing = run_mtvm({}, {.input = R"(
    (define (callee n) (if (= n 0) 0 (+ 1 (callee (- n 1)))))
    (define (caller n) (+ 1 (callee n)))
    ,disassemble caller
    (define callee 0)
    (collect-garbage)
    (define (stranger n) (if (= n 0) 0 (+ 1 (stranger (- n 1)))))
    ,disassemble caller
    )"})
                                  .output;
  const std::size_t second = listing.rfind("caller:");
  CHECK_THAT(listing.substr(0, second),
             Catch::Contains("(callee)") && !Catch::Contains("(unreachable)"));
  CHECK_THAT(listing.substr(second),
             Catch::Contains("(unreachable)") && Catch::Contains(" callee\n") &&
                 !Catch::Contains("(stranger)") && !Catch::Contains("(anonymous)"));
}

}  // namespace
}  // namespace mtvm::testing
