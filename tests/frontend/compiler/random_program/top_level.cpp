// Whole programs.

#include "tests/frontend/compiler/random_program/generator.h"

namespace mtvm::testing::random_programs {
namespace {

constexpr const char* program_prologue = R"(
(define-record-type duo (make-duo left right) duo? (left duo-left set-duo-left!) (right duo-right))
(define hiding-place (make-vector 1 #f))
(define (opaque x) (vector-set! hiding-place 0 x) (vector-ref hiding-place 0))
(define (note x) (write x) (write-char #\space) x)
(define (clip x) (if (< -1e40 x 1e40) x 7))
(define (whole x) (if (exact-integer? x) x 3))
(define (divisor x) (if (eqv? (whole x) 0) 5 (whole x)))
(define (index x) (modulo (whole x) 3))
(define (total xs) (if (null? xs) 0 (- (car xs) (total (cdr xs)))))
(define (twice f x) (f (f x)))
(define (below depth thunk) (if (= depth 0) (thunk) (+ 1 (below (- depth 1) thunk))))
(define setting (make-parameter 1))
(define (attempt thunk) (guard (e ((number? e) e) ((error-object? e) -1)) (thunk)))
)";

}  // namespace

Text ProgramGenerator::program() {
  const bool imports = one_in(2);  // Only a program without imports may redefine built-ins.
  Text text = imports ? "(import (scheme base) (scheme case-lambda) (scheme write))" : "";
  text += program_prologue;
  Context top;
  for (int i = 0; i < 24; ++i) {
    top.depth = 2 + below(3);
    text += (!imports && one_in(16) ? redefine_built_in() : top_level_form(top)) + "\n";
  }
  return text;
}

Text ProgramGenerator::top_level_form(Context& top) {
  const auto attempt = [&] { return form({"attempt (lambda ()", body(top), ")"}); };
  switch (below(8)) {
    case 0: {
      const Text value = attempt();
      return form({"define", declare(top, 1)[0], value});
    }
    case 1: return definition(top, Effects::reads);
    case 2:
    case 3: return procedure_definition(top);
    case 4:
      if (const Variable* old = find(top, one_in(2) ? Kind::procedure : Kind::number, true)) {
        return form({"define", old->name, replacement(top.limited_to(Effects::reads), *old)});
      }
      return recursive_definitions(top);
    default: return form({"begin (write", attempt(), ") (newline)"});
  }
}

Text ProgramGenerator::redefine_built_in() {
  return form({"define", any_of({"(abs x)", "(floor x)", "(min x y)", "(zero? x)"}),
               form({"-", literal(), "x"})});
}

}  // namespace mtvm::testing::random_programs
