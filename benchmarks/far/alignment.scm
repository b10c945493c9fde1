;;; The longest common subsequence of two strings, by filling the whole table and tracing back.
(include "common.scm")

(define size (exact (floor (sqrt (quotient data-bytes 8)))))

(define (bases numbers)
  (list->string (map (lambda (n) (string-ref "ACGT" (modulo (quotient n 16) 4))) numbers)))
(define down (bases (random-list size)))
(define across (bases (map (lambda (n) (quotient n 97)) (random-list size))))

(define table (make-vector (+ size 1) (make-vector (+ size 1) 0)))
(do ((i 0 (+ i 1))) ((= i size))
  (let ((above (vector-ref table i)) (row (make-vector (+ size 1) 0)) (base (string-ref down i)))
    (do ((j 0 (+ j 1))) ((= j size))
      (vector-set! row (+ j 1)
                   (if (char=? base (string-ref across j))
                       (+ (vector-ref above j) 1)
                       (max (vector-ref above (+ j 1)) (vector-ref row j)))))
    (vector-set! table (+ i 1) row)))

(define (score i j) (vector-ref (vector-ref table i) j))

(define (trace-back i j common)
  (cond ((or (= i 0) (= j 0)) common)
        ((char=? (string-ref down (- i 1)) (string-ref across (- j 1)))
         (trace-back (- i 1) (- j 1) (cons (string-ref down (- i 1)) common)))
        ((= (score i j) (score (- i 1) j)) (trace-back (- i 1) j common))
        (else (trace-back i (- j 1) common))))

(report (score size size) (length (trace-back size size '())))
