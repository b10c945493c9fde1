;;; Builds cold data, leaves it alone while other data comes and goes, and then checks it. The second
;;; argument is how much comes and goes, in MiB. Prints the collector's figures up to the middle of
;;; that, and again for the rest.
(include "common.scm")

(define chunk-length 65536)  ; A chunk is 1 MiB of pairs.
(define (make-chunk number) (iota chunk-length number))
(define (chunk-sum number) (* chunk-length (+ number (/ (- chunk-length 1) 2))))

(define cold (map make-chunk (iota (quotient data-bytes (* 16 chunk-length)))))

;; Each of these lives long enough to reach the old generation.
(define warm (make-vector 16 '()))
(define (churn)
  (do ((number 0 (+ number 1))) ((= (* 2 number) (string->number (caddr (command-line)))))
    (vector-set! warm (modulo number 16) (make-chunk number)))
  (let ((figures (cdr (assq 'gc (paging-stats)))))
    (reset-paging-stats!)
    (map (lambda (name) (cdr (assq name figures)))
         '(major major-on-nodes pages-fetched max-pause-seconds peak-old-bytes))))

(for-each (lambda (half) (apply report (churn))) '(first second))
(report (equal? (map (lambda (chunk) (fold-left + 0 chunk)) cold)
                (map chunk-sum (iota (length cold)))))
