;;; Fills a large hash table and looks up random keys. No read-ahead can follow it.
(include "common.scm")

;; Values are what makes it large, so the number of random accesses stays within reason.
(define entry-bytes 4096)
(define count (quotient data-bytes entry-bytes))
(define keys (random-list count))

(define table (make-equal-hash-table))
(for-each (lambda (key)
            (hash-table-set! table key (make-bytevector (- entry-bytes 64) (modulo key 256))))
          keys)

(define key-vector (list->vector keys))
(report (fold-left (lambda (sum n)
                     (let ((key (vector-ref key-vector (modulo n count))))
                       (+ sum (bytevector-u8-ref (hash-table-ref/default table key #f) 100))))
                   0
                   keys))
