;;; The scout must draw the same numbers as the program, and leave them for it.
(include "common.scm")
(sum-over (lambda (number) (item-number (item (random count)))))
