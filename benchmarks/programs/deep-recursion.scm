;;; Deep recursion: Ackermann's function, and list procedures that recurse once for each element.
(import (scheme base) (scheme write))

(define (ackermann m n)
  (cond ((= m 0) (+ n 1))
        ((= n 0) (ackermann (- m 1) 1))
        (else (ackermann (- m 1) (ackermann m (- n 1))))))

(define (interval low high)
  (if (> low high)
      '()
      (cons low (interval (+ low 1) high))))

(define (keep wanted? items)
  (cond ((null? items) '())
        ((wanted? (car items)) (cons (car items) (keep wanted? (cdr items))))
        (else (keep wanted? (cdr items)))))

(define (fold-from-right combine initial items)
  (if (null? items)
      initial
      (combine (car items) (fold-from-right combine initial (cdr items)))))

(define (sum-of-odd-numbers limit rounds)
  (do ((pass 0 (+ pass 1))
       (total 0 (+ total (fold-from-right + 0 (keep odd? (interval pass limit))))))
      ((= pass rounds) total)))

(write (ackermann 3 (string->number "9")))
(newline)
(write (sum-of-odd-numbers (string->number "300000") 10))
(newline)

;; Output:
;; 4093
;; 224999999940
