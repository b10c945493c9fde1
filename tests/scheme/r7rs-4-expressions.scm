;;; R7RS 4.1 and 4.2: primitive and derived expressions.

(include "support/check.scm")

(define trail '())
(define (note! value) (set! trail (cons value trail)) value)
(define (noted) (let ((all (reverse trail))) (set! trail '()) all))

;; Literals.
(check (list 'quote 'a) ''a)
(check (list (vector 'a '(b)) (bytevector 1) "s" #\c (expt 10 30) (/ 1. 1e300))
       (list #(a (b)) #u8(1) "s" #\c 1000000000000000000000000000000 1e-300))

;; Procedures.
(check 12 ((if #f + *) 3 4))
(check '(() (1 2)) (list ((lambda all all)) ((lambda all all) 1 2)))
(check '(1 2 (3 4)) ((lambda (a b . rest) (list a b rest)) 1 2 3 4))
(check #f (let ((given (list 1 2))) (eq? given (apply (lambda all all) given))))
(check-error ((lambda (a) a)))
(check-error ((lambda (a) a) 1 2))
(check-error ((lambda (a b . rest) a) 1))
(check-error (5 3))

;; Conditionals.
(check 'yes (if '() 'yes 'no))
(check '() (begin (if #f (note! 1)) (noted)))
(check 2 (cond (#f 1) (#t 0 2) (else 3)))
(check '(b 2) (cond ((assq 'c '((b 2)))) ((assq 'b '((b 2))))))
(check 2 (cond ((assv 'b '((a 1) (b 2))) => cadr) (else #f)))
(check '(7) (begin (cond ((note! 7) => list)) (noted)))
(check 'ok (let ((=> #f)) (cond (#t => 'ok))))
(check 'second (let ((else #f)) (cond (else 'first) (#t 'second))))
(check 'composite (case (* 2 3) ((2 3 5 7) 'prime) ((1 4 6 8 9) 'composite)))
(check '(c) (case 'c (() 'none) ((a e) 'vowel) (else => list)))
(check 2 (let ((else #t)) (case 0 ((1) 1) (else 2))))
(check '(e) (case 'e ((a e) => list) (else 'consonant)))
(check '(big inexact char null other)
       (map (lambda (key)
              (case key
                ((100000000000000000000) 'big) ((2) 'exact) ((2.) 'inexact) ((#\a) 'char)
                ((()) 'null) (("s" (a)) 'never) (else 'other)))
            (list (expt 10 20) 2. #\a '() (list 'a))))
(check '(3) (begin (case (note! 3) ((1) 1) ((2) 2)) (noted)))
(check 'hygienic (let ((eqv? (lambda (a b) #f)) (value 1)) (case 1 ((1) 'hygienic) (else 'captured))))
(check '(#t 1 3 #f) (list (and) (and 1) (and 1 2 3) (and 1 #f (car 0))))
(check '(#f 1 2 #f) (list (or) (or 1) (or #f 2 (car 0)) (or #f #f)))
(check '(#f 1) (begin (or (note! #f) (note! 1) (note! 2)) (noted)))
(check 5 (let ((value 5)) (or #f value)))
(check '(1 2 5) (begin (when #t (note! 1) (note! 2)) (when #f (note! 3)) (unless #t (note! 4))
                       (unless #f (note! 5)) (noted)))

;; cond-expand.
(check 1 (cond-expand (r7rs 1) (else 2)))
(check 2 (cond-expand (no-such-feature (if)) ((not r7rs) 1) (else 2)))
(check 1 (cond-expand ((or) 0) ((and (and) (or nope ratios) (library (scheme base))) 1)))
(check 2 (cond-expand ((library (no such library)) 1) (else 2)))
(check #t (every (lambda (feature) (eval `(cond-expand (,feature #t) (else #f)) (environment '(scheme base))))
                 (features)))

;; Binding.
(check 35 (let ((x 2) (y 3)) (let ((x 7) (z (+ x y))) (* z x))))
(check 70 (let ((x 2) (y 3)) (let* ((x 7) (z (+ x y))) (* z x))))
(check '(1 2) (let* ((x 1) (old (lambda () x)) (x 2)) (list (old) x)))
(check 1 (let ((x 1)) (let* () (define x 2) x) x))
(check #t (letrec ((even? (lambda (n) (or (zero? n) (odd? (- n 1)))))
                   (odd? (lambda (n) (and (positive? n) (even? (- n 1))))))
            (even? 88)))
(check '(1 2 2) (letrec* ((a 1) (get (lambda () b)) (b (+ a 1)) (c (get))) (list a b c)))
(check 1 (letrec ((x 1) (get (lambda () x))) (define x 2) (get)))
(check '(x y a b) (let ((a 'a) (b 'b) (x 'x) (y 'y))
                    (let-values (((a b) (values x y)) ((x y) (values a b))) (list a b x y))))
(check '(x y x y) (let ((a 'a) (b 'b) (x 'x) (y 'y))
                    (let*-values (((a b) (values x y)) ((x y) (values a b))) (list a b x y))))
(check '(1 (2 3) (4 5)) (let-values (((a . b) (values 1 2 3)) (() (values)) (c (values 4 5)))
                          (list a b c)))
(check '(1 1) (list (let-values () (define x 1) x) (let*-values () (define x 1) x)))
(check-error (let-values (((a b) (values 1))) a))

;; letrec assigns its variables only after it has every value, which re-entry can see.
(check 0 (let ((again #f))
           (letrec ((x (call/cc (lambda (k) (set! again k) 0)))
                    (y (call/cc (lambda (k) (set! again k) 0))))
             (if again
                 (let ((k again)) (set! again #f) (set! x 1) (set! y 1) (k 0))
                 (+ x y)))))
;; It assigns the same variables again, so a closure from the first time sees the new value.
(check #t (letrec ((x (call/cc (lambda (k) (list 'first k)))))
            (if (eq? (car x) 'first)
                ((cadr x) (list 'second (lambda () x)))
                (eq? x ((cadr x))))))
(check '(1 2) (letrec ((a (call/cc (lambda (k) 1))) (b (+ a 1))) (list a b)))
(check-error (letrec ((a (call/cc (lambda (k) b))) (b (list 1))) a))

;; Iteration.
(check #(0 1 2) (do ((made (make-vector 3)) (i 0 (+ i 1))) ((= i 3) made) (vector-set! made i i)))
(check '(2 1) (do ((a 1 b) (b 2 a) (n 0 (+ n 1))) ((= n 3) (list a b))))
(check '(0 1 a) (begin (do ((i 0 (+ i 1))) ((= i 2) (note! 'a) 'b) (note! i)) (noted)))
(check 3 (do ((i 0)) ((= i 3) i) (set! i (+ i 1))))
(check -1 (let - ((n (- 1))) n))
(check 5 (let loop ((loop 5)) loop))
(check 'changed (let loop ((n 0)) (set! loop (lambda (n) 'changed)) (loop 1)))

;; Promises.
(check '(3 3 (once)) (let ((promise (delay (begin (note! 'once) 3))))
                       (let* ((first (force promise)) (second (force promise)))
                         (list first second (noted)))))
(check 'inner (letrec ((first? #t)
                       (promise (delay (if first? (begin (set! first? #f) (force promise) 'outer) 'inner))))
                (force promise)))
(check '(#t 1 #t) (let ((promise (make-promise 1)))
                    (list (promise? promise) (force promise) (eq? promise (make-promise promise)))))
(check 'end (force (let next ((n 100)) (if (= n 0) (delay 'end) (delay-force (next (- n 1)))))))

;; Parameters.
(define doubled (make-parameter 1 (lambda (n) (* n 2))))
(define plain (make-parameter 'a))
(check '(2 (10 2) 2) (let* ((before (doubled))
                            (inside (parameterize ((doubled 5) (plain (doubled))) (list (doubled) (plain)))))
                       (list before inside (doubled))))
(check 'a (begin (call/cc (lambda (k) (parameterize ((plain 'b)) (k 0)))) (plain)))

;; guard.
(check 42 (guard (raised ((assq 'a raised) => cdr) ((assq 'b raised))) (raise '((a . 42)))))
(check '(b . 23) (guard (raised ((assq 'a raised) => cdr) ((assq 'b raised))) (raise '((b . 23)))))
(check '(outer 1) (guard (raised (else (list 'outer raised))) (guard (raised (#f 'inner)) (raise 1))))
(check 11 (with-exception-handler (lambda (raised) 10)
                                  (lambda () (guard (raised (#f 0)) (+ 1 (raise-continuable 'x))))))

;; Quasiquote.
(check '(list 3 4) `(list ,(+ 1 2) 4))
(check '(a 3 4 5 b) `(a ,(+ 1 2) ,@(map abs '(4 -5)) b))
(check '((foo 7) . cons) `((foo ,(- 10 3)) ,@(cdr '(c)) . ,(car '(cons))))
(check '#(10 2 4 3 8) `#(10 ,(- 3 1) ,@(list 4 3) 8))
(check '(#(0 u v) u v . 2) (let ((xs '(u v))) `(#(0 ,@xs) ,@xs . ,(length xs))))
(check '#(unquote x) `#(unquote x))
(check '(5 () (1 . 2)) (list `,5 `(,@'()) `(1 ,@2)))
(check '(1 2 3 4 5 6 7 8 9 10 11 . 12) `(1 2 3 4 5 6 7 8 9 ,10 ,11 . 12))
(check '(a `(b ,(c 1) ,(foo 4 d) e) f) `(a `(b ,(c 1) ,(foo ,(+ 1 3) d) e) f))
(check '(a `(b ,x ,'y d) e) (let ((one 'x) (two 'y)) `(a `(b ,,one ,',two d) e)))
(check '`(,@(f 1 2) (unquote 1 2)) (let ((xs '(1 2))) ``(,@(f ,@xs) ,,@xs)))
(check '(1 2 3) (let ((list #f) (cons #f) (append #f)) `(,1 ,@'(2) ,3)))
(check '((unquote x)) (let ((unquote 1)) `(,x)))
(check #t (let ((make (lambda (x) `(,x b c)))) (eq? (cdr (make 1)) (cdr (make 2)))))

;; case-lambda.
(define arity (case-lambda (() 0) ((a) 1) ((a b . rest) (list 2 rest)) ((a b c) 'hidden)))
(check '(0 1 (2 ()) (2 (3))) (list (arity) (arity 1) (arity 1 2) (arity 1 2 3)))
(check-error ((case-lambda ((a) 1) ((a b c) 3)) 1 2))
(check-error ((case-lambda)))

;; Extensions.
(check '(1 (2)) (receive (a . b) (values 1 2) (list a b)))
(check '(#t 2 #f 3) (let ((no #f)) (list (and-let* ()) (and-let* ((a 1) ((odd? a))) (+ a 1))
                                         (and-let* (no) 1) (and-let* ((a 3))))))
(check '((2 3) 0 1) (let* ((a 0) (b 1) (both (lambda () (list a b)))
                           (inside (fluid-let ((a 2) (b 3)) (both))))
                      (list inside a b)))
(check 3 ((named-lambda (add a b) (+ a b)) 1 2))

(check-report)
