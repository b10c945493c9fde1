;;; R7RS 3.5: a call in each tail context takes no stack.

(include "../support/check.scm")

(define (stack-faults) (cdr (assq 'faults (cdr (assq 'stack (paging-stats))))))

;; Goes round 20,000 times with `next` in the context, and touches next to no new stack pages.
(define-syntax check-tail
  (syntax-rules ()
    ((_ next context ...)
     (begin
       (let ()
         (define (loop n)
           (let-syntax ((next (syntax-rules () ((_) (again (- n 1))))))
             (if (= n 0) (stack-faults) context)))
         (define again #f)
         (set! again loop)
         (check '(context #t) (let ((before (stack-faults))) (list 'context (< (- (loop 20000) before) 10)))))
       ...))))

(check-tail next
            (if #t (next) 0) (if #f 0 (next)) (cond (#f 0) (#t 0 (next))) (cond (else (next)))
            (cond (1 => (lambda (x) (next)))) (case 1 ((1) (next))) (case 1 (else (next)))
            (case 1 (else => (lambda (x) (next)))) (and 1 (next)) (or #f (next)) (when #t 0 (next))
            (unless #f 0 (next)) (let ((a 1)) (next)) (let name ((a 1)) (next)) (let* ((a 1)) (next))
            (letrec ((a 1)) (next)) (letrec* ((a 1)) (next)) (let-values (((a b) (values 1 2))) (next))
            (let*-values (((a) 1)) (next)) (letrec-syntax () (next)) (begin 0 (next))
            (do () (#t 0 (next))) ((case-lambda ((a) 0) (() (next)))) (cond-expand (else (next)))
            (apply (lambda () (next)) '()) (call/cc (lambda (k) (next)))
            (call-with-values list (lambda (a) (next)))
            (eval (list (lambda () (next))) (environment '(scheme base))))

;; The measure does see a call that is not in tail position.
(check #t (let ((before (stack-faults)))
            (define (down n) (if (= n 0) (list (stack-faults)) (cons (car (down (- n 1))) n)))
            (> (- (car (down 20000)) before) 10)))

(check-report)
