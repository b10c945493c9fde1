;;; A merge sort that makes new lists and leaves its input alone.
(include "common.scm")

(define (merge-lists left right)
  (let ((head (list #f)))
    (let loop ((tail head) (left left) (right right))
      (define (take item)
        (set-cdr! tail (list item))
        (cdr tail))
      (cond ((null? left) (set-cdr! tail right))
            ((null? right) (set-cdr! tail left))
            ((< (car right) (car left)) (loop (take (car right)) left (cdr right)))
            (else (loop (take (car left)) (cdr left) right))))
    (cdr head)))

;; Sorts the first `count` items, and also returns the rest.
(define (sort-prefix items count)
  (if (= count 1)
      (values (list (car items)) (cdr items))
      (let*-values (((half) (quotient count 2))
                    ((left rest) (sort-prefix items half))
                    ((right rest) (sort-prefix rest (- count half))))
        (values (merge-lists left right) rest))))

(define (ascending? items)
  (or (null? (cdr items))
      (and (<= (car items) (cadr items)) (ascending? (cdr items)))))

;; The input and the result are alive together.
(define count (quotient data-bytes 32))
(define items (random-list count))
(define-values (sorted rest) (sort-prefix items count))
(report (ascending? sorted) (= (fold-left + 0 sorted) (fold-left + 0 items)) (car sorted))
