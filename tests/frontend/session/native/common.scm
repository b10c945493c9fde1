;;; These programs print digests of what many calls give, which must not depend on how they are run.

;; A value, or the message of the error.
(define (outcome procedure arguments)
  (guard (failure ((error-object? failure) (error-object-message failure)))
    (call-with-values (lambda () (apply procedure arguments)) list)))

(define (digest outcomes)
  (let ((text (open-output-string)))
    (write outcomes text)
    (fold (lambda (character sum) (modulo (+ (* sum 31) (char->integer character)) 1000000007))
          0
          (string->list (get-output-string text)))))

(define (report label outcomes)
  (write (list label (digest outcomes)))
  (newline))

(define (compile form) (eval form (interaction-environment)))

(define-record-type point (make-point x y z) point? (x point-x) (y point-y) (z point-z set-point-z!))

(define largest (- (expt 2 60) 1))
(define (numbers)
  (list 0 1 -1 7 -7 61 (expt 2 31) (- (expt 2 31) 1) largest (- -1 largest) (+ largest 1) 1/2
        0.0 -0.0 2.5 -3.0 1e38 1e-38 1e300 +inf.0 +nan.0))
(define (others)
  (list #f '() 'a #\a #\λ (string #\a #\b) (string #\λ #\b) (vector 1 2) (bytevector 200 3)
        (make-point 1 2 3) car (list 'b 'a 1) (cons 1 2) (list (list 1 2) (cons 'a 3))
        (list (list 'b) 'a)))
