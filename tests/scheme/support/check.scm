;;; The checks that every Scheme test includes. A failed check is printed and the test goes on.
;;;
;;;   (check EXPECTED EXPRESSION)  the two values are equal?
;;;   (check-error EXPRESSION)     the expression raises something
;;;   (check-report)               ends the test; it fails if a check failed or none was made
;;;   (raised-by EXPRESSION)       what the expression raises, or the symbol `nothing`

(define checks-passed 0)
(define checks-failed 0)

(define (check-passed!)
  (set! checks-passed (+ checks-passed 1)))

(define (check-failed! expression expected verb actual)
  (set! checks-failed (+ checks-failed 1))
  (display "FAILED ")
  (write expression)
  (display "\n  expected ")
  (write expected)
  (display (string-append "\n  " verb " "))
  (write (if (error-object? actual)
             (cons (error-object-message actual) (error-object-irritants actual))
             actual))
  (newline))

;; Passes the thunk's value to on-value, or what it raises to on-raise.
(define (check-outcome thunk on-value on-raise)
  ((call-with-current-continuation
    (lambda (escape)
      (with-exception-handler
       (lambda (raised) (escape (lambda () (on-raise raised))))
       (lambda ()
         (let ((value (thunk)))
           (lambda () (on-value value)))))))))

(define (check-equal expression expected thunk)
  (check-outcome thunk
                 (lambda (actual)
                   (if (equal? expected actual)
                       (check-passed!)
                       (check-failed! expression expected "returned" actual)))
                 (lambda (raised) (check-failed! expression expected "raised" raised))))

(define (check-raises expression thunk)
  (check-outcome thunk
                 (lambda (actual) (check-failed! expression 'error "returned" actual))
                 (lambda (raised) (check-passed!))))

(define-syntax check
  (syntax-rules ()
    ((_ expected expression) (check-equal 'expression expected (lambda () expression)))))

(define-syntax check-error
  (syntax-rules ()
    ((_ expression) (check-raises 'expression (lambda () expression)))))

(define-syntax raised-by
  (syntax-rules ()
    ((_ expression) (guard (object (#t object)) expression 'nothing))))

(define (check-report)
  (display checks-passed)
  (display " passed, ")
  (display checks-failed)
  (display " failed\n")
  (exit (and (= checks-failed 0) (> checks-passed 0))))
