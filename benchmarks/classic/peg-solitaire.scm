;;; Backtracking on vectors: counts the ways to win triangular peg solitaire, and the ways to fill
;;; a magic square of order four that has a given corner.
(import (scheme base) (scheme write))

;;; Solitaire. The holes are numbered row by row, and row r has r + 1 of them.

(define-record-type jump
  (make-jump from over to)
  jump?
  (from jump-from)
  (over jump-over)
  (to jump-to))

(define (hole row column) (+ (quotient (* row (+ row 1)) 2) column))

;; For each hole, a list of the jumps that start there.
(define (make-jump-table rows)
  (let ((table (make-vector (hole rows 0) '())))
    (do ((row 0 (+ row 1))) ((= row rows) table)
      (do ((column 0 (+ column 1))) ((> column row))
        (for-each (lambda (down right)
                    (let ((from (hole row column))
                          (last-row (+ row down down))
                          (last-column (+ column right right)))
                      (when (<= 0 last-column last-row (- rows 1))
                        (vector-set! table from
                                     (cons (make-jump from
                                                      (hole (+ row down) (+ column right))
                                                      (hole last-row last-column))
                                           (vector-ref table from))))))
                  '(0 0 1 -1 1 -1)
                  '(1 -1 0 0 1 -1))))))

;; Returns the number of wins that end in each hole, and the jumps of the first win.
(define (solve-solitaire rows empty)
  (let* ((table (make-jump-table rows))
         (size (vector-length table))
         (board (make-vector size #t))
         (endings (make-vector size 0))
         (first-win #f))
    (define (set-pegs! move made?)
      (vector-set! board (jump-from move) (not made?))
      (vector-set! board (jump-over move) (not made?))
      (vector-set! board (jump-to move) made?))
    (define (play pegs history)
      (if (= pegs 1)
          (let ((last (jump-to (car history))))
            (vector-set! endings last (+ (vector-ref endings last) 1))
            (unless first-win (set! first-win (reverse history))))
          (do ((from 0 (+ from 1))) ((= from size))
            (when (vector-ref board from)
              (for-each (lambda (move)
                          (when (and (vector-ref board (jump-over move))
                                     (not (vector-ref board (jump-to move))))
                            (set-pegs! move #t)
                            (play (- pegs 1) (cons move history))
                            (set-pegs! move #f)))
                        (vector-ref table from))))))
    (vector-set! board empty #f)
    (play (- size 1) '())
    (values endings first-win)))

;;; Magic squares

(define lines
  '((0 1 2 3) (4 5 6 7) (8 9 10 11) (12 13 14 15) (0 4 8 12) (1 5 9 13) (2 6 10 14) (3 7 11 15)
    (0 5 10 15) (3 6 9 12)))

;; This order completes lines early.
(define filling-order '(2 3 4 8 12 6 9 5 7 13 10 11 14 15))

(define (lines-through cell)
  (let loop ((rest lines))
    (cond ((null? rest) '())
          ((memv cell (car rest)) (cons (car rest) (loop (cdr rest))))
          (else (loop (cdr rest))))))

(define (count-magic-squares first second)
  (let ((cells (make-vector 16 0))
        (used (make-vector 17 #f))
        (plan (map (lambda (cell) (cons cell (lines-through cell))) filling-order)))
    (define (feasible? line)
      (let loop ((rest line) (sum 0) (blanks 0))
        (cond ((null? rest) (<= (+ sum blanks) 34 (+ sum (* 16 blanks))))
              ((= (vector-ref cells (car rest)) 0) (loop (cdr rest) sum (+ blanks 1)))
              (else (loop (cdr rest) (+ sum (vector-ref cells (car rest))) blanks)))))
    (define (all-feasible? lines)
      (or (null? lines) (and (feasible? (car lines)) (all-feasible? (cdr lines)))))
    (define (put! cell number)
      (vector-set! cells cell number)
      (vector-set! used number #t))
    (define (fill plan)
      (if (null? plan)
          1
          (do ((number 1 (+ number 1))
               (count 0 (if (vector-ref used number) count (+ count (try number plan)))))
              ((> number 16) count))))
    (define (try number plan)
      (put! (caar plan) number)
      (let ((count (if (all-feasible? (cdar plan)) (fill (cdr plan)) 0)))
        (vector-set! cells (caar plan) 0)
        (vector-set! used number #f)
        count))
    (put! 0 first)
    (put! 1 second)
    (fill plan)))

(define (show . results)
  (write results)
  (newline))

(let-values (((endings first-win) (solve-solitaire (string->number "5") 4)))
  (show endings)
  (apply show (map jump-from first-win)))
(show (count-magic-squares (string->number "1") 8))

;; Output:
;; (#(0 0 0 0 0 0 0 0 0 0 0 0 1550 0 0))
;; (11 9 1 2 6 0 13 3 11 14 5 13 10)
;; (36)
