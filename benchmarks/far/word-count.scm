;;; Counts the words of a text that is held as a list of lines.
(include "common.scm")

(define (make-word seed)
  (let ((word (make-string (+ 3 (modulo seed 9)))))
    (do ((index 0 (+ index 1)) (state seed (next-random state)))
        ((= index (string-length word)) (string-append word " "))
      (string-set! word index (integer->char (+ 97 (modulo state 26)))))))

(define vocabulary (list->vector (map make-word (random-list 5000))))

(define (make-line seed)
  (do ((left 12 (- left 1))
       (state (* seed 7919) (next-random state))
       (words '() (cons (vector-ref vocabulary (modulo state 5000)) words)))
      ((= left 0) (apply string-append words))))

(define text
  (let loop ((lines '()) (number 1) (bytes 0))
    (if (>= bytes data-bytes)
        lines
        (let ((line (make-line number)))
          ;; A line also costs a pair, a header and padding.
          (loop (cons line lines) (+ number 1) (+ bytes (string-length line) 31))))))

(define counts (make-equal-hash-table))

(define (count-words! line)
  (let loop ((start 0) (end 0))
    (cond ((= end (string-length line)))
          ((char=? (string-ref line end) #\space)
           (hash-table-update!/default counts (substring line start end) (lambda (n) (+ n 1)) 0)
           (loop (+ end 1) (+ end 1)))
          (else (loop start (+ end 1))))))

(for-each count-words! text)
(let ((totals (hash-table-values counts)))
  (report (length totals) (fold-left max 0 totals) (= (fold-left + 0 totals) (* 12 (length text)))))
