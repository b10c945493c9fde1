;;; Walks one list whose pairs were linked in a random order. Each address comes from the pair before
;;; it, so nothing can be fetched early: this shows what run-ahead costs where it cannot help.
(include "common.scm")

(define choose (make-chooser 6))
(define count (quotient data-bytes 1024))

;; Large elements keep the pairs apart, and the number of faults within reason.
(define pairs (make-vector count #f))
(do ((index 0 (+ index 1))) ((= index count))
  (vector-set! pairs index (list (make-bytevector 992 (modulo index 256)))))

;; Sattolo's shuffle, which leaves one cycle through all the indices.
(define successors (list->vector (iota count)))
(do ((index (- count 1) (- index 1))) ((= index 0))
  (let ((other (choose index))
        (successor (vector-ref successors index)))
    (vector-set! successors index (vector-ref successors other))
    (vector-set! successors other successor)))

;; The links are set in the order in which the pairs were made, so that only the walk is scattered.
(vector-for-each (lambda (pair successor)
                   (unless (= successor 0) (set-cdr! pair (vector-ref pairs successor))))
                 pairs successors)

(report (fold-left (lambda (sum bytes) (add-to-checksum sum (bytevector-u8-ref bytes 0)))
                   0
                   (vector-ref pairs 0)))
