;;; Top-level mutable state, do loops and vectors, in the style of a program carried over from an
;;; imperative language: fills Sudoku grids, and plays the game of Life.
(import (scheme base) (scheme write))

(define *grid* (make-vector 81 0))
(define *row-used* #f)
(define *column-used* #f)
(define *box-used* #f)
(define *trials* 0)
(define *solutions* 0)

(define (box-of row column)
  (+ (* 3 (quotient row 3)) (quotient column 3)))

(define (mark! cell digit flag)
  (let ((row (quotient cell 9)) (column (remainder cell 9)))
    (vector-set! *row-used* (+ (* row 10) digit) flag)
    (vector-set! *column-used* (+ (* column 10) digit) flag)
    (vector-set! *box-used* (+ (* (box-of row column) 10) digit) flag)
    (vector-set! *grid* cell (if flag digit 0))))

(define (load-grid! text)
  (set! *row-used* (make-vector 90 #f))
  (set! *column-used* (make-vector 90 #f))
  (set! *box-used* (make-vector 90 #f))
  (vector-fill! *grid* 0)
  (do ((cell 0 (+ cell 1))) ((= cell (string-length text)))
    (let ((digit (- (char->integer (string-ref text cell)) (char->integer #\0))))
      (if (> digit 0) (mark! cell digit #t)))))

(define (fill! cell limit)
  (cond ((= cell 81) (set! *solutions* (+ *solutions* 1)))
        ((> (vector-ref *grid* cell) 0) (fill! (+ cell 1) limit))
        (else
         (let* ((row (quotient cell 9)) (column (remainder cell 9)) (box (box-of row column)))
           (do ((digit 1 (+ digit 1))) ((or (> digit 9) (>= *solutions* limit)))
             (if (not (or (vector-ref *row-used* (+ (* row 10) digit))
                          (vector-ref *column-used* (+ (* column 10) digit))
                          (vector-ref *box-used* (+ (* box 10) digit))))
                 (begin (set! *trials* (+ *trials* 1))
                        (mark! cell digit #t)
                        (fill! (+ cell 1) limit)
                        (mark! cell digit #f))))))))

(define *side* 48)
(define *world* #f)
(define *spare* #f)

(define (make-board)
  (let ((board (make-vector *side*)))
    (do ((i 0 (+ i 1))) ((>= i *side*) board)
      (vector-set! board i (make-vector *side* 0)))))

(define (cell-at i j)
  (vector-ref (vector-ref *world* (modulo i *side*)) (modulo j *side*)))

(define (generation!)
  (let ((population 0) (old *world*))
    (do ((i 0 (+ i 1))) ((>= i *side*))
      (do ((j 0 (+ j 1))) ((>= j *side*))
        (let ((near 0))
          (do ((di -1 (+ di 1))) ((> di 1))
            (do ((dj -1 (+ dj 1))) ((> dj 1))
              (set! near (+ near (cell-at (+ i di) (+ j dj))))))
          (let ((next (case near ((3) 1) ((4) (cell-at i j)) (else 0))))
            (vector-set! (vector-ref *spare* i) j next)
            (set! population (+ population next))))))
    (set! *world* *spare*)
    (set! *spare* old)
    population))

(load-grid! "100007090030020008009600500")
(fill! 0 (string->number "20000"))
(write (list *solutions* *trials*))
(newline)

(set! *world* (make-board))
(set! *spare* (make-board))
(for-each (lambda (place) (vector-set! (vector-ref *world* (car place)) (cdr place) 1))
          '((20 . 21) (20 . 22) (21 . 20) (21 . 21) (22 . 21)))
(do ((left (string->number "200") (- left 1))) ((= left 0)) (generation!))
(write (generation!))
(newline)

;; Output:
;; (20000 802042)
;; 74
