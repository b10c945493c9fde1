;;; Continuations in inner loops: graph colouring that jumps back to the choice to blame, walks of
;;; trees turned into coroutines, and searches that leave early.
(import (scheme base) (scheme write))

(define seed (string->number "1852"))

(define (random-below limit)
  (set! seed (modulo (* seed 16807) 2147483647))
  (modulo seed limit))

(define (find-first wanted? items)
  (call-with-current-continuation
   (lambda (return)
     (for-each (lambda (item) (when (wanted? item) (return item))) items)
     #f)))

;;; Colouring. Vertices are numbers, and sets of them are lists in falling order.

(define (merge-sets a b)
  (cond ((null? a) b)
        ((null? b) a)
        ((> (car a) (car b)) (cons (car a) (merge-sets (cdr a) b)))
        ((< (car a) (car b)) (cons (car b) (merge-sets a (cdr b))))
        (else (cons (car a) (merge-sets (cdr a) (cdr b))))))

;; For each vertex, its neighbours that have lower numbers, the lowest first.
(define (random-graph size)
  (let ((graph (make-vector size '())))
    (do ((v 1 (+ v 1))) ((= v size) graph)
      (do ((left 5 (- left 1))
           (set '() (merge-sets (list (- v 1 (random-below (min v 12)))) set)))
          ((= left 0) (vector-set! graph v (reverse set)))))))

(define jumps 0)

;; Each vertex keeps the continuation of its choice. A vertex that has no colour left resumes the
;; latest of those that stood in its way, and passes it the others. Returns #f if there is no way.
(define (colour-graph graph palette)
  (let ((colours (make-vector (vector-length graph) #f))
        (choices (make-vector (vector-length graph) #f)))
    (define (choose! v give-up)
      (let try ((untried palette) (culprits '()))
        (cond ((null? untried)
               (set! jumps (+ jumps 1))
               (if (null? culprits)
                   (give-up #f)
                   ((vector-ref choices (car culprits)) (cdr culprits))))
              ((find-first (lambda (w) (eq? (vector-ref colours w) (car untried)))
                           (vector-ref graph v))
               => (lambda (w) (try (cdr untried) (merge-sets (list w) culprits))))
              ((call-with-current-continuation
                (lambda (resume)
                  (vector-set! choices v resume)
                  (vector-set! colours v (car untried))
                  #f))
               => (lambda (others) (try (cdr untried) (merge-sets others culprits)))))))
    (call-with-current-continuation
     (lambda (give-up)
       (do ((v 0 (+ v 1))) ((= v (vector-length graph)) colours)
         (choose! v give-up))))))

;;; Coroutines

;; Turns a procedure that calls its argument with each item into one that returns the next item
;; each time it is called, and #f after the last.
(define (make-reader walk)
  (define caller #f)
  (define resume
    (lambda (ignored)
      (walk (lambda (item)
              (call-with-current-continuation
               (lambda (here)
                 (set! resume here)
                 (caller item)))))
      (set! resume (lambda (ignored) (caller #f)))
      (caller #f)))
  (lambda ()
    (call-with-current-continuation
     (lambda (here)
       (set! caller here)
       (resume #f)))))

(define (leaves tree)
  (make-reader (lambda (emit)
                 (let walk ((tree tree))
                   (cond ((pair? tree) (walk (car tree)) (walk (cdr tree)))
                         (else (emit tree)))))))

;; A tree of random shape, whose leaves are the multiples of step from low to below high times it.
(define (random-tree low high step)
  (if (= (+ low 1) high)
      (* low step)
      (let* ((middle (+ low 1 (random-below (- high low 1))))
             (left (random-tree low middle step)))
        (cons left (random-tree middle high step)))))

(define (same-leaves? a b)
  (let ((next-a (leaves a)) (next-b (leaves b)))
    (let loop ()
      (let* ((x (next-a)) (y (next-b)))
        (and (eqv? x y) (or (not x) (loop)))))))

;; Merges readers of rising numbers, without repeats.
(define (merged first . others)
  (if (null? others)
      first
      (let ((second (apply merged others)))
        (make-reader (lambda (emit)
                       (let loop ((a (first)) (b (second)))
                         (cond ((not (or a b)))
                               ((eqv? a b) (emit a) (loop (first) (second)))
                               ((or (not b) (and a (< a b))) (emit a) (loop (first) b))
                               (else (emit b) (loop a (second))))))))))

(define (gaps next)
  (make-reader (lambda (emit)
                 (let loop ((previous (next)))
                   (let ((item (next)))
                     (when item
                       (emit (- item previous))
                       (loop item)))))))

(define (histogram next size)
  (let ((counts (make-vector size 0)))
    (do ((item (next) (next))) ((not item) counts)
      (vector-set! counts item (+ (vector-ref counts item) 1)))))

(define (show . results)
  (write results)
  (newline))

(define (main size)
  (do ((left (quotient size 100) (- left 1))
       (coloured 0 (if (colour-graph (random-graph 40) '(red green blue yellow))
                       (+ coloured 1)
                       coloured)))
      ((= left 0) (show coloured jumps)))
  (let* ((a (random-tree 0 size 3))
         (b (random-tree 0 size 3))
         (c (random-tree 0 size 5))
         (d (random-tree 0 size 7)))
    (show (same-leaves? a b) (same-leaves? a (cons b 1)) (equal? a b))
    (show (histogram (gaps (merged (leaves a) (leaves c) (leaves d))) 8))))

(main (string->number "10000"))

;; Output:
;; (5 39883)
;; (#t #f #f)
;; (#(0 8000 6284 5430 1143 1713 1 2856))
