;;; Persistent trees under garbage collection: height-balanced maps with insertion, deletion and
;;; union, of which many old versions stay alive, and sorting by leftist heaps.
(import (scheme base) (scheme write))

(define seed (string->number "20011"))

(define (random-below limit)
  (set! seed (modulo (* seed 16807) 2147483647))
  (modulo seed limit))

;;; Maps from integers. The empty one is #f.

(define-record-type node
  (make-node left key value right height)
  node?
  (left node-left)
  (key node-key)
  (value node-value)
  (right node-right)
  (height node-height))

(define (height tree) (if tree (node-height tree) 0))

(define (branch left key value right)
  (make-node left key value right (+ 1 (max (height left) (height right)))))

(define (with-children tree left right) (branch left (node-key tree) (node-value tree) right))

;; The heights of left and right differ by two at most.
(define (balance left key value right)
  (cond ((> (height left) (+ (height right) 1))
         (let ((outer (node-left left)) (inner (node-right left)))
           (if (>= (height outer) (height inner))
               (with-children left outer (branch inner key value right))
               (with-children inner
                              (with-children left outer (node-left inner))
                              (branch (node-right inner) key value right)))))
        ((> (height right) (+ (height left) 1))
         (let ((outer (node-right right)) (inner (node-left right)))
           (if (>= (height outer) (height inner))
               (with-children right (branch left key value inner) outer)
               (with-children inner
                              (branch left key value (node-left inner))
                              (with-children right (node-right inner) outer)))))
        (else (branch left key value right))))

(define (rebalance tree left right) (balance left (node-key tree) (node-value tree) right))

(define (look-up tree key default)
  (cond ((not tree) default)
        ((< key (node-key tree)) (look-up (node-left tree) key default))
        ((> key (node-key tree)) (look-up (node-right tree) key default))
        (else (node-value tree))))

(define (insert tree key value)
  (cond ((not tree) (branch #f key value #f))
        ((< key (node-key tree))
         (rebalance tree (insert (node-left tree) key value) (node-right tree)))
        ((> key (node-key tree))
         (rebalance tree (node-left tree) (insert (node-right tree) key value)))
        (else (branch (node-left tree) key value (node-right tree)))))

(define (leftmost tree)
  (if (node-left tree) (leftmost (node-left tree)) tree))

(define (delete tree key)
  (cond ((not tree) #f)
        ((< key (node-key tree)) (rebalance tree (delete (node-left tree) key) (node-right tree)))
        ((> key (node-key tree)) (rebalance tree (node-left tree) (delete (node-right tree) key)))
        ((not (node-right tree)) (node-left tree))
        (else (let ((next (leftmost (node-right tree))))
                (rebalance next (node-left tree) (delete (node-right tree) (node-key next)))))))

;; Like balance, for trees of any heights.
(define (join left key value right)
  (cond ((> (height left) (+ (height right) 1))
         (rebalance left (node-left left) (join (node-right left) key value right)))
        ((> (height right) (+ (height left) 1))
         (rebalance right (join left key value (node-left right)) (node-right right)))
        (else (branch left key value right))))

;; Returns the trees of the keys below and above this one.
(define (split tree key)
  (cond ((not tree) (values #f #f))
        ((< key (node-key tree))
         (let-values (((below above) (split (node-left tree) key)))
           (values below (join above (node-key tree) (node-value tree) (node-right tree)))))
        ((> key (node-key tree))
         (let-values (((below above) (split (node-right tree) key)))
           (values (join (node-left tree) (node-key tree) (node-value tree) below) above)))
        (else (values (node-left tree) (node-right tree)))))

(define (union a b)
  (if (and a b)
      (let-values (((below above) (split b (node-key a))))
        (join (union (node-left a) below) (node-key a) (node-value a) (union (node-right a) above)))
      (or a b)))

(define (fold-tree f result tree)
  (if tree
      (fold-tree f
                 (f (node-key tree) (node-value tree) (fold-tree f result (node-left tree)))
                 (node-right tree))
      result))

;;; Leftist heaps: () or (rank item left . right)

(define (rank heap) (if (null? heap) 0 (car heap)))
(define (heap-item heap) (cadr heap))
(define (heap-left heap) (car (cddr heap)))
(define (heap-right heap) (cdr (cddr heap)))

(define (make-heap item a b)
  (if (< (rank a) (rank b))
      `(,(+ (rank a) 1) ,item ,b . ,a)
      `(,(+ (rank b) 1) ,item ,a . ,b)))

(define (meld a b)
  (cond ((null? a) b)
        ((null? b) a)
        ((< (heap-item b) (heap-item a)) (meld b a))
        (else (make-heap (heap-item a) (heap-left a) (meld (heap-right a) b)))))

(define (sorted-values tree)
  (let drain ((heap (fold-tree (lambda (key value heap) (meld (make-heap value '() '()) heap))
                               '()
                               tree)))
    (if (null? heap)
        '()
        (cons (heap-item heap) (drain (meld (heap-left heap) (heap-right heap)))))))

;; Makes random changes to a map, and returns every five hundredth version, newest first.
(define (history changes)
  (let loop ((step 1) (tree #f) (versions '()))
    (if (> step changes)
        versions
        (let* ((key (random-below (quotient changes 2)))
               (next (if (= (random-below 4) 0)
                         (delete tree key)
                         (insert tree key (+ (look-up tree key 0) (random-below 1000))))))
          (loop (+ step 1) next (if (= (remainder step 500) 0) (cons next versions) versions))))))

(define (show . results)
  (write results)
  (newline))

(define (describe tree)
  (show (height tree)
        (fold-tree (lambda (key value count) (+ count 1)) 0 tree)
        (fold-tree (lambda (key value sum) (modulo (+ (* sum 31) key value) 1000003)) 0 tree)))

(define (main changes)
  (let* ((versions (history changes))
         (everything (do ((rest versions (cdr rest))
                          (tree #f (union tree (car rest))))
                         ((null? rest) tree)))
         (sorted (sorted-values everything)))
    (describe (car versions))
    (describe everything)
    (show (car sorted) (list-ref sorted (quotient (length sorted) 2)))))

(main (string->number "30000"))

;; Output:
;; (16 9672 195056)
;; (16 11655 254855)
;; (0 778)
