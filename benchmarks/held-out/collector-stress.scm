;; Builds and drops trees of many sizes, top down and bottom up, beside long-lived data that changes.
(import (scheme base) (scheme write))

(define-record-type node
  (make-node left right stamp weight)
  node?
  (left left set-left!)
  (right right set-right!)
  (stamp stamp)
  (weight weight))

(define (leaf mark) (make-node #f #f mark 1))

(define (grow! tree depth)
  (when (> depth 0)
    (set-left! tree (leaf depth))
    (set-right! tree (leaf depth))
    (grow! (left tree) (- depth 1))
    (grow! (right tree) (- depth 1)))
  tree)

(define (build depth)
  (if (= depth 0)
      (leaf 0)
      (make-node (build (- depth 1)) (build (- depth 1)) depth 2)))

(define (total tree)
  (if tree (+ (stamp tree) (weight tree) (total (left tree)) (total (right tree))) 0))

(define (graft! tree path depth branch)
  (if (= depth 0)
      (set-left! tree branch)
      (graft! (if (odd? path) (left tree) (right tree)) (quotient path 2) (- depth 1) branch)))

(define (main depth)
  (let ((elder (grow! (leaf 0) depth))
        (samples (make-vector 400000 0.))
        (recent (make-vector 16 #f)))
    (do ((i 0 (+ i 1))) ((= i 200000))
      (vector-set! samples i (/ 1. (+ i 1))))
    (do ((d 4 (+ d 2))) ((> d depth))
      (do ((i 0 (+ i 1))) ((= i (expt 2 (- (+ depth 2) d))))
        (vector-set! recent (modulo i 16) (grow! (leaf i) d))
        (let ((tree (build d)))
          (if (= d 6) (graft! elder (* i 37) (- depth 7) tree)))))
    (list (total elder) (total (vector-ref recent 3)) (vector-ref samples 3))))

(write (main 16))
(newline)

;; Output:
;; (360411 393182 0.25)
