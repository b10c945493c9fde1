;; Digits of pi three ways: Machin's formula, the arithmetic-geometric mean, and a streaming spigot.
(import (scheme base) (scheme write))

(define (arctangent-of-inverse x one)
  (let loop ((power (quotient one x)) (n 1) (sign 1) (sum 0))
    (if (zero? power)
        sum
        (loop (quotient power (* x x)) (+ n 2) (- sign) (+ sum (* sign (quotient power n)))))))

(define (machin one)
  (* 4 (- (* 4 (arctangent-of-inverse 5 one)) (arctangent-of-inverse 239 one))))

(define (root n guess)
  (let ((better (quotient (+ guess (quotient n guess)) 2)))
    (if (>= better guess) guess (root n better))))

(define (means one)
  (let loop ((a one) (b (root (quotient (square one) 2) one)) (t (quotient one 4)) (weight 1))
    (if (< (abs (- a b)) 10)
        (quotient (square (+ a b)) (* 4 t))
        (let ((mean (quotient (+ a b) 2)))
          (loop mean (root (* a b) (+ mean 1))
                (- t (quotient (* weight (square (- a mean))) one))
                (* weight 2))))))

(define (spigot count)
  (let loop ((q 1) (r 0) (t 1) (k 1) (digits '()) (count count))
    (if (= count 0)
        (string->number (list->string (reverse digits)))
        (let ((digit (floor-quotient (+ (* 3 q) r) t)))
          (if (= digit (floor-quotient (+ (* 4 q) r) t))
              (loop (* 10 q) (* 10 (- r (* digit t))) t k
                    (cons (integer->char (+ digit 48)) digits) (- count 1))
              (let ((odd (+ k k 1)))
                (loop (* q k) (* (+ q q r) odd) (* t odd) (+ k 1) digits count)))))))

(define (places method n)
  (quotient (method (expt 10 (+ n 12))) (expt 10 12)))

(do ((n 50 (+ n 25))) ((> n 800))
  (unless (= (places machin n) (places means n) (spigot (+ n 1)))
    (error "the methods disagree" n)))
(write (remainder (places machin 10000) (expt 10 20)))
(newline)

;; Output:
;; 5600101655256375678
