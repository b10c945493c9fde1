;;; eval, load and environments. frontend/expander/eval.cpp has the primitives.

(export (scheme eval) eval environment)
(export (scheme load) load)
(export (scheme repl) interaction-environment)
(export (mt extras) system-global-environment user-initial-environment)

;; The interaction environment has #f for its number.
(define-record-type %environment
  (%make-environment number)
  %environment?
  (number %environment-number))

(define system-global-environment (%make-environment #f))
(define user-initial-environment system-global-environment)
(define (interaction-environment) system-global-environment)

(define (%number-of-environment message object)
  (if (%environment? object)
      (%environment-number object)
      (error message object)))

(define eval
  (case-lambda
    ((datum) (eval datum (interaction-environment)))
    ((datum where)
     ((%compile-datum datum (%number-of-environment "eval: expected an environment, got" where))))))

(define (environment . import-sets)
  (let ((made (%make-environment (%new-environment))))
    (eval (cons 'import import-sets) made)
    made))

(define (scheme-report-environment version)
  (if (eqv? version 5)
      (environment '(scheme r5rs))
      (error "scheme-report-environment: expected the version 5, got" version)))

(define (null-environment version)
  (if (eqv? version 5)
      (environment '(only (scheme r5rs) ... => _ and begin case cond define define-syntax delay do
                          else if lambda let let* let-syntax letrec letrec-syntax or quasiquote
                          quote set! syntax-rules unquote unquote-splicing))
      (error "null-environment: expected the version 5, got" version)))

;; The file being loaded, beside which a nested load also looks.
(define %current-script (make-parameter #f))

(define load
  (case-lambda
    ((file) (load file (interaction-environment)))
    ((file where)
     (unless (string? file) (error "load: expected a file's name, got" file))
     (let* ((number (%number-of-environment "load: expected an environment, got" where))
            (script (%open-script file number (%current-script))))
       (parameterize ((%current-script script))
         (do ((thunk (%compile-next script) (%compile-next script)))
             ((not thunk))
           (thunk)))))))
