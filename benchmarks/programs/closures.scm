;;; Closures and continuation-passing style: a backtracking pattern matcher made of combinators,
;;; a recursive function in CPS, and Church numerals.
(import (scheme base) (scheme write))

;; A matcher takes the input, a success continuation and a failure continuation.
(define (item wanted)
  (lambda (input succeed fail)
    (if (and (pair? input) (eq? (car input) wanted))
        (succeed (cdr input) fail)
        (fail))))

(define (then first second)
  (lambda (input succeed fail)
    (first input (lambda (rest retry) (second rest succeed retry)) fail)))

(define (either first second)
  (lambda (input succeed fail)
    (first input succeed (lambda () (second input succeed fail)))))

(define (repeated matcher)
  (define (again input succeed fail)
    (matcher input
             (lambda (rest retry) (again rest succeed retry))
             (lambda () (succeed input fail))))
  again)

(define (count-parses matcher input)
  (let ((count 0))
    (matcher input
             (lambda (rest retry)
               (if (null? rest) (set! count (+ count 1)))
               (retry))
             (lambda () count))))

(define (binomial n k return)
  (if (or (= k 0) (= k n))
      (return 1)
      (binomial (- n 1) (- k 1)
                (lambda (left)
                  (binomial (- n 1) k (lambda (right) (return (+ left right))))))))

(define (church n)
  (if (= n 0)
      (lambda (f) (lambda (x) x))
      (let ((smaller (church (- n 1))))
        (lambda (f) (lambda (x) (f ((smaller f) x)))))))

(define (main size)
  (define a (item 'a))
  (define pattern (then (repeated (either a (then a a))) (item 'b)))
  (write (list (count-parses pattern (append (make-list (+ size 4) 'a) '(b)))
               (binomial size 11 (lambda (result) result))
               ((((church 8) (church 6)) (lambda (n) (+ n 1))) size)))
  (newline))

(main (string->number "23"))

;; Output:
;; (317811 1352078 1679639)
