;;; Builds a binary tree of records, maps it to a second one, and folds both.
(include "common.scm")

(define-record-type node (make-node left key right) node?
  (left node-left) (key node-key) (right node-right))

(define (build low high)
  (and (< low high)
       (let ((middle (quotient (+ low high) 2)))
         (make-node (build low middle) (next-random middle) (build (+ middle 1) high)))))

(define (tree-map transform tree)
  (and tree
       (make-node (tree-map transform (node-left tree))
                  (transform (node-key tree))
                  (tree-map transform (node-right tree)))))

(define (tree-fold combine seed tree)
  (if tree
      (tree-fold combine
                 (combine (tree-fold combine seed (node-left tree)) (node-key tree))
                 (node-right tree))
      seed))

(define (checksum tree)
  (tree-fold (lambda (sum key) (modulo (+ (* sum 31) key) 1000000007)) 0 tree))

(define tree (build 0 (quotient data-bytes 64)))
(define image (tree-map next-random tree))
(report (checksum tree) (checksum image) (tree-fold max 0 tree) (tree-fold + 0 image))
