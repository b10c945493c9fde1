;;; R7RS 6.12: environments and evaluation; and `load`.

(include "support/check.scm")

(define base (environment '(scheme base)))

(check 21 (eval '(* 7 3) base))
(check 20 ((eval '(lambda (f x) (f x x)) (null-environment 5)) + 10))
(check 2. (eval '(exact->inexact (cond (#f 1) (else 2))) (scheme-report-environment 5)))
(check '(1 2) (call-with-values (lambda () (eval '(values 1 2) base)) list))
(check 1 (eval '(p:car '(1)) (environment '(prefix (scheme base) p:) '(only (scheme base) quote))))
(check-error (eval 'car (null-environment 5)))
(check-error (eval '(display 1) base))
(check-error (eval '(if 1 2) (environment)))
(check-error (eval 1 'not-an-environment))
(check-error (environment '(no such library)))
(check-error (environment '(only (scheme base) no-such-name)))
(check-error (scheme-report-environment 4))
(check 'thrown (guard (raised (#t raised)) (eval '(raise 'thrown) base)))
(check 5 (call/cc (lambda (k) (eval `(,k 5) base))))
(check 12 (eval '(area (make-rectangle 3 4)) (environment '(support shapes))))

;; Constants keep their identity, and may be anything.
(define-record-type thing (make-thing) thing?)
(for-each (lambda (object) (check #t (eq? object (eval `(quote ,object) base))))
          (list (list 1) (vector 1) (string #\a) car (make-thing) '#0=(a . #0#)
                (generate-uninterned-symbol)))
(check 3 (eval (list + 1 2) base))
(check '(1 2) (let ((shared '(+ n 1))) (eval `(list (let ((n 0)) ,shared) (let ((n 1)) ,shared)) base)))
(check 1 (let* ((fresh (generate-uninterned-symbol)) (twin (string->symbol (symbol->string fresh))))
           (eval `(let ((,fresh 1) (,twin 2)) ,fresh) base)))

;; Definitions stay in their environment, and a macro's constants outlast collections.
(eval '(define (car x) 'redefined) base)
(eval `(define-syntax greeting (syntax-rules () ((_) '(,(string #\h #\i) ,(expt 10 30))))) base)
(collect-garbage)
(check (list 'redefined (list "hi" (expt 10 30))) (eval '(list (car 1) (greeting)) base))
(check 1 (eval '(car '(1)) (environment '(scheme base))))
(eval '(import (scheme base)) base)
(check 1 (eval '(car '(1)) base))

;; Each kind of change is private to one of several environments with the same imports.
(for-each (lambda (change)
            (let ((one (environment '(scheme base))) (other (environment '(scheme base))))
              (eval change one)
              (check '(-1 1) (map (lambda (where) (eval '(abs 1) where)) (list one other)))))
          '((define abs -) (set! abs -) (define-syntax abs (syntax-rules () ((_ x) (- x))))
            (import (rename (only (scheme base) -) (- abs)))))
(check 7 (let* ((where (environment '(scheme base))) (early (eval '(lambda () late) where)))
           (eval '(define late 7) where)
           (early)))

;; The interaction environment is the program's own.
(define mine 1)
(define (read-mine) mine)
(eval '(set! mine (+ mine 1)) (interaction-environment))
(check 2 (read-mine))
(eval '(define (area r) (* (tau) (square r))) (interaction-environment))
(define (tau) 6)
(define (square x) 10)
(check 60 (area 2))
(check 2 (eval 'mine))

(load "support/loaded.scm")
(check '(("loaded" a) ("loaded" b)) (list loaded-value (loaded-macro b)))
(check '("loaded" a) (let ((other (environment '(scheme base))))
                       (load "support/loaded.scm" other)
                       (eval 'loaded-value other)))
(check #t (guard (raised (#t (file-error? raised))) (load "no-such-file.scm")))

(check-report)
