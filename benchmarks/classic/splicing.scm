;;; Destructive list work: merge sort and radix sort by relinking, counting out round a ring, a
;;; list that moves what is found to its front, and a card game played with queues.
(import (scheme base) (scheme write))

(define seed (string->number "7919"))

(define (random-below limit)
  (set! seed (modulo (* seed 16807) 2147483647))
  (modulo seed limit))

(define (tabulate count f)
  (do ((i (- count 1) (- i 1))
       (items '() (cons (f i) items)))
      ((< i 0) items)))

(define (last-cell items)
  (if (null? (cdr items)) items (last-cell (cdr items))))

(define (reverse-in-place! items)
  (let loop ((rest items) (done '()))
    (if (null? rest)
        done
        (let ((next (cdr rest)))
          (set-cdr! rest done)
          (loop next rest)))))

(define (checksum items)
  (do ((rest items (cdr rest))
       (sum 0 (modulo (+ (* sum 31) (car rest)) 1000003)))
      ((null? rest) sum)))

;;; A queue is a pair of a list's first and last cells.

(define (make-queue) (cons '() '()))
(define (queue-empty? queue) (null? (car queue)))

(define (enqueue-cell! queue cell)
  (set-cdr! cell '())
  (if (queue-empty? queue) (set-car! queue cell) (set-cdr! (cdr queue) cell))
  (set-cdr! queue cell))

(define (dequeue-cell! queue)
  (let ((cell (car queue)))
    (set-car! queue (cdr cell))
    cell))

;;; Sorting

(define (merge-lists! less? a b)
  (let ((head (list #f)))
    (let loop ((tail head) (a a) (b b))
      (cond ((null? a) (set-cdr! tail b))
            ((null? b) (set-cdr! tail a))
            ((less? (car b) (car a)) (set-cdr! tail b) (loop b a (cdr b)))
            (else (set-cdr! tail a) (loop a (cdr a) b))))
    (cdr head)))

(define (merge-sort! less? items)
  (if (or (null? items) (null? (cdr items)))
      items
      (let find-middle ((slow items) (fast (cdr items)))
        (if (and (pair? fast) (pair? (cdr fast)))
            (find-middle (cdr slow) (cddr fast))
            (let ((second-half (cdr slow)))
              (set-cdr! slow '())
              (merge-lists! less? (merge-sort! less? items) (merge-sort! less? second-half)))))))

(define (radix-sort! items limit)
  (define (pass items unit)
    (let ((buckets (list->vector (tabulate 10 (lambda (digit) (make-queue))))))
      (let deal ((cell items))
        (unless (null? cell)
          (let ((next (cdr cell)))
            (enqueue-cell! (vector-ref buckets (remainder (quotient (car cell) unit) 10)) cell)
            (deal next))))
      (let gather ((digit 9) (result '()))
        (if (< digit 0)
            result
            (let ((bucket (vector-ref buckets digit)))
              (cond ((queue-empty? bucket) (gather (- digit 1) result))
                    (else (set-cdr! (cdr bucket) result)
                          (gather (- digit 1) (car bucket)))))))))
  (do ((unit 1 (* unit 10))
       (items items (pass items unit)))
      ((>= unit limit) items)))

(define (remove-repeats! items)
  (let loop ((cell items))
    (cond ((null? (cdr cell)) items)
          ((= (car cell) (cadr cell)) (set-cdr! cell (cddr cell)) (loop cell))
          (else (loop (cdr cell))))))

;;; Rings and self-organizing lists

(define (survivor people step)
  (let* ((ring (tabulate people (lambda (i) (+ i 1)))) (last (last-cell ring)))
    (set-cdr! last ring)
    (let count ((before last) (left step))
      (cond ((eq? before (cdr before)) (car before))
            ((> left 1) (count (cdr before) (- left 1)))
            (else (set-cdr! before (cddr before))
                  (count before step))))))

;; Replaces each item by its position in an alphabet, and moves it to the alphabet's front.
(define (move-to-front! items alphabet-size)
  (let ((head (cons #f (tabulate alphabet-size values))))
    (do ((cell items (cdr cell))) ((null? cell) items)
      (let search ((before head) (position 0))
        (let ((here (cdr before)))
          (cond ((= (car here) (car cell))
                 (set-cdr! before (cdr here))
                 (set-cdr! here (cdr head))
                 (set-cdr! head here)
                 (set-car! cell position))
                (else (search here (+ position 1)))))))))

;;; Beggar-my-neighbour. A card is the number of cards that it demands, or 0.

(define (shuffled-pack)
  (let ((keyed (tabulate 52 (lambda (i)
                              (cons (random-below 100000) (if (< i 16) (+ 1 (remainder i 4)) 0))))))
    (map cdr (merge-sort! (lambda (a b) (< (car a) (car b))) keyed))))

(define (game-length pack)
  (let ((north (make-queue)) (south (make-queue)) (pile (make-queue)))
    (for-each (lambda (card turn) (enqueue-cell! (if (even? turn) north south) (list card)))
              pack
              (tabulate 52 values))
    (let play ((player north) (other south) (owed 0) (turns 0))
      (if (or (queue-empty? player) (= turns 10000))
          turns
          (let ((cell (dequeue-cell! player)))
            (enqueue-cell! pile cell)
            (cond ((or (> (car cell) 0) (= owed 0)) (play other player (car cell) (+ turns 1)))
                  ((> owed 1) (play player other (- owed 1) (+ turns 1)))
                  (else (do () ((queue-empty? pile))
                          (enqueue-cell! other (dequeue-cell! pile)))
                        (play other player 0 (+ turns 1)))))))))

(define (show . results)
  (write results)
  (newline))

(define (main size)
  (let* ((numbers (tabulate size (lambda (i) (random-below 100000))))
         (falling (merge-sort! > (list-copy numbers)))
         (rising (radix-sort! (list-copy numbers) 100000)))
    (show (equal? rising (reverse-in-place! falling)) (length (remove-repeats! rising)))
    (show (survivor size 41))
    (show (checksum (move-to-front! (map (lambda (n) (remainder (* n n) 101)) numbers) 101)))
    (show (apply max (tabulate (quotient size 100) (lambda (i) (game-length (shuffled-pack))))))))

(main (string->number "80000"))

;; Output:
;; (#t 55227)
;; (54341)
;; (914253)
;; (1666)
