;;; Each miss depends on the one before, so there is nothing to find.
(include "common.scm")
(define successors (make-vector count))
(do ((step 0 (+ step 1))) ((= step count))
  (vector-set! successors (shuffled step) (item (shuffled (modulo (+ step 1) count)))))
(vector-for-each (lambda (item next) (vector-set! item 1 next)) items successors)
(do ((step 0 (+ step 1)) (found (item 0) (vector-ref found 1)))
    ((= step count) (display (item-number found))))
