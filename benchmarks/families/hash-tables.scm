(import (scheme base) (scheme time) (scheme write) (only (srfi 1) iota) (srfi 69))
(include "support.scm")

(define (cases size kind same? make-key)
  (let* ((keys (map make-key (iota size)))
         (filled (lambda ()
                   (let ((table (make-hash-table same?)))
                     (for-each (lambda (key) (hash-table-set! table key 0)) keys)
                     table)))
         (table (filled))
         (named (lambda (action) (string-append action ", " kind))))
    (time-case (named "fill") size (filled))
    (time-case (named "look up") size
               (for-each (lambda (key) (hash-table-ref/default table key #f)) keys))
    (time-case (named "update") size
               (for-each (lambda (key) (hash-table-update!/default table key - 0)) keys))))

(for-each (lambda (size)
            (cases size "integer keys" eqv? (lambda (number) (* number 7919)))
            (cases size "keys by identity" eq? list)
            (cases size "string keys" equal? number->string)
            (cases size "list keys" equal? (lambda (number) (list 'key number))))
          '(8 50000))
