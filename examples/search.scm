;;; One breadth-first search solves two puzzles. A puzzle is a starting state, a test for the goal,
;;; and a procedure that lists the states one move away.
(import (scheme base) (scheme write) (srfi 1) (srfi 69))

;; Returns a shortest list of states from the start to a goal, or #f if there is none.
(define (shortest-path start goal? moves)
  (define came-from (make-hash-table equal?))
  (define (path-to state later)
    (if state
        (path-to (hash-table-ref came-from state) (cons state later))
        later))
  (define (discover! state parent)
    (and (not (hash-table-exists? came-from state))
         (begin (hash-table-set! came-from state parent) state)))
  (define (new-neighbours state)
    (filter-map (lambda (next) (discover! next state)) (moves state)))
  (let widen ((frontier (list (discover! start #f))))
    (cond ((null? frontier) #f)
          ((find goal? frontier) => (lambda (goal) (path-to goal '())))
          (else (widen (append-map new-neighbours frontier))))))

;;; Water jugs: measure 4 litres with jugs that hold 3 and 5. A state is what each jug holds.

(define (pourings state)
  (let* ((small (first state))
         (large (second state))
         (to-large (min small (- 5 large)))
         (to-small (min large (- 3 small))))
    (list (list 3 large) (list small 5)                      ; Fill one,
          (list 0 large) (list small 0)                      ; empty one,
          (list (- small to-large) (+ large to-large))       ; or pour one into the other.
          (list (+ small to-small) (- large to-small)))))

(write (shortest-path '(0 0) (lambda (state) (memv 4 state)) pourings))
(newline)

;;; The eight puzzle. A state is the tiles row by row, with _ for the gap.

(define adjacent-squares '#((1 3) (0 2 4) (1 5) (0 4 6) (1 3 5 7) (2 4 8) (3 7) (4 6 8) (5 7)))

(define (gap-of board)
  (list-index (lambda (tile) (eq? tile '_)) board))

(define (slides board)
  (map (lambda (square)
         (let ((moved (list-ref board square)))
           (map (lambda (tile)
                  (cond ((eqv? tile moved) '_)
                        ((eq? tile '_) moved)
                        (else tile)))
                board)))
       (vector-ref adjacent-squares (gap-of board))))

(define solution
  (shortest-path '(4 1 3 7 _ 6 5 2 8)
                 (lambda (board) (equal? board '(1 2 3 4 5 6 7 8 _)))
                 slides))

;; Each move slides a tile into the square where the gap was.
(display "Slide ")
(display (map (lambda (before after) (list-ref after (gap-of before))) solution (cdr solution)))
(newline)

;; Output:
;; ((0 0) (0 5) (3 2) (0 2) (2 0) (2 5) (3 4))
;; Slide (2 5 7 4 1 2 5 8)
