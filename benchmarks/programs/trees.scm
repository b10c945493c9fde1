;;; Long-lived allocation and mutation of old data: a forest stays alive while its branches are
;;; replaced and trees of many sizes come and go.
(import (scheme base) (scheme write))

(define-record-type node
  (make-node left right weight)
  node?
  (left node-left set-node-left!)
  (right node-right set-node-right!)
  (weight node-weight))

(define (grow depth)
  (and (> depth 0)
       (make-node (grow (- depth 1)) (grow (- depth 1)) depth)))

(define (total-weight tree)
  (if tree
      (+ (node-weight tree) (total-weight (node-left tree)) (total-weight (node-right tree)))
      0))

;; Follows the bits of path down the tree, and grows a new branch there.
(define (graft! tree path depth)
  (cond ((> (node-weight tree) (+ depth 1))
         (graft! (if (even? path) (node-left tree) (node-right tree)) (quotient path 2) depth))
        ((even? path) (set-node-left! tree (grow depth)))
        (else (set-node-right! tree (grow depth)))))

(define (main depth)
  (let ((forest (make-vector 8 #f))
        (passing 0))
    (do ((i 0 (+ i 1))) ((= i 8))
      (vector-set! forest i (grow depth)))
    (do ((size 4 (+ size 4))) ((> size depth))
      (do ((i (expt 2 (- (+ depth 3) size)) (- i 1))) ((= i 0))
        (set! passing (+ passing (total-weight (grow size))))))
    (do ((i 0 (+ i 1))) ((= i 60000))
      (graft! (vector-ref forest (modulo i 8)) (modulo (* i 7919) 65521) (+ 2 (modulo i 5))))
    (write (list passing (apply + (map total-weight (vector->list forest)))))
    (newline)))

(main (string->number "16"))

;; Output:
;; (3975280 1048432)
