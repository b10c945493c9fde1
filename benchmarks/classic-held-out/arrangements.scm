;;; Backtracking on vectors and lists: knight's tours, shortest Golomb rulers, Langford pairings,
;;; and reaching a number by arithmetic on five others.
(import (scheme base) (scheme write))

;;; Knight's tours

;; For each square, a list of those that are a knight's move away.
(define (knight-moves rows columns)
  (let ((moves (make-vector (* rows columns) '())))
    (do ((here 0 (+ here 1))) ((= here (* rows columns)) moves)
      (let-values (((row column) (floor/ here columns)))
        (for-each (lambda (step)
                    (let ((r (+ row (car step))) (c (+ column (cdr step))))
                      (when (and (< -1 r rows) (< -1 c columns))
                        (vector-set! moves here
                                     (cons (+ (* r columns) c) (vector-ref moves here))))))
                  '((1 . 2) (2 . 1) (-1 . 2) (-2 . 1) (1 . -2) (2 . -1) (-1 . -2) (-2 . -1)))))))

(define (count-tours rows columns start)
  (let ((moves (knight-moves rows columns))
        (visited (make-vector (* rows columns) #f)))
    (let visit ((here start) (left (- (* rows columns) 1)))
      (cond ((= left 0) 1)
            (else
             (vector-set! visited here #t)
             (let next ((targets (vector-ref moves here)) (count 0))
               (cond ((null? targets) (vector-set! visited here #f) count)
                     ((vector-ref visited (car targets)) (next (cdr targets) count))
                     (else (next (cdr targets) (+ count (visit (car targets) (- left 1))))))))))))

;;; A Golomb ruler has no two pairs of marks the same distance apart.

(define (shortest-ruler size)
  (let* ((limit (* size size))
         (measured (make-vector limit #f))
         (best #f))
    (define (set-distances! mark marks taken?)
      (for-each (lambda (other) (vector-set! measured (- mark other) taken?)) marks))
    (define (fits? mark marks)
      (or (null? marks)
          (and (not (vector-ref measured (- mark (car marks)))) (fits? mark (cdr marks)))))
    (let extend ((marks '(0)) (left (- size 1)))
      (if (= left 0)
          (begin (set! best (reverse marks))
                 (set! limit (car marks)))
          (do ((mark (+ (car marks) 1) (+ mark 1)))
              ((>= (+ mark (quotient (* left (- left 1)) 2)) limit))
            (when (fits? mark marks)
              (set-distances! mark marks #t)
              (extend (cons mark marks) (- left 1))
              (set-distances! mark marks #f)))))
    best))

;;; In a Langford pairing, the two copies of each number n have n others between them.

(define (count-pairings size)
  (let ((row (make-vector (* 2 size) 0)))
    (let place ((n size))
      (if (= n 0)
          1
          (let try ((left 0) (right (+ n 1)) (count 0))
            (cond ((= right (vector-length row)) count)
                  ((= 0 (vector-ref row left) (vector-ref row right))
                   (vector-set! row left n)
                   (vector-set! row right n)
                   (let ((found (place (- n 1))))
                     (vector-set! row left 0)
                     (vector-set! row right 0)
                     (try (+ left 1) (+ right 1) (+ count found))))
                  (else (try (+ left 1) (+ right 1) count))))))))

;;; Reaching a target, with whole positive numbers all the way

(define-record-type formula
  (make-formula value operator left right)
  formula?
  (value formula-value)
  (operator formula-operator)
  (left formula-left)
  (right formula-right))

(define (formula->list f)
  (if (formula-operator f)
      (list (formula->list (formula-left f)) (formula-operator f) (formula->list (formula-right f)))
      (formula-value f)))

;; Calls visit with each item, and the list of those after it followed by those before it.
(define (for-each-choice visit items)
  (let loop ((before '()) (after items))
    (when (pair? after)
      (visit (car after) (append (cdr after) before))
      (loop (cons (car after) before) (cdr after)))))

(define (ways-to-reach target . numbers)
  (define found '())
  (define (combine a b others)
    (define (try operator value)
      (let ((new (make-formula value operator a b)))
        (if (= value target) (set! found (cons new found)) (search (cons new others)))))
    (let ((x (formula-value a)) (y (formula-value b)))
      (when (>= x y)
        (try '+ (+ x y))
        (when (> x y) (try '- (- x y)))
        (when (> y 1)
          (try '* (* x y))
          (when (= (remainder x y) 0) (try '/ (quotient x y)))))))
  (define (search formulas)
    (for-each-choice (lambda (a rest)
                       (for-each-choice (lambda (b others) (combine a b others)) rest))
                     formulas))
  (search (map (lambda (n) (make-formula n #f #f #f)) numbers))
  found)

(define (show . results)
  (write results)
  (newline))

(define (main size)
  (show (count-tours 3 size 0) (count-tours 4 6 0))
  (show (shortest-ruler (+ size 1)))
  (show (count-pairings size) (count-pairings (+ size 1)))
  (let ((ways (ways-to-reach 431 25 size 7 3 2)))
    (show (length ways) (formula->list (car ways)))))

(main (string->number "8"))

;; Output:
;; (82 220)
;; ((0 1 5 12 25 27 35 41 44))
;; (300 0)
;; (1 ((((25 * 2) + 3) * 8) + 7))
