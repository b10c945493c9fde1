;;; The names that SICP's exercises take for granted.
(include "support/check.scm")

;;; put and get

(check #f (get 'add '(real real)))
(put 'add '(real real) +)
(put 'make 'real exact->inexact)
(check 3 ((get 'add (list 'real 'real)) 1 2))
(check 2.0 ((get 'make 'real) 2))
(put 'add '(real real) -)
(check -1 ((get 'add '(real real)) 1 2))
(check #f (get-coercion 'make 'real))
(put-coercion 'integer 'real inexact)
(check 1.0 ((get-coercion 'integer 'real) 1))
(check #f (get 'integer 'real))

;;; Processes

;; What 5 may become when one process doubles it and another adds 1, each yielding after its read.
(define (outcomes protect)
  (define (race)
    (let ((x 5))
      (define (changing f) (protect (lambda () (let ((old x)) (yield-current-thread) (set! x (f old))))))
      (parallel-execute (changing (lambda (n) (* 2 n))) (changing inc))
      x))
  (sort (delete-duplicates (list-tabulate 60 (lambda (attempt) (race)))) <))

(check '(6 10 11 12) (outcomes identity))
(check '(11 12) (outcomes (make-serializer)))

(check '(a b c d)
       (let ((ended '()))
         (define (process name) (lambda () (yield-current-thread) (set! ended (cons name ended))))
         (parallel-execute (process 'a)
                           (lambda () (parallel-execute (process 'b) (process 'c)))
                           (process 'd))
         (sort ended (lambda (x y) (string<? (symbol->string x) (symbol->string y))))))

(check '(#f #t) (let* ((cell (list #f)) (first (test-and-set! cell))) (list first (test-and-set! cell))))
(check 3 (((make-serializer) +) 1 2))
(check-error (parallel-execute 5))

;; An error ends all the processes, and a later yield does not bring them back.
(check 1 (let ((entries 0))
           (guard (raised (#t #f))
             (parallel-execute (lambda () (do () (#f) (yield-current-thread))) (lambda () (raise 0))))
           (set! entries (+ entries 1))
           (yield-current-thread)
           entries))

;; A serializer is free again once its process has gone, however that happened.
(let ((serialize (make-serializer)))
  (define (attempt thunk) (guard (raised (#t #f)) (thunk)) ((serialize (lambda () 'free))))
  (define inside #f)
  (check 'free (attempt (serialize (lambda () (raise 0)))))
  (check 'free (attempt (lambda () (call/cc (serialize (lambda (escape) (escape 0)))))))
  (check 'free (attempt (lambda ()
                          (parallel-execute
                           (serialize (lambda () (set! inside #t) (do () (#f) (yield-current-thread))))
                           (lambda () (do () (inside (raise 0)) (yield-current-thread))))))))

(define (ending thunk)
  (guard (raised ((string-prefix? "deadlock" (error-object-message raised)) 'deadlock))
    (thunk)
    'done))

(let ((a (make-serializer)) (b (make-serializer)))
  (define (endings . thunks)
    (sort (delete-duplicates
           (list-tabulate 40 (lambda (attempt) (ending (lambda () (apply parallel-execute thunks))))))
          symbol<?))
  (check 'deadlock (ending (a (a list))))
  (check '(deadlock done) (endings (a (b list)) (b (a list))))
  (check '(done) (endings (a (b list)) (a (b list))))
  (check '(deadlock) (endings (a (lambda () (parallel-execute (a list))))))
  (check-error (a 5)))

;; Processes exclude one another, and go on, across nested calls of parallel-execute.
(check '(4)
       (delete-duplicates
        (list-tabulate 40 (lambda (attempt)
                            (define x 0)
                            (define add!
                              ((make-serializer)
                               (lambda () (let ((old x)) (yield-current-thread) (set! x (+ old 1))))))
                            (define (twice) (parallel-execute add! add!))
                            (parallel-execute add! twice (lambda () (parallel-execute add!)))
                            x))))

(check-report)
