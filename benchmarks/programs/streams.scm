;;; Promises, parameters and exceptions: lazy streams of primes and Hamming numbers, and a loop that
;;; validates its input with guard and parameterize.
(import (scheme base) (scheme lazy) (scheme write))

(define-syntax lazy-cons
  (syntax-rules ()
    ((_ first rest) (cons first (delay rest)))))

(define (head stream) (car stream))
(define (tail stream) (force (cdr stream)))

(define (counting-from n) (lazy-cons n (counting-from (+ n 1))))

(define (lazy-map f stream) (lazy-cons (f (head stream)) (lazy-map f (tail stream))))

(define (lazy-filter wanted? stream)
  (if (wanted? (head stream))
      (lazy-cons (head stream) (lazy-filter wanted? (tail stream)))
      (lazy-filter wanted? (tail stream))))

(define (lazy-ref stream n)
  (if (= n 0) (head stream) (lazy-ref (tail stream) (- n 1))))

(define (sift stream)
  (let ((prime (head stream)))
    (lazy-cons prime (sift (lazy-filter (lambda (n) (> (remainder n prime) 0)) (tail stream))))))

(define (union a b)
  (cond ((< (head a) (head b)) (lazy-cons (head a) (union (tail a) b)))
        ((> (head a) (head b)) (lazy-cons (head b) (union a (tail b))))
        (else (lazy-cons (head a) (union (tail a) (tail b))))))

(define (smooth-numbers)
  (define (times k) (lazy-map (lambda (n) (* k n)) all))
  (define all (lazy-cons 1 (union (union (times 2) (times 3)) (union (times 5) (times 7)))))
  all)

(define limit (make-parameter 10))

(define (validate n)
  (cond ((> n (limit)) (error "Too large" n))
        ((= n 0) (raise 'empty))
        (else n)))

(define (score i)
  (guard (problem ((symbol? problem) 0)
                  ((error-object? problem) (- (car (error-object-irritants problem)))))
    (parameterize ((limit (+ 12 (modulo i 5))))
      (validate (modulo i 17)))))

(define (main size)
  (write (list (lazy-ref (sift (counting-from 2)) size)
               (lazy-ref (smooth-numbers) (* size 40))
               (do ((i 0 (+ i 1)) (sum 0 (+ sum (score i)))) ((= i (* size 60)) sum))))
  (newline))

(main (string->number "1000"))

;; Output:
;; (7927 5536884488625000 268165)
