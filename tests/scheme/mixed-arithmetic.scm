;;; The instructions for arithmetic agree with the primitives on every mixture of operands.
(include "support/check.scm")

(define operands
  (list 0 1 -1 7 2147483647 2147483648 -2147483649 9007199254740993 1152921504606846975
        0. -0. 1.5 -7. 9007199254740992. 1e38 1e-38 1e300 -1e-300 5e-324 +inf.0 +nan.0 1/3
        -14 -1152921504606846976 (expt 2 70) 1.5-2.5i -0.+0.i 1e30+1e30i 1e300+1.i 1.+1e-300i
        +inf.0-1.i +nan.0+1.i 1+2i 'symbol (vector) "text"))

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
(check '(-3 7/2 -3 0 1152921504606846976)
       (map (lambda (x y) (/ x y)) '(-21 7 21 0 -1152921504606846976) '(7 2 -7 5 -1)))

;; Results that are boxed, through many pages and collections.
(check 1e300 (do ((i 0 (+ i 1)) (x 1e300 (/ (* x 2) 2))) ((= i 1000) x)))
(check 1000.-1000.i (do ((i 0 (+ i 1)) (z 0 (+ z 1.-1.i))) ((= i 1000) z)))
(check-report)
