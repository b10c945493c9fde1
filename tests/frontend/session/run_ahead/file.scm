;;; The scout must read the same lines as the program, and leave them for it.
(include "common.scm")
(with-output-to-file "numbers.txt"
  (lambda ()
    (do ((step 0 (+ step 1))) ((= step count))
      (display (shuffled step))
      (newline))))
(call-with-input-file "numbers.txt"
  (lambda (port) (sum-over (lambda (number) (item-number (item (string->number (read-line port))))))))
