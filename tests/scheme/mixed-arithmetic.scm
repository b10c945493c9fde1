;;; The instructions for arithmetic agree with the primitives on every mixture of operands.
(include "support/check.scm")

(define operands
  (list 0 1 -1 7 2147483647 2147483648 -2147483649 9007199254740993 1152921504606846975
        0. -0. 1.5 -7. 9007199254740992. 1e38 1e-38 1e300 +inf.0 +nan.0 1/3 'symbol))

(define (agree instruction primitive)
  (define (outcomes procedure x)
    (map (lambda (y) (guard (error (#t 'error)) (procedure x y))) operands))
  (for-each (lambda (x) (check (outcomes primitive x) (outcomes instruction x))) operands))

;; Only a call with two operands is an instruction, so each reference has three.
(agree (lambda (x y) (* x y)) (lambda (x y) (apply * (list 1 x y))))
(agree (lambda (x y) (/ x y)) (lambda (x y) (apply / (list x 1 y))))
(agree (lambda (x y) (- x y)) (lambda (x y) (apply - (list x 0 y))))
(agree (lambda (x y) (+ x y)) (lambda (x y) (if (eqv? y 0) (apply + (list x 0 0)) (apply - (list x 0 (- y))))))
(agree (lambda (x y) (= x y)) (lambda (x y) (apply = (list x y y))))
(agree (lambda (x y) (<= x y)) (lambda (x y) (apply <= (list x y y))))
(agree (lambda (x y) (< x y)) (lambda (x y) (and (apply <= (list x y y)) (not (apply = (list x y y))))))

(check '(3 2.5 1. 4/3 1e300) (map (lambda (x) (+ x 1)) '(2 1.5 -0. 1/3 1e300)))
(check '(1 .5 -1. -2/3) (map (lambda (x) (- x 1)) '(2 1.5 0. 1/3)))
(check-report)
