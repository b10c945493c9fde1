;;; SRFIs that are a few names, most of which R7RS has since taken in.

(export (srfi 2) and-let*)
(export (srfi 6) get-output-string open-input-string open-output-string)
(export (srfi 8) receive)
(export (srfi 9) define-record-type)
(export (srfi 11) let-values let*-values)
(export (srfi 16) case-lambda)
(export (srfi 23) error)
(export (srfi 39) make-parameter parameterize)
