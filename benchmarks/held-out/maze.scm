;; Digs mazes with union-find over shuffled walls, and finds the way through each.
(import (scheme base) (scheme write))

(define (make-generator seed)
  (lambda (limit)
    (set! seed (remainder (* seed 16807) 2147483647))
    (remainder seed limit)))

;; A set is a pair of its size and its parent; a room is a vector.
(define (make-set) (cons 1 '()))

(define (find-root set)
  (if (null? (cdr set))
      set
      (let ((root (find-root (cdr set))))
        (set-cdr! set root)
        root)))

(define (unite! a b)
  (let ((a (find-root a)) (b (find-root b)))
    (cond ((eq? a b) #f)
          ((< (car a) (car b)) (unite! b a))
          (else (set-car! a (+ (car a) (car b)))
                (set-cdr! b a)
                #t))))

(define-syntax define-field
  (syntax-rules ()
    ((_ index getter setter)
     (begin (define (getter room) (vector-ref room index))
            (define (setter room value) (vector-set! room index value))))))

(define (make-room) (vector (make-set) '() #f))
(define-field 0 room-set set-room-set!)
(define-field 1 room-doors set-room-doors!)
(define-field 2 room-distance set-room-distance!)

(define (tabulate n make)
  (let ((v (make-vector n)))
    (do ((i 0 (+ i 1))) ((= i n) v) (vector-set! v i (make i)))))

(define (walls rooms side)
  (let loop ((i 0) (found '()))
    (define (wall step wanted? found)
      (if wanted? (cons (cons (vector-ref rooms i) (vector-ref rooms (+ i step))) found) found))
    (if (= i (vector-length rooms))
        (list->vector found)
        (loop (+ i 1) (wall 1 (< (remainder i side) (- side 1))
                            (wall side (< (quotient i side) (- side 1)) found))))))

(define (shuffle! v random)
  (do ((i (- (vector-length v) 1) (- i 1))) ((< i 1) v)
    (let* ((j (random (+ i 1))) (x (vector-ref v j)))
      (vector-set! v j (vector-ref v i))
      (vector-set! v i x))))

(define (open-door! from to) (set-room-doors! from (cons to (room-doors from))))

(define (flood! room distance)
  (unless (room-distance room)
    (set-room-distance! room distance)
    (for-each (lambda (next) (flood! next (+ distance 1))) (room-doors room))))

(define (way-length side random)
  (let ((rooms (tabulate (* side side) (lambda (i) (make-room)))))
    (vector-for-each (lambda (wall)
                       (when (unite! (room-set (car wall)) (room-set (cdr wall)))
                         (open-door! (car wall) (cdr wall))
                         (open-door! (cdr wall) (car wall))))
                     (shuffle! (walls rooms side) random))
    (flood! (vector-ref rooms 0) 0)
    (room-distance (vector-ref rooms (- (* side side) 1)))))

(define random (make-generator 2718))

(write (do ((i 0 (+ i 1)) (sum 0 (+ sum (way-length (+ 20 (modulo i 60)) random))))
           ((= i 300) sum)))
(newline)

;; Output:
;; 52674
