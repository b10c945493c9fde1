;;; (time-case NAME SIZE EXPRESSION) prints the name, the size and the nanoseconds that one
;;; evaluation takes: the best of three rounds, each long enough to time.

(define round-seconds 0.02)
(define last-result #f)  ; Keeps a compiler from dropping the work.

;; Hides a constant from the compiler.
(define (opaque value)
  (set! last-result value)
  last-result)

(define (report-case name size repeat)
  (define (seconds count)
    (let ((start (current-jiffy)))
      (repeat count)
      (/ (- (current-jiffy) start) (inexact (jiffies-per-second)))))
  (let loop ((count 1))
    (let ((first (seconds count)))
      (if (< first round-seconds)
          (loop (* count (if (< (* 8 first) round-seconds) 8 2)))
          (let ((best (min first (seconds count) (seconds count))))
            (for-each display (list name "\t" size "\t" (/ (* best 1e9) count) "\n")))))))

(define-syntax time-case
  (syntax-rules ()
    ((_ name size expression)
     (report-case name size
                  (lambda (count)
                    (do ((left count (- left 1))) ((= left 0))
                      (set! last-result expression)))))))
