;;; Bignums and rationals, small and large: pi by Machin's formula, factorials, modular powers and
;;; a harmonic sum.
(import (scheme base) (scheme write))

(define (scaled-arccotangent x one)
  (let loop ((power (quotient one x)) (n 1) (sign 1) (sum 0))
    (if (zero? power)
        sum
        (loop (quotient power (* x x)) (+ n 2) (- sign) (+ sum (* sign (quotient power n)))))))

(define (pi-digits count)
  (let ((one (expt 10 (+ count 10))))
    (number->string (quotient (- (* 16 (scaled-arccotangent 5 one))
                                 (* 4 (scaled-arccotangent 239 one)))
                              (expt 10 10)))))

(define (factorial n)
  (if (= n 0) 1 (* n (factorial (- n 1)))))

(define (modular-power base exponent modulus)
  (cond ((= exponent 0) 1)
        ((even? exponent)
         (modulo (square (modular-power base (quotient exponent 2) modulus)) modulus))
        (else (modulo (* base (modular-power base (- exponent 1) modulus)) modulus))))

(define (count-probable-primes from count)
  (do ((n from (+ n 2))
       (found 0 (if (= (modular-power 2 (- n 1) n) 1) (+ found 1) found)))
      ((>= n (+ from count)) found)))

(define (harmonic n)
  (do ((k 1 (+ k 1)) (sum 0 (+ sum (/ 1 k)))) ((> k n) sum)))

(define (main size)
  (write (list (substring (pi-digits size) (- size 19) (+ size 1))
               (string-length (number->string (factorial size)))
               (count-probable-primes (+ (expt 10 30) 1) (quotient size 3))
               (remainder (numerator (harmonic (quotient size 4))) 1000000007)))
  (newline))

(main (string->number "12000"))

;; Output:
;; ("80163363887421637140" 43742 42 872307089)
