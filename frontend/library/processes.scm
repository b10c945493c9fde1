;;; SICP's concurrent processes, as coroutines. Each runs until it ends or yields, and then one is
;;; picked by `random`, so a seed repeats a schedule.

(export (mt extras) parallel-execute yield-current-thread test-and-set! make-serializer)

;; What yields within the innermost parallel-execute. As a parameter it is undone by an error too.
(define %yield (make-parameter (lambda () (if #f #f))))

(define (yield-current-thread) ((%yield)))

(define (parallel-execute . thunks)
  (for-each (lambda (thunk)
              (unless (procedure? thunk) (%wrong-argument 'parallel-execute "a procedure" thunk)))
            thunks)
  (let ((waiting thunks) (scheduler #f))
    (define (yield)
      (call/cc (lambda (resume)
                 (set! waiting (cons (lambda () (resume (if #f #f))) waiting))
                 (scheduler #f))))
    (define (take-one!)
      (receive (before from) (split-at waiting (random (length waiting)))
        (set! waiting (append before (cdr from)))
        (car from)))
    (parameterize ((%yield yield))
      (call/cc (lambda (here) (set! scheduler here)))
      (do () ((null? waiting))
        ((take-one!))))))

;; It yields first, so that a process that is waiting for the cell lets its holder go on.
(define (test-and-set! cell)
  (yield-current-thread)
  (or (and (car cell) #t)
      (begin (set-car! cell #t) #f)))

;; As in the book, a procedure that does not return keeps the others out. dynamic-wind is no help,
;; since yielding leaves its extent too.
(define (make-serializer)
  (let ((busy (list #f)))
    (lambda (procedure)
      (lambda arguments
        (do () ((not (test-and-set! busy))))
        (let ((result (apply procedure arguments)))
          (set-car! busy #f)
          result)))))
