(define-syntax loaded-macro (syntax-rules () ((_ x) (list "loaded" 'x))))
(define loaded-value (loaded-macro a))
