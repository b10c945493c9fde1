;;; Names, messages and redefinition still work once the tables of compiled code have left memory.
(include "../support/check.scm")

(define (evaluate datum) (eval datum (interaction-environment)))
(evaluate '(define (wrap x) (+ x 1)))
(define procedures
  (map (lambda (n) (evaluate `(let ((named (lambda (y) (car (wrap (+ y ,n)))))) named)))
       (iota 20000)))

(check "named: expected 1 argument, got 0"
       (condition/report-string (raised-by ((last procedures)))))
(check "car: expected a pair, got 15002"
       (condition/report-string (raised-by ((list-ref procedures 15000) 1))))
(check "unbound variable: nowhere" (condition/report-string (raised-by (evaluate 'nowhere))))
(evaluate '(define (wrap x) (list x)))
(check (iota 20000 1) (map (lambda (procedure) (procedure 1)) procedures))
(check-report)
