;;; One look-up does not depend on another.
(include "common.scm")
(sum-over (lambda (number) (item-number (item number))))
