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

(check-report)
