;;; A breadth-first search of part of a random graph. No read-ahead can follow it.
(include "common.scm")

(define degree 6)
(define vertex-count (quotient data-bytes 72))

;; A vertex is a vector of its neighbours' numbers, and then its distance once that is known.
(define vertices (make-vector vertex-count #f))
(do ((number 0 (+ number 1))) ((= number vertex-count))
  (let ((vertex (make-vector (+ degree 1) #f)))
    (do ((edge 0 (+ edge 1)) (state (next-random (* number 7919)) (next-random state)))
        ((= edge degree))
      (vector-set! vertex edge (modulo state vertex-count)))
    (vector-set! vertices number vertex)))

(define (search frontier next distance left)
  (cond ((= left 0) distance)
        ((null? frontier) (search next '() (+ distance 1) left))
        (else
         (let ((vertex (vector-ref vertices (car frontier))))
           (if (vector-ref vertex degree)
               (search (cdr frontier) next distance left)
               (begin
                 (vector-set! vertex degree distance)
                 (search (cdr frontier) (append (vector->list vertex 0 degree) next)
                         distance (- left 1))))))))

(report (search '(0) '() 0 (quotient vertex-count 100)))
