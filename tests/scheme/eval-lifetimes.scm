;;; What eval frees must be what nothing can use any more.

(include "support/check.scm")

(define (run . forms)
  (fold (lambda (form previous) (eval form (interaction-environment))) #f forms))

(define (numbered prefix number) (string->symbol (string-append prefix (number->string number))))

;; Gives freed memory to something else.
(define (churn)
  (do ((i 0 (+ i 1))) ((= i 20))
    (run `(let ((,(numbered "churn" i) "text")) (cond (#f '(a b)) (else (lambda () ,i)))))))

;; From here on, the expander drops the names that nothing keeps.
(run `(quote ,(list-tabulate 5000 (lambda (i) (numbered "filler" i)))))

;; A continuation has the literals of its eval.
(define results '())
(let ((result (run '(let ((k (call/cc values))) (list k "one" '#(2 3))))))
  (set! results (cons (cdr result) results))
  (churn)
  (when (car result) ((car result) #f)))
(check '(("one" #(2 3)) ("one" #(2 3))) results)

;; A macro outlives the one that defined it.
(run '(define-syntax define-holder
        (syntax-rules ()
          ((_ name value)
           (begin (define hidden value)
                  (define-syntax name (syntax-rules () ((_) (list "held" hidden))))))))
     '(define-holder holder 10)
     '(define define-holder #f))
(churn)
(check '("held" 10) (run '(holder)))

;; A library exports a macro whose name another macro inserted.
(run '(define-syntax make-library
        (syntax-rules ()
          ((_) (define-library (made) (export twice) (import (scheme base))
                 (begin (define-syntax twice (syntax-rules () ((_ x) (list x "and" x)))))))))
     '(make-library)
     '(define make-library #f)
     '(import (made)))
(churn)
(check '(1 "and" 1) (run '(twice 1)))

;; A form that fails leaves the library that it would have replaced.
(define (version number)
  `(define-library (versioned) (export version) (import (scheme base)) (begin (define version ,number))))
(run (version 1))
(check-error (run `(begin ,(version 2) ,(version 3) (if))))
(check 1 (eval 'version (environment '(versioned))))

;; Late names are kept by variables, macros and exports.
(let ((name (lambda (number) (numbered "late" number))))
  (run `(define (,(name 1)) (,(name 2))))
  (run `(define-syntax ,(name 3) (syntax-rules ,(name 4) (,(name 5))
                                   ((_ ,(name 5) x ,(name 4)) '(,(name 6) x ,(name 4))))))
  (run `(define-library (late) (export (rename car ,(name 7))) (import (scheme base))))
  (churn)
  (run `(define (,(name 2)) 2))
  (check 2 (run (list (name 1))))
  (check (list (name 6) 1 2) (run (list (name 3) (name 5) 1 2)))
  (check-error (run (list (name 3))))
  (check 7 (eval `(,(name 7) (,(name 7) '((7)))) (environment '(late) '(only (scheme base) quote)))))

;; Procedures outlive their environments, and the next environments start empty.
(define (counter-from start)
  (let ((own (environment '(scheme base))))
    (check-error (eval 'count own))
    (eval `(define count ,start) own)
    (eval '(define (step!) (set! count (+ count 1)) count) own)
    (eval '(lambda () (step!) (step!)) own)))
(let ((counters (list-tabulate 100 counter-from)))
  (collect-garbage)
  (counter-from 0)
  (check (iota 100 2) (map (lambda (counter) (counter)) counters)))

;; So does a library that a macro made of an environment's definitions.
(let ((own (environment '(scheme base))))
  (eval '(define (secret) "kept") own)
  (eval '(define-syntax publish (syntax-rules () ((_) (define-library (published) (export secret))))) own)
  (eval '(publish) own))
(collect-garbage)
(counter-from 0)
(check "kept" (eval '(secret) (environment '(published))))

(check-report)
