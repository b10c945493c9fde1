;;; One call of `assq` comes to every element.
(include "common.scm")
(define (make-entry number) (cons number (make-item number)))
(define entries (vector-map (lambda (item) (make-entry (item-number item))) items))
(collect-garbage)
(define mixed (list-tabulate count (lambda (step) (vector-ref entries (shuffled step)))))
(display (assq 'none mixed))
