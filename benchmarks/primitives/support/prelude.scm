;;; Goes before each family's file. (measure NAME ((VARIABLE OPERAND) ...) EXPRESSION) prints a line:
;;; the name, the CPU seconds that one evaluation takes, and a digest of its value.

(import (scheme base) (scheme char) (scheme complex) (scheme file) (scheme inexact) (scheme lazy)
        (scheme process-context) (scheme read) (scheme write) (srfi 27)
        (only (srfi 1) append-map delete filter fold fold-right iota)
        (only (srfi 69) make-hash-table hash-table-ref/default hash-table-set! hash-table-size
              hash-table-update!/default hash-table->alist hash-table-delete!))

(cond-expand
 (guile
  (import (only (guile) get-internal-run-time internal-time-units-per-second sort random)
          (only (srfi 60) arithmetic-shift bitwise-and bitwise-xor bit-count))
  (define (runtime) (/ (get-internal-run-time) 1. internal-time-units-per-second)))
 (else
  (import (only (mt extras) runtime sort random) (srfi 151))))

(define seconds-for-each (string->number (get-environment-variable "SECONDS_FOR_EACH")))

;; Operands and results pass through vectors that may be the same, for all a compiler knows, so that
;; it can neither fold, hoist nor drop the expression.
(define-syntax measure
  (syntax-rules ()
    ((_ name () expression) (measure name ((unused #f)) expression))
    ((_ name ((a first)) expression) (measure name ((a first) (unused #f)) expression))
    ((_ name ((a first) (b second)) expression)
     (report name
             (vector first second)
             (lambda (count operands result)
               (do ((i 0 (+ i 1)))
                   ((= i count))
                 (let ((a (vector-ref operands 0)) (b (vector-ref operands 1)))
                   (vector-set! result 0 expression))))))))

(define (digest value)
  (cond ((exact-integer? value) (modulo value 1000003))
        ((number? value) (digest (exact (round (* 1000 (min (magnitude value) 1e6))))))
        ((string? value) (string-length value))
        ((vector? value) (vector-length value))
        ((bytevector? value) (bytevector-length value))
        ((list? value) (length value))
        ((char? value) (char->integer value))
        ((boolean? value) (if value 1 0))
        (else -1)))

(define report #f)
(set! report
  (lambda (name operands repeat)
    (let ((result (vector #f)))
      (define (seconds-for count)
        (let ((start (runtime)))
          (repeat count operands result)
          (- (runtime) start)))
      ;; A round must be long enough twice running: the first may only have been growing the heap.
      (let try ((count 1) (is-warm #f))
        (let ((seconds (seconds-for count)))
          (cond ((< seconds seconds-for-each)
                 (try (* count (if (< seconds (/ seconds-for-each 8)) 8 2)) #f))
                ((not is-warm) (try count #t))
                (else
                 (for-each display (list name #\tab (/ seconds count) #\tab
                                         (digest (vector-ref result 0)) #\newline)))))))))

(define (letters count)
  (list->string (map (lambda (i) (integer->char (+ 97 (modulo (* i 7) 26)))) (iota count))))
(define (shuffled count)
  (map (lambda (i) (modulo (* i 7919) count)) (iota count)))
