;;; List pipelines: a long list goes through map, filter and a fold, several times over.
(include "common.scm")

(define (checksum items)
  (fold-left (lambda (sum item) (modulo (+ (* sum 31) item) 1000000007)) 0 items))

(define (pipeline items round)
  (checksum (map (lambda (n) (quotient n 3))
                 (filter even? (map (lambda (n) (+ (* n 3) round)) items)))))

;; Each item takes a pair and, while it is mapped, a record on the stack.
(define items (random-list (quotient data-bytes 40)))
(report (map (lambda (round) (pipeline items round)) '(1 2 3)) (length items))
