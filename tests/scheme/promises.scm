;;; R7RS 4.2.5, delayed evaluation, and SICP's streams and other names.
(include "support/check.scm")

(define runs 0)
(define (counted value) (set! runs (+ runs 1)) value)

(check '(0 3 3 1) (let* ((promise (delay (counted 3))) (before runs) (one (force promise)) (two (force promise)))
                    (list before one two runs)))
(check '(#t #t #t #f #f) (map promise? (list (delay 1) (delay-force (delay 1)) (make-promise 1) 1 list)))
(check '(1 1) (list (force 1) (force (make-promise 1))))
(check #t (let ((promise (delay 1))) (eq? promise (make-promise promise))))
(check #t (promise? (force (delay (delay 1)))))

;; Every promise of a chain gets the value, for one evaluation.
(check '(x x x 1)
       (let* ((inner (delay (counted 'x))) (middle (delay-force inner)) (outer (delay-force middle)))
         (set! runs 0)
         (let* ((a (force outer)) (b (force inner)) (c (force middle))) (list a b c runs))))

;; The first value to be delivered stays.
(check 'inner (letrec ((first? #t)
                       (promise (delay (cond (first? (set! first? #f) (force promise) 'outer) (else 'inner)))))
                (force promise)))
(check 'inner (letrec* ((first? #t)
                        (inner (delay (cond (first? (set! first? #f) (force inner) 'outer) (else 'inner))))
                        (outer (delay-force inner)))
                (force outer)))

;; A promise whose thunk failed can be forced again.
(check 'second (let* ((fail? #t) (promise (delay (if fail? (raise 0) 'second))))
                 (guard (object (#t (set! fail? #f))) (force promise))
                 (force promise)))
(check 'forcing (let* ((where (make-parameter 'making)) (promise (delay (where))))
                  (parameterize ((where 'forcing)) (force promise))))

(define (from start) (cons-stream start (from (+ start 1))))
(define fibonacci (cons-stream 0 (cons-stream 1 (stream-map + fibonacci (stream-cdr fibonacci)))))
(check 12586269025 (stream-ref fibonacci 50))
(check '(1 9 25) (stream->list (stream-map square (stream-filter odd? (from 0))) 3))
(check '(5 6) (stream->list (stream-head (stream-tail (from 0) 5) 2)))
(check '(1 2 3) (stream->list (stream-append (stream 1) the-empty-stream (list->stream '(2 3)))))
(check "12" (with-output-to-string (lambda () (stream-for-each display (stream 1 2)))))
(check '(#t #f #t #t) (list (stream-pair? (from 0)) (stream-pair? '(1)) (stream-null? stream-nil) (empty-stream? '())))
(check-error (stream-car the-empty-stream))
(check-error (stream-cdr '(1 2)))
(check-error (stream-head (stream 1) 2))

(check '(() #t #t 0 1 #t)
       (list nil true (inexact? (random 2.5)) (random 1) (stream-car (cons-stream 1 (car 0))) (number? (runtime))))
(check '(#f ((0 1) 2) (0 1 a) (1 2) (b) (a) #t)
       (list false (fold-left list 0 '(1 2)) (fold-left list 0 '(1) '(a)) (reduce-left list 0 '(1 2))
             (sublist '(a b c) 1 2) (except-last-pair '(a b)) (atom? '())))
(check '(6 4 6 4 5) (map (lambda (step) (step 5)) (list inc dec add1 sub1 identity)))
(check '(#t #f) (let ((name (gensym))) (list (symbol? name) (eq? name (string->symbol (symbol->string name))))))

(check-report)
