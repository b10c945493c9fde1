;;; The misses come inside primitives, one behind another, and the table changes.
(include "common.scm")
(define (key number) (string-append "key-" (number->string number)))
(define table (make-hash-table string=?))
(vector-for-each (lambda (item) (hash-table-set! table (key (item-number item)) item)) items)
(sum-over (lambda (number)
            (hash-table-update! table (key number) (lambda (old) (make-item (+ (item-number old) 1))))
            (item-number (hash-table-ref table (key number)))))
