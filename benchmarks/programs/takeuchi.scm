;;; Calls: Takeuchi's function on numbers, and on lists that stand for numbers.
(import (scheme base) (scheme write))

(define (takeuchi x y z)
  (if (not (< y x))
      z
      (takeuchi (takeuchi (- x 1) y z)
                (takeuchi (- y 1) z x)
                (takeuchi (- z 1) x y))))

(define (tally n)
  (if (zero? n) '() (cons 'stroke (tally (- n 1)))))

(define (fewer? a b)
  (and (pair? b)
       (or (null? a) (fewer? (cdr a) (cdr b)))))

(define (tally-takeuchi x y z)
  (if (fewer? y x)
      (tally-takeuchi (tally-takeuchi (cdr x) y z)
                      (tally-takeuchi (cdr y) z x)
                      (tally-takeuchi (cdr z) x y))
      z))

(define (main n)
  (write (list (takeuchi (* 3 n) (* 2 n) (+ n 1))
               (length (tally-takeuchi (tally 24) (tally 16) (tally (- n 2))))))
  (newline))

(main (string->number "10"))

;; Output:
;; (12 9)
