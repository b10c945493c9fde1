;;; Symbolic differentiation. Formulas are Scheme expressions, so the rules are list surgery and
;;; `eval` can check the result against a numerical slope.
(import (scheme base) (scheme eval) (scheme write))

;;; Constructors that simplify as they build

(define (sum a b)
  (cond ((and (number? a) (number? b)) (+ a b))
        ((eqv? a 0) b)
        ((eqv? b 0) a)
        ((equal? a b) (product 2 a))
        (else `(+ ,a ,b))))

(define (product a b)
  (cond ((and (number? a) (number? b)) (* a b))
        ((number? b) (product b a))
        ((eqv? a 0) 0)
        ((eqv? a 1) b)
        ((and (number? a) (pair? b) (eq? (car b) '*) (number? (cadr b)))
         (product (* a (cadr b)) (list-ref b 2)))
        (else `(* ,a ,b))))

(define (power base exponent)
  (case exponent
    ((0) 1)
    ((1) base)
    (else `(expt ,base ,exponent))))

;;; Each operator's rule gives its partial derivatives, one for each operand

(define rules
  `((+ . ,(lambda (u v) '(1 1)))
    (- . ,(lambda (u v) '(1 -1)))
    (* . ,(lambda (u v) (list v u)))
    (/ . ,(lambda (u v) (list (power v -1) (product -1 (product u (power v -2))))))
    (expt . ,(lambda (u v) (list (product v (power u (sum v -1)))
                                 (product (power u v) `(log ,u)))))
    (exp . ,(lambda (u) (list `(exp ,u))))
    (log . ,(lambda (u) (list (power u -1))))
    (sin . ,(lambda (u) (list `(cos ,u))))
    (cos . ,(lambda (u) (list (product -1 `(sin ,u)))))))

;; The chain rule does the rest: add up each partial derivative times its operand's derivative.
(define (derivative formula variable)
  (cond ((eq? formula variable) 1)
        ((not (pair? formula)) 0)
        ((assq (car formula) rules)
         => (lambda (rule)
              (let add ((partials (apply (cdr rule) (cdr formula))) (operands (cdr formula)))
                (if (null? operands)
                    0
                    (sum (product (car partials) (derivative (car operands) variable))
                         (add (cdr partials) (cdr operands)))))))
        (else (error "No rule for" (car formula)))))

(define (as-procedure formula)
  (eval `(lambda (x) ,formula) (environment '(scheme base) '(scheme inexact))))

(define (agrees-with-slope? formula result x)
  (let* ((f (as-procedure formula))
         (slope (/ (- (f (+ x 1e-6)) (f (- x 1e-6))) 2e-6)))
    (< (abs (- slope ((as-procedure result) x))) 1e-4)))

(for-each (lambda (formula)
            (let ((result (derivative formula 'x)))
              (for-each display
                        (list "d/dx " formula " = " result
                              (if (agrees-with-slope? formula result 1.5) "" "  WRONG")
                              "\n"))))
          '((* x x)
            (+ (* 4 (expt x 3)) (* 7 x))
            (sin (expt x 2))
            (* x (log x))
            (/ 1 (cos x))
            (expt 2 x)))

;; Output:
;; d/dx (* x x) = (* 2 x)
;; d/dx (+ (* 4 (expt x 3)) (* 7 x)) = (+ (* 12 (expt x 2)) 7)
;; d/dx (sin (expt x 2)) = (* (cos (expt x 2)) (* 2 x))
;; d/dx (* x (log x)) = (+ (log x) (* x (expt x -1)))
;; d/dx (/ 1 (cos x)) = (* (* -1 (expt (cos x) -2)) (* -1 (sin x)))
;; d/dx (expt 2 x) = (* (expt 2 x) (log 2))
