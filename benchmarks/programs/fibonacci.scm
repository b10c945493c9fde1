;;; Calls: the doubly recursive Fibonacci function, on integers and on floats.
(import (scheme base) (scheme write))

(define (fibonacci n)
  (if (< n 2)
      n
      (+ (fibonacci (- n 1)) (fibonacci (- n 2)))))

(define (float-fibonacci x)
  (if (< x 2.)
      x
      (+ (float-fibonacci (- x 1.)) (float-fibonacci (- x 2.)))))

(display (fibonacci (string->number "35")))
(newline)
(display (exact (float-fibonacci (string->number "30."))))
(newline)

;; Output:
;; 9227465
;; 832040
