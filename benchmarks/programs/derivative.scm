;;; Short-lived allocation: differentiates a formula over and over, with map and quasiquote.
(import (scheme base) (scheme cxr) (scheme read) (scheme write))

(define (differentiate formula variable)
  (define (inner part) (differentiate part variable))
  (cond ((symbol? formula) (if (eq? formula variable) 1 0))
        ((not (pair? formula)) 0)
        ((memq (car formula) '(+ -)) (cons (car formula) (map inner (cdr formula))))
        ((eq? (car formula) '*)
         (let ((u (cadr formula)) (v (caddr formula)))
           `(+ (* ,(inner u) ,v) (* ,u ,(inner v)))))
        ((eq? (car formula) '/)
         (let ((u (cadr formula)) (v (caddr formula)))
           `(/ (- (* ,(inner u) ,v) (* ,u ,(inner v))) (* ,v ,v))))
        ((eq? (car formula) 'sin) (list '* (list 'cos (cadr formula)) (inner (cadr formula))))
        ((eq? (car formula) 'cos)
         (list '- 0 (list '* (list 'sin (cadr formula)) (inner (cadr formula)))))
        (else (error "Unknown operator" (car formula)))))

(define (count-atoms tree)
  (cond ((pair? tree) (+ (count-atoms (car tree)) (count-atoms (cdr tree))))
        ((null? tree) 0)
        (else 1)))

(define formula
  (read (open-input-string "(+ (* 3 (* x x)) (/ (sin (* a x)) (+ x 1)) (cos (- x y)) 7)")))

(define (repeat count thunk)
  (let loop ((left count) (result #f))
    (if (= left 0) result (loop (- left 1) (thunk)))))

(write (count-atoms (repeat 50000 (lambda () (differentiate (differentiate formula 'x) 'x)))))
(newline)

;; Output:
;; 224
