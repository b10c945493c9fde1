;;; Each program here takes the size of its live data, in MiB, as its argument.
(define data-bytes (* (string->number (cadr (command-line))) 1024 1024))

(define (next-random state) (modulo (+ (* state 48271) 11) 2147483647))

(define (random-list length)
  (do ((left length (- left 1))
       (state 1 (next-random state))
       (items '() (cons state items)))
      ((= left 0) items)))

(define (report . values)
  (write values)
  (newline))

;; Returns a procedure that gives the next of a fixed series of numbers below its argument.
(define (make-chooser seed)
  (lambda (limit)
    (set! seed (next-random seed))
    (modulo seed limit)))

(define (add-to-checksum sum n) (modulo (+ (* sum 31) n) 1000000007))
