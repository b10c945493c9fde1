;;; Which clause takes a call, and what is said when none does.
(include "support/check.scm")

(define (complaint procedure count)
  (error-object-message (raised-by (apply procedure (make-list count 0)))))

(define (one x) x)
(define (some x . more) x)
(define gaps (case-lambda ((a b c d e . more) 5) ((a b c) 3) (() 0) ((a b) 2)))
(define run (case-lambda ((a) 1) ((a b c) 3) ((a b) 2)))
(define overlapping (case-lambda ((a b) 2) ((a . more) 1) ((a b c) 3)))
(define none (case-lambda))

(check '(0 2 3 5 5) (map (lambda (count) (apply gaps (make-list count 0))) '(0 2 3 5 40)))
(check '(1 2 1) (map (lambda (count) (apply overlapping (make-list count 0))) '(1 2 3)))

(check "one: expected 1 argument, got 2" (complaint one 2))
(check "one: expected 1 argument, got 300" (complaint one 300))
(check "some: expected at least 1 argument, got 0" (complaint some 0))
(check "gaps: expected 0 or 2 or 3 or at least 5 arguments, got 4" (complaint gaps 4))
(check "run: expected 1 to 3 arguments, got 0" (complaint run 0))
(check "overlapping: expected at least 1 argument, got 0" (complaint overlapping 0))
(check "none: a case-lambda with no clauses cannot be called" (complaint none 0))
(check "car: expected 1 argument, got 0" (complaint car 0))
(check "string-copy: expected 1 to 3 arguments, got 4" (complaint string-copy 4))
(check "max: expected at least 1 argument, got 0" (complaint max 0))
(check-report)
