;;; The product of a tall matrix of doubles and a small square one. Rows are vectors.
(include "common.scm")

(define width 31)

(define (tabulate length make-element)
  (let ((elements (make-vector length 0)))
    (do ((index 0 (+ index 1))) ((= index length) elements)
      (vector-set! elements index (make-element index)))))

(define (make-matrix rows)
  (tabulate rows (lambda (i) (tabulate width (lambda (j) (inexact (modulo (+ (* i 7) j) 11)))))))

(define (dot left right)
  (do ((k 0 (+ k 1))
       (sum 0.0 (+ sum (* (vector-ref left k) (vector-ref right k)))))
      ((= k width) sum)))

;; The tall matrix and the product are alive together.
(define tall (make-matrix (quotient data-bytes (* 2 8 (+ width 2)))))
(define columns (make-matrix width))
(define product
  (vector-map (lambda (row) (tabulate width (lambda (j) (dot row (vector-ref columns j))))) tall))

(define total 0.0)
(vector-for-each (lambda (row image) (set! total (+ total (dot row image)))) tall product)
(report total)
