;;; R7RS 4.2.6, dynamic bindings.
(include "support/check.scm")

(define plain (make-parameter 'a))
(define doubled (make-parameter 1 (lambda (number) (* 2 number))))

(check '(a 2) (list (plain) (doubled)))
(check '(b 10) (parameterize ((plain 'b) (doubled 5)) (list (plain) (doubled))))
(check 2 (doubled))
(check 'body (parameterize () (define result 'body) result))
(check '(2 6) (parameterize ((doubled 3) (plain (doubled))) (list (plain) (doubled))))
(check '(c b) (parameterize ((plain 'b)) (let ((inner (parameterize ((plain 'c)) (plain)))) (list inner (plain)))))
(check 'a (begin (parameterize ((plain 'b) (plain 'c)) 0) (plain)))
(check '(1 2) (call-with-values (lambda () (parameterize ((plain 1)) (values (plain) 2))) list))

;; A handler sees the raise's bindings, and a guard's clause its own.
(check 'b (with-exception-handler (lambda (object) (plain))
                                  (lambda () (parameterize ((plain 'b)) (raise-continuable 0)))))
(check 'a (guard (object (#t (plain))) (parameterize ((plain 'b)) (raise 0))))

;; Entering again restores the binding without converting it again.
(check '(10 2 10 2)
       (let ((again #f) (seen '()))
         (parameterize ((doubled 5))
           (call/cc (lambda (k) (set! again k)))
           (set! seen (cons (doubled) seen)))
         (set! seen (cons (doubled) seen))
         (if (< (length seen) 4) (again #f) (reverse seen))))

;; A binding that fails makes none of the others.
(check-error (parameterize ((plain 'b) (doubled 'not-a-number)) 0))
(check 'a (plain))
(check-error (parameterize ((list 1)) 0))
(check-error (parameterize ((5 1)) 0))
(check-error (parameterize ((current-output-port (open-input-string ""))) 0))
(check-error (plain 1))

(check-report)
