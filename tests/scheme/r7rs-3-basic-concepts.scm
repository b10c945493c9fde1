;;; R7RS 3: regions, the disjointness of types, the storage model and tail calls.
;;; large/tail-calls.scm shows that the tail contexts take no space.

(include "support/check.scm")

;; Any identifier may name a variable, and hides the syntax of that name in its region.
(check '(1 2 3) (let ((if list)) (if 1 2 3)))
(check '(1 2) ((lambda (lambda define) (list lambda define)) 1 2))
(check -5 (let ((quote -) (x 5)) 'x))
(check 'outer (let ((x 'outer)) (define (get) x) (let ((x 'inner)) (get))))
(check-error no-such-variable)
(check-error (set! no-such-variable 1))

;; No object satisfies more than one of these.
(define-record-type thing (make-thing) thing?)
(define predicates
  (list boolean? bytevector? char? eof-object? null? number? pair? port? procedure? string? symbol?
        vector? thing?))
(define samples
  (list #f (bytevector) #\a (eof-object) '() 0 '(a) (current-input-port) car "" 'a #() (make-thing)))
(for-each (lambda (own sample)
            (check (list own) (filter (lambda (predicate) (predicate sample)) predicates)))
          predicates samples)

;; Only #f is false.
(check (cons #f (make-list 12 #t)) (map (lambda (sample) (if sample #t #f)) samples))

;; Each binding is a fresh location, and closures share the ones that they both see.
(define (make-counter)
  (let ((count 0))
    (cons (lambda () (set! count (+ count 1))) (lambda () count))))
(check '(2 0) (let ((one (make-counter)) (other (make-counter)))
                ((car one))
                ((car one))
                (list ((cdr one)) ((cdr other)))))
(check '(2 1 0) (do ((i 0 (+ i 1)) (thunks '() (cons (lambda () i) thunks)))
                    ((= i 3) (map (lambda (thunk) (thunk)) thunks))))

;; A literal is one object.
(define (literal) '(a "b" #(c)))
(check #t (eq? (literal) (literal)))

(check-report)
