;;; Multiple values, apply, rest arguments and case-lambda.
(import (scheme base) (scheme case-lambda) (scheme write))

(define (extended-gcd a b)
  (if (= b 0)
      (values a 1 0)
      (let*-values (((q r) (floor/ a b))
                    ((divisor x y) (extended-gcd b r)))
        (values divisor y (- x (* q y))))))

(define (split-by wanted? items)
  (if (null? items)
      (values '() '())
      (call-with-values (lambda () (split-by wanted? (cdr items)))
        (lambda (in out)
          (if (wanted? (car items))
              (values (cons (car items) in) out)
              (values in (cons (car items) out)))))))

(define range
  (case-lambda
    ((end) (range 0 end 1))
    ((start end) (range start end 1))
    ((start end step) (if (>= start end) '() (cons start (range (+ start step) end step))))))

(define (sum . numbers)
  (if (null? numbers) 0 (+ (car numbers) (apply sum (cdr numbers)))))

(define (chain f g)
  (lambda arguments
    (call-with-values (lambda () (apply g arguments)) f)))

(define (rotate a b c) (values b c (+ a 1)))

(define (transpose rows) (apply map list rows))

(define (step i)
  (let-values (((divisor x y) (extended-gcd (+ 100003 i) 7919))
               ((evens odds) (split-by even? (range (modulo i 16)))))
    (+ divisor x y
       (apply sum evens)
       (apply max 0 odds)
       ((chain + (chain rotate rotate)) i 2 3)
       (apply + (car (transpose (list (range 3) (range 1 4) (range 2 8 2))))))))

(define (main count)
  (let loop ((i 0) (total 0))
    (if (< i count)
        (loop (+ i 1) (+ total (step i)))
        total)))

(write (main (string->number "200000")))
(newline)

;; Output:
;; 20003266336
