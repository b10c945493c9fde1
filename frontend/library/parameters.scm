;;; Parameter objects. Each holds its current value, so reading one searches nothing; parameterize
;;; exchanges values as control enters and leaves.
;;;
;;; A parameter is a procedure named `%parameter`. Besides no arguments it takes two:
;;; (parameter 'convert value), and (parameter 'exchange value), which returns the previous value.

(export (scheme base) make-parameter parameterize
        current-input-port current-output-port current-error-port)

(define-syntax %parameter-lambda
  (syntax-rules ()
    ((_ current (value) converted exchanged)
     (let ()
       (define %parameter
         (case-lambda
           (() current)
           ((request value)
            (case request
              ((convert) converted)
              ((exchange) exchanged)
              (else (error "a parameter takes no arguments, got" request value))))))
       %parameter))))

(define make-parameter
  (case-lambda
    ((initial) (make-parameter initial (lambda (value) value)))
    ((initial convert)
     (let ((current (convert initial)))
       (%parameter-lambda current (value)
                          (convert value)
                          (let ((previous current))
                            (set! current value)
                            previous))))))

(define (%port-parameter number suitable? expected)
  (%parameter-lambda (%current-port number) (port)
                     (if (suitable? port) port (%wrong-argument 'parameterize expected port))
                     (%exchange-current-port! number port)))

(define current-input-port (%port-parameter 0 input-port? "an input port"))
(define current-output-port (%port-parameter 1 output-port? "an output port"))
(define current-error-port (%port-parameter 2 output-port? "an output port"))

;; A parameter, and the value that it does not have at present.
(define (%parameter-binding parameter value)
  (unless (and (procedure? parameter) (eq? (%procedure-name parameter) '%parameter))
    (%wrong-argument 'parameterize "a parameter" parameter))
  (cons parameter (parameter 'convert value)))

(define (%exchange-binding! binding)
  (set-cdr! binding ((car binding) 'exchange (cdr binding))))

;; Leaving goes backwards, in case one parameter is bound twice.
(define (%parameterize bindings body)
  (dynamic-wind (lambda () (for-each %exchange-binding! bindings))
                body
                (lambda () (for-each %exchange-binding! (reverse bindings)))))

(define-syntax parameterize
  (syntax-rules ()
    ((_ ((parameter value) ...) form1 form2 ...)
     (%parameterize (list (%parameter-binding parameter value) ...)
                    (lambda () form1 form2 ...)))))
