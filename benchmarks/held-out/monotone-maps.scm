;; Enumerates the monotone maps between small partial orders, with higher-order internal defines.
(import (scheme base) (scheme write))

(define (make-order elements compare) (cons elements compare))
(define order-elements car)
(define order-compare cdr)

(define (chain n)
  (make-order (let up ((i 0)) (if (= i n) '() (cons i (up (+ i 1)))))
              (lambda (a b) (cond ((< a b) 'below) ((> a b) 'above) (else 'same)))))

(define (pointwise compare)
  (define (settled direction as bs)
    (or (and (null? as) direction)
        (let ((next (compare (car as) (car bs))))
          (if (memq next (list 'same direction))
              (settled direction (cdr as) (cdr bs))
              'apart))))
  (define (undecided as bs)
    (if (null? as)
        'same
        (case (compare (car as) (car bs))
          ((same) (undecided (cdr as) (cdr bs)))
          ((below) (settled 'below (cdr as) (cdr bs)))
          ((above) (settled 'above (cdr as) (cdr bs)))
          (else 'apart))))
  undecided)

(define (select keep? transform l)
  (define (walk l found)
    (cond ((null? l) (reverse found))
          ((keep? (car l)) (walk (cdr l) (cons (transform (car l)) found)))
          (else (walk (cdr l) found))))
  (walk l '()))

(define (all? holds? l)
  (or (null? l) (and (holds? (car l)) (all? holds? (cdr l)))))

(define (fold-maps source target finish combine)
  (define (related direction element)
    (lambda (assignment) (eq? direction ((order-compare source) (car assignment) element))))
  (define (candidates element assigned)
    (define (bounded direction image)
      (lambda (bound)
        (let ((relation ((order-compare target) bound image)))
          (or (eq? relation 'same) (eq? relation direction)))))
    (let ((floors (select (related 'below element) cdr assigned))
          (ceilings (select (related 'above element) cdr assigned)))
      (select (lambda (image)
                (and (all? (bounded 'below image) floors) (all? (bounded 'above image) ceilings)))
              (lambda (image) image)
              (order-elements target))))
  (define (extend remaining assigned)
    (if (null? remaining)
        (finish assigned)
        (combine (map (lambda (image)
                        (extend (cdr remaining) (cons (cons (car remaining) image) assigned)))
                      (candidates (car remaining) assigned)))))
  (extend (order-elements source) '()))

(define (maps source target)
  (make-order (fold-maps source target
                         (lambda (assigned) (list (map cdr assigned)))
                         (lambda (lists) (apply append lists)))
              (pointwise (order-compare target))))

(define (count-maps source target)
  (fold-maps source target (lambda (assigned) 1) (lambda (counts) (apply + counts))))

(define six (maps (chain 2) (chain 3)))
(define ten (maps (chain 3) (chain 3)))

(write (list (count-maps six six) (count-maps six ten) (count-maps ten six) (count-maps (maps (chain 2) (chain 4)) (chain 9))))
(newline)

;; Output:
;; (494 4176 5388 184041)
