;;; Each program here makes about 8 MiB of data, and then visits it in an order that reading ahead
;;; cannot predict.

(define count 30000)

;; A permutation of the numbers below `count`: a linear one, after a Feistel round that bends it.
(define (shuffled number)
  (let* ((low (remainder number 200))
         (high (modulo (+ (quotient number 200) (quotient (* low low low) 7)) 150)))
    (modulo (* (+ (* high 200) low) 7919) count)))

;; An item fills most of a 256-byte page, and holds its number first.
(define (make-item number) (make-vector 28 number))
(define (item-number item) (vector-ref item 0))
(define items (make-vector count))
(do ((number 0 (+ number 1))) ((= number count)) (vector-set! items number (make-item number)))
(define (item number) (vector-ref items number))

;; Displays the sum of `(look-up n)` for scattered numbers.
(define (sum-over look-up)
  (do ((step 0 (+ step 1)) (sum 0 (+ sum (look-up (shuffled step)))))
      ((= step count) (display sum))))
