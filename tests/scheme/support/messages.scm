;;; (message-of EXPRESSION) is the text that a user would see of the expression's error.

(define-syntax message-of
  (syntax-rules ()
    ((_ expression) (condition/report-string (raised-by expression)))))
