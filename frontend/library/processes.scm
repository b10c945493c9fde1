;;; SICP's concurrent processes, as coroutines. Each runs until it ends or waits, and then one that
;;; is ready is picked by `random`, so a seed repeats a schedule.
;;;
;;; A serializer has no state: it is busy while some process is within it. So one that an error or
;;; Ctrl-C leaves is free again, with nothing to undo.

(export (mt extras) parallel-execute yield-current-thread test-and-set! make-serializer)

(define-record-type %process
  (%make-process serializers ready? resume)
  #f
  (serializers %process-serializers)
  (ready? %process-ready?)
  (resume %process-resume))

(define (%ready? process) ((%process-ready? process)))
(define (%always) #t)

;; The serializers that the running process is within.
(define %entered (make-parameter '()))

;; These two are bound by the innermost parallel-execute.
(define %entered-by-others? (make-parameter (lambda (serializer) #f)))
(define %wait-until
  (make-parameter
   (lambda (ready?)
     (unless (ready?) (error "deadlock: every process is waiting to enter a serializer")))))

(define (yield-current-thread) ((%wait-until) %always))

;; The processes together are one process of the parallel-execute that is around this one.
(define (parallel-execute . thunks)
  (for-each (lambda (thunk)
              (unless (procedure? thunk) (%wrong-argument 'parallel-execute "a procedure" thunk)))
            thunks)
  (let ((waiting (map (lambda (thunk) (%make-process '() %always thunk)) thunks))
        (entered-by-waiting '())
        (entered-outside? (%entered-by-others?))
        (scheduler #f))
    (define (set-waiting! processes)
      (set! waiting processes)
      (set! entered-by-waiting (append-map %process-serializers processes)))
    (define (entered-by-others? serializer)
      (or (memq serializer entered-by-waiting) (entered-outside? serializer)))
    (define (wait-until ready?)
      (call/cc (lambda (resume)
                 (define (go-on) (resume (if #f #f)))
                 (set-waiting! (cons (%make-process (%entered) ready? go-on) waiting))
                 (scheduler #f))))
    (define (take-one!)
      (parameterize ((%entered (append entered-by-waiting (%entered))))
        ((%wait-until) (lambda () (any %ready? waiting))))
      (let* ((ready (filter %ready? waiting))
             (process (list-ref ready (random (length ready)))))
        (set-waiting! (delete process waiting eq?))
        process))
    (call/cc (lambda (here) (set! scheduler here)))
    (do () ((null? waiting))
      (let ((process (take-one!)))
        (parameterize ((%wait-until wait-until) (%entered-by-others? entered-by-others?))
          ((%process-resume process)))))))

;; It yields first, so that a process that is waiting for the cell lets its holder go on.
(define (test-and-set! cell)
  (yield-current-thread)
  (or (and (car cell) #t)
      (begin (set-car! cell #t) #f)))

(define (make-serializer)
  (let ((serializer (list 'serializer)))
    (lambda (procedure)
      (unless (procedure? procedure) (%wrong-argument 'serializer "a procedure" procedure))
      (lambda arguments
        (let ((entered (%entered)) (entered-by-others? (%entered-by-others?)))
          ((%wait-until)
           (lambda () (not (or (memq serializer entered) (entered-by-others? serializer)))))
          (parameterize ((%entered (cons serializer entered)))
            (apply procedure arguments)))))))
