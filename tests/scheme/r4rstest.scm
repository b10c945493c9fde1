;;; Aubrey Jaffer's R4RS conformance test, from Debian's package scm.
(include "support/check.scm")

;; It reads itself under this name, so it runs from a copy in the working directory.
(call-with-output-file "r4rstest.scm"
  (lambda (copy)
    (call-with-input-file "/usr/share/doc/scm/examples/r4rstest.scm"
      (lambda (original) (write-string (read-string 1000000 original) copy)))))

(define transcript
  (with-output-to-string
   (lambda ()
     (load "r4rstest.scm")
     (eval '(begin (test-cont) (test-sc4) (test-delay)) (interaction-environment)))))
(for-each delete-file '("r4rstest.scm" "tmp1" "tmp2" "tmp3"))

(check #t (> (count (lambda (character) (eqv? character #\newline)) (string->list transcript)) 700))

;; Each failure is (section (got expected call)). docs/library.md explains those that are left.
(check '(((6 4) #f) ((6 4) #f) ((6 4) "flying-fish") ((6 4) "Martin") ((6 4) #f) ((6 4) #f) ((6 4) #t)
         ((6 2) #f) ((6 2) #f) ((6 2) #f) ((6 2) #f)
         ((6 5 5) 0.25+0.0i) ((6 5 5) 0.25+0.0i)
         ((6 5 6) #f))
       (map (lambda (failure) (list (car failure) (caadr failure)))
            (reverse (eval 'errs (interaction-environment)))))

(check-report)
