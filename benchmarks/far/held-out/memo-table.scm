;;; Answers a stream of requests for loan schedules, and remembers each schedule that it works out.
(include "../common.scm")

(define (memoize procedure)
  (let ((table (make-equal-hash-table)))
    (lambda arguments
      (hash-table-ref table arguments
                      (lambda ()
                        (let ((result (apply procedure arguments)))
                          (hash-table-set! table arguments result)
                          result))))))

;; The balance in cents after each month, with the rate in tenths of a percent a year.
(define (schedule principal rate months)
  (let* ((monthly (/ rate 12000.0))
         (payment (/ (* principal monthly) (- 1 (expt (+ 1 monthly) (- months))))))
    (let loop ((month 0) (balance principal) (balances '()))
      (if (= month months)
          (list->vector (reverse balances))
          (let ((next (- (* balance (+ 1 monthly)) payment)))
            (loop (+ month 1) next (cons (exact (round (* 100 next))) balances)))))))

(define remembered-schedule (memoize schedule))

(define choose (make-chooser 10))
(define schedule-count (quotient data-bytes 2000))

(define (answer-request)
  (let* ((months (* 120 (+ 1 (choose 3))))
         (balances (remembered-schedule (* 1000 (+ 1 (choose (quotient schedule-count 60))))
                                        (+ 30 (choose 20))
                                        months)))
    (vector-ref balances (choose months))))

(do ((left (* 3 schedule-count) (- left 1))
     (sum 0 (add-to-checksum sum (answer-request))))
    ((= left 0) (report sum)))
