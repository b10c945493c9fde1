;;; Reads one byte from each 4 KiB page of a bytevector, in order or at random as the second argument
;;; says. Prints the seconds and the number of pages read from the store.
(include "common.scm")

(define pages (quotient data-bytes 4096))
(define bytes (make-bytevector data-bytes 1))

(define (touch-all page-numbers)
  (fold-left (lambda (sum page) (+ sum (bytevector-u8-ref bytes (* page 4096)))) 0 page-numbers))

(define order
  (if (string=? (caddr (command-line)) "random")
      (map (lambda (n) (modulo (quotient n 7) pages)) (random-list pages))
      (iota pages)))

(define (pages-read) (cdr (assq 'reads (cdr (assq 'heap (paging-stats))))))

(touch-all (iota pages))  ; Afterwards no page is dirty.
(let* ((before (pages-read)) (start (current-jiffy)) (sum (touch-all order)) (end (current-jiffy)))
  (report (inexact (/ (- end start) (jiffies-per-second))) (- (pages-read) before) (= sum pages)))
