;;; R7RS 5: definitions, records and libraries.

(include "support/check.scm")

;; Definitions.
(define twice 1)
(define (read-twice) twice)
(define twice 2)
(check 2 (read-twice))
(begin (define spliced 3) (begin) (begin (define (variadic . all) all)))
(check '(3) (variadic spliced))
(define ((adder a) b) (+ a b))
(check 3 ((adder 1) 2))
(check 45 (let ((x 5))
            (define foo (lambda (y) (bar x y)))
            (begin (define (bar a b) (+ (* a b) a)))
            (foo (+ x 3))))
(check 2 ((lambda (x) (define x 2) x) 1))
(check '(1 2) (let ((seen '())) (define a 1) (set! seen (list a)) (define b 2) (append seen (list b))))
(check '(1 2) (let () (define a 1) (define old a) (define a 2) (list old a)))
(check 1 (let () (define later) (set! later 1) later))
(check 3 (let ((lambda 1)) (define (f) 2) (+ lambda (f))))

(define-values (first-value second-value . other-values) (values 1 2 3 4))
(define-values all-values (values 5 6))
(define-values () (values))
(check '(1 2 (3 4) (5 6)) (list first-value second-value other-values all-values))
(check '(4 1 5) (let () (define-values (root rest) (exact-integer-sqrt 17))
                  (define-values (sum) (+ root rest))
                  (list root rest sum)))
(check-error (let () (define-values (a b) (values 1)) a))

;; Records.
(define-record-type <pare> (kons y x) pare? (x kar set-kar!) (y kdr) (z extra set-extra!))
(check '(#t #f #f 2 1) (let ((pare (kons 1 2)))
                         (list (pare? pare) (pare? (cons 1 2)) (vector? pare) (kar pare) (kdr pare))))
(check '(3 4) (let ((pare (kons 1 2)))
                (set-kar! pare 3)
                (set-extra! pare 4)
                (list (kar pare) (extra pare))))
(check-error (kar (cons 1 2)))
(check-error (set-kar! 5 1))
(check-error (kons 1))
(define (new-type)
  (define-record-type box (box value) box? (value value))
  (list box box? value))
(check '(#t #f 1) (let* ((one (new-type)) (other (new-type)) (made ((car one) 1)))
                    (list ((cadr one) made) ((cadr other) made) ((caddr one) made))))
(define-record-type point make-point #f (x point-x) (y point-y))
(check 2 (point-y (make-point 1 2)))
(define-syntax define-cell
  (syntax-rules () ((_ make get field) (define-record-type cell (make field x) cell? (field get) (x hidden)))))
(define-cell make-cell cell-value x)
(check 1 (cell-value (make-cell 1 2)))

;; Libraries.
(define-library (test counter)
  (export next! total (rename peek-secret peek) bump! (rename car head) replace-step!)
  (import (scheme base))
  (begin
    (define total 0)
    (define secret 8)
    (define (step) 1)
    (define (next!) (set! total (+ total (step))) total)
    (define-syntax increment! (syntax-rules () ((_ variable) (set! variable (+ variable 1)))))
    (define-syntax peek-secret (syntax-rules () ((_) secret)))
    (define-syntax bump! (syntax-rules () ((_) (increment! secret))))
    (define-syntax replace-step! (syntax-rules () ((_ new) (set! step new))))))

(define-library (test client 1)
  (import (only (scheme base) define quote) (rename (only (test counter) next!) (next! advance!)))
  (cond-expand (no-such-feature (export missing)) (else (export loaded)))
  (export advance! square)
  (begin (define loaded (advance!)))
  (begin (define (square x) 'private)))

(import (only (test counter) peek bump! total head replace-step!)
        (prefix (except (test client 1) square) client:)
        (prefix (test counter) counter:))

(check '(1 1) (list client:loaded total))
(check '(2 3 3) (let* ((a (client:advance!)) (b (counter:next!))) (list a b total)))
(check 8 (let ((secret 0)) (peek)))
(check 9 (begin (bump!) (peek)))
(check 13 (begin (replace-step! (lambda () 10)) (counter:next!)))
(check #t (eq? head car))
(check 9 (square 3))
(check-error client:square)
(check-error secret)

;; A library sees only what it imports, and may define what it has imported.
(define-library (test narrow)
  (export try shout abs)
  (import (scheme base))
  (begin (define (try) (abs -1)) (define (abs x) 'own) (define (shout) (display "x"))))
(import (rename (test narrow) (abs own-abs)))
(check '(own own 1) (list (try) (own-abs 1) (abs -1)))
(check-error (shout))

;; Renamed auxiliary syntax is still recognised.
(import (rename (only (scheme base) else cond) (else otherwise) (cond choose)))
(check 2 (choose (#f 1) (otherwise 2)))

;; Files.
(import (support shapes))
(check '(12 folded) (list (area (make-rectangle 3 4)) shouted))
(check 'folded (let () (include-ci "support/upper-case.scm") shouted))

;; Redefining a built-in changes the program's earlier code, and not the system's.
(define (use-cube) (cube 2))
(define host-apply apply)
(define (apply f arguments) 'mine)
(define (for-each . arguments) 0)
(define (cube x) 'redefined)
(check '(9 mine (3) redefined) (list (host-apply + '(4 5)) (apply + '()) (map + '(1) '(2)) (use-cube)))

(check-report)
