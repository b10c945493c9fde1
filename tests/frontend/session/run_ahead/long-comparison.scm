;;; One call of `equal?` comes to every element, and to a part of each that lies elsewhere.
(include "common.scm")
(define copies (vector-map vector-copy items))
(collect-garbage)
(define (mixed from) (list-tabulate count (lambda (step) (list step (vector-ref from (shuffled step))))))
(display (equal? (mixed items) (mixed copies)))
