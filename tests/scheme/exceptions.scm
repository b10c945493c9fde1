;;; R7RS 6.11, exceptions, and 4.2.7, guard.
(include "support/check.scm" "support/messages.scm")

(check '(7 #f) (list (raised-by (raise 7)) (raised-by (raise #f))))
(check 65 (with-exception-handler (lambda (object) 42) (lambda () (+ (raise-continuable 'oops) 23))))
(check '(1 2) (call-with-values
                  (lambda () (with-exception-handler (lambda (object) (values 1 2)) (lambda () (raise-continuable 0))))
                list))

;; A handler runs with the next one installed, and is itself back once it returns.
(check '((outer (inner 1)) (outer (inner 2)))
       (with-exception-handler
        (lambda (object) (list 'outer object))
        (lambda ()
          (with-exception-handler
           (lambda (object) (raise-continuable (list 'inner object)))
           (lambda () (list (raise-continuable 1) (raise-continuable 2)))))))
(check 'later (raised-by (begin (with-exception-handler car list) (raise 'later))))
(check 'later (raised-by (begin (call/cc (lambda (k) (with-exception-handler car (lambda () (k 0)))))
                                (raise 'later))))

;; Returning from a handler raises a second exception, to the next handler.
(check '(oops) (error-object-irritants (raised-by (with-exception-handler list (lambda () (raise 'oops))))))
(check #t (error-object? (raised-by (with-exception-handler list (lambda () (car 0))))))
(check-error (with-exception-handler 'handler list))

(check '(#t "bad thing:" (1 "two") #f #f)
       (let ((object (raised-by (error "bad thing:" 1 "two"))))
         (map (lambda (ask) (ask object))
              (list error-object? error-object-message error-object-irritants file-error? read-error?))))
(check '(#f #f #f) (list (error-object? 'oops) (file-error? "oops") (read-error? 1)))
(check-error (error-object-message 'oops))
(check '(#t (0)) (let ((object (raised-by (car 0))))
                   (list (string? (error-object-message object)) (error-object-irritants object))))
(check #t (file-error? (raised-by (open-input-file "no such file"))))
(check #t (read-error? (raised-by (read (open-input-string "(1")))))

(check "bad thing: 1 \"two\"" (message-of (error "bad thing:" 1 "two")))
(check "parse: bad token x" (message-of (error 'parse "bad token" 'x)))
(check "uncaught exception: (1 #\\a)" (message-of (raise '(1 #\a))))
(check #t (< (string-length (message-of (error "ring" (circular-list 1) (make-string 5000 #\λ)))) 500))
(check "assertion failed: (= 1 2) \"why\"" (message-of (assert (= 1 2) "why")))
(check 3 (assert (+ 1 2)))

(define (classify object)
  (guard (caught ((and (pair? caught) (assq 'a caught)) => cdr)
                 ((and (pair? caught) (assq 'b caught)))
                 ((symbol? caught) 'ignored 'symbol)
                 (else 'other))
    (raise object)))
(check '(42 (b . 23) symbol other) (map classify '(((a . 42)) ((b . 23)) oops 1)))
(check '(1 2) (call-with-values (lambda () (guard (object (#f 0)) (define one 1) (values one 2))) list))
(check '(1 2) (call-with-values (lambda () (guard (object (#t (values 1 2))) (raise 0))) list))
(check 'passed (raised-by (guard (object ((string? object) 0)) (raise 'passed))))
(check 'in-test (raised-by (guard (object ((raise 'in-test) 0)) (raise 1))))
(check 'in-clause (raised-by (guard (object (#t (raise 'in-clause))) (raise 1))))

;; With no clause that matches, the raise goes on from where it was, and can still continue.
(check '(in out test in outer 11 out)
       (let* ((events '()) (note (lambda (event) (set! events (cons event events)))))
         (with-exception-handler
          (lambda (object) (note 'outer) 10)
          (lambda ()
            (guard (object ((begin (note 'test) #f) 0))
              (dynamic-wind (lambda () (note 'in))
                            (lambda () (note (+ 1 (raise-continuable 0))))
                            (lambda () (note 'out))))))
         (reverse events)))

;; A wind thunk has the handlers of its dynamic-wind, not those of the jump.
(check 'outer
       (let ((seen #f))
         (with-exception-handler
          (lambda (object) 'outer)
          (lambda ()
            (call/cc (lambda (k)
                       (dynamic-wind list
                                     (lambda () (with-exception-handler (lambda (object) 'inner) (lambda () (k 0))))
                                     (lambda () (set! seen (raise-continuable 0))))))))
         seen))

;; Code that is compiled later shares the handlers.
(check 2 (with-exception-handler - (lambda () (eval '(raise-continuable -2) (environment '(scheme base))))))

(check-report)
