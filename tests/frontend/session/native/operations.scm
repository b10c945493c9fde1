;;; Each operation that native code has a form for, on operands at and beyond the edges of that form.
(include "common.scm")

(define (try-all form operands-of)
  (let ((procedure (compile form)))
    (report form (map (lambda (operands) (outcome procedure operands)) (operands-of)))))

(define (singles) (map list (append (numbers) (others))))
(define (pairs-of lefts rights)
  (append-map (lambda (left) (map (lambda (right) (list left right)) rights)) lefts))
(define (number-pairs) (pairs-of (cons 'a (numbers)) (numbers)))
(define (mixed-pairs)
  (let ((few (append '(0 1 2 -1 2.5 1e300) (others)))) (pairs-of few few)))

(for-each
 (lambda (body) (try-all `(lambda (x) (list ,body (if ,body x 'no) x)) singles))
 '((car x) (cdr x) (caar x) (cadr x) (cdar x) (cddr x) (not x) (null? x) (pair? x) (symbol? x)
   (char? x) (procedure? x) (number? x) (vector? x) (point? x) (point-x x) (point-z x) (even? x)
   ((car (list odd?)) x) (vector-length x) (string-length x) (bytevector-length x) (char->integer x)
   (integer->char x) (vector-ref x 1) (vector-ref x 2) (vector-ref x -1) (length x) (reverse x)
   (- x) (abs x) (square x) (sqrt x) (inexact x) (integer? x) (exact-integer? x) (real? x)
   (string? x) (boolean? x) (bitwise-not x) (+ x 1) (- x 1) (* x 3) (* x 0) (/ x 2) (/ x 0) (* 2.0 x)
   (+ x x) (quotient x 8) (quotient x 7) (remainder x 8) (remainder x 7) (modulo x 1) (modulo x 10)
   (modulo x -3) (quotient x 0) (= x 1) (< x 0) (> x 0) (<= x 1) (>= x 7) (eq? x 'a) (memq x '(a 1))
   (arithmetic-shift x 3) (arithmetic-shift x -3) (arithmetic-shift x 59) (bitwise-and x 6)
   (append x '(1)) (char<? x #\b) (begin (set-car! x (list 5)) x) (begin (set-cdr! x 5) x)
   (begin (set-point-z! x (list x)) 1) (begin (vector-set! x 1 (list 2)) x)))

(for-each
 (lambda (body) (try-all `(lambda (x y) (list ,body (if ,body x y))) number-pairs))
 '((+ x y) (- x y) (* x y) (/ x y) (quotient x y) (remainder x y) (modulo x y) (= x y) (< x y)
   (<= x y) (min x y) (max x y) (bitwise-xor x y) (bitwise-ior x y) (eqv? x y)
   (min 1 x y) (max x y 1) (< 0 x y) (<= x 1 y) (= x y 1)
   (arithmetic-shift x (max -70 (min y 70))) (- (* (+ x y) y) (/ x 3.0))))

(for-each
 (lambda (body) (try-all `(lambda (x y) (list ,body x y)) mixed-pairs))
 '((eq? x y) (eqv? x y) (equal? x y) (char=? x y) (char>=? x y) (vector-ref x y) (string-ref x y)
   (bytevector-u8-ref x y) (memq x y) (memv x y) (member x y) (assq x y) (assv x y) (assoc x y)
   (list-tail x y) (list-ref x y) (append x y) (vector-set! x y 'new) (bytevector-u8-set! x 1 y)
   (bytevector-u8-set! x y 255) (apply list x y) (call-with-values (lambda () x) y)))

;; A record type in a procedure is a new one at each call.
(define (local-type)
  (define-record-type crate (make-crate a b) crate? (a crate-a) (b crate-b set-crate-b!))
  (list (make-crate 1 2)
        (lambda (x) (if (crate? x) 'yes (list (crate? x))))
        (lambda (x) (set-crate-b! x (list (crate-a x) (crate-b x))) (crate-b x))))
(let* ((first (local-type))
       (operands (cons* (car first) (car (local-type)) (car first) 1 (others))))
  (for-each (lambda (procedure)
              (report 'local (map (lambda (x) (outcome procedure (list x))) operands)))
            (cdr first)))
