;;; call/cc: generators that walk trees, cooperative threads, and early exits through dynamic-wind.
(import (scheme base) (scheme write))

(define (make-tree depth label)
  (if (= depth 0)
      label
      (cons (make-tree (- depth 1) (* label 2))
            (make-tree (- depth 1) (+ (* label 2) 1)))))

(define (leaf-generator tree)
  (define return #f)
  (define (walk node)
    (if (pair? node)
        (begin (walk (car node)) (walk (cdr node)))
        (call/cc (lambda (here)
                   (set! resume here)
                   (return node)))))
  (define resume
    (lambda (ignored)
      (walk tree)
      (return #f)))
  (lambda ()
    (call/cc (lambda (caller)
               (set! return caller)
               (resume #f)))))

(define (count-equal-leaves a b)
  (let ((next-a (leaf-generator a)) (next-b (leaf-generator b)))
    (let loop ((count 0))
      (let* ((x (next-a)) (y (next-b)))
        (if (and x y (= x y)) (loop (+ count 1)) count)))))

(define front '())
(define back '())

(define (schedule! thread)
  (set! back (cons thread back)))

(define (run-next finished)
  (when (null? front)
    (set! front (reverse back))
    (set! back '()))
  (if (null? front)
      (finished #t)
      (let ((thread (car front)))
        (set! front (cdr front))
        (thread #f))))

(define (run-threads count steps)
  (let ((digest 0))
    (call/cc
     (lambda (finished)
       (do ((id 0 (+ id 1))) ((= id count))
         (schedule! (lambda (ignored)
                      (do ((step 0 (+ step 1))) ((= step steps))
                        (set! digest (modulo (+ (* digest 3) id step) 1000003))
                        (call/cc (lambda (k) (schedule! k) (run-next finished))))
                      (run-next finished))))
       (run-next finished)))
    digest))

(define exits 0)

(define (first-above limit items)
  (call-with-current-continuation
   (lambda (found)
     (dynamic-wind
      (lambda () #f)
      (lambda () (for-each (lambda (x) (if (> x limit) (found x))) items) 0)
      (lambda () (set! exits (+ exits 1)))))))

(define (main depth)
  (let* ((leaves (count-equal-leaves (make-tree depth 1) (make-tree depth 1)))
         (digest (run-threads 20 (* depth 200)))
         (total (do ((i 0 (+ i 1))
                     (sum 0 (+ sum (first-above (modulo i 20) '(1 3 5 7 11 13 17)))))
                    ((= i (* depth 4000)) sum))))
    (write (list leaves digest total exits))
    (newline)))

(main (string->number "15"))

;; Output:
;; (32768 480795 507000 60000)
