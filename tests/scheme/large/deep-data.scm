;;; The reader and `eval` take data of any depth and length.

(include "../support/check.scm")

(define (round-trips? text)
  (let ((port (open-output-string)))
    (write (read (open-input-string text)) port)
    (string=? text (get-output-string port))))

(define (nested open close count)
  (string-append (apply string-append (make-list count open)) (make-string count close)))

(check #t (round-trips? (nested "(" #\) 1000000)))
(check #t (round-trips? (nested "#(" #\) 200000)))
(check 'quote (car (read (open-input-string (string-append (make-string 200000 #\') "x")))))
(check #t (guard (raised (#t (read-error? raised)))
            (read (open-input-string (make-string 200000 #\()))))
(check #t (let ((deep (read (open-input-string (nested "(" #\) 200000)))))
            (eq? deep (eval (list 'quote deep) (environment '(scheme base))))))

(check-report)
