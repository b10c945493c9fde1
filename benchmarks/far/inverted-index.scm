;;; Indexes a stream of documents by word, and then answers queries for two words at once.
(include "common.scm")

(define choose (make-chooser 1))
(define vocabulary-size 20000)
(define words-in-document 100)
(define document-count (quotient data-bytes (* 16 words-in-document)))

(define vocabulary
  (list->vector (map (lambda (n) (string-append "w" (number->string (* n 7919) 16)))
                     (iota vocabulary-size))))

;; Early words are the commoner ones.
(define (random-word)
  (vector-ref vocabulary (min (choose vocabulary-size) (choose vocabulary-size))))
(define (next-document) (list-tabulate words-in-document (lambda (n) (random-word))))

;; From a word to the numbers of the documents that hold it, the latest first.
(define index (make-hash-table string=?))
(define (postings word) (hash-table-ref/default index word '()))

(define (index-document! number words)
  (for-each (lambda (word)
              (let ((known (postings word)))
                (unless (and (pair? known) (= (car known) number))
                  (hash-table-set! index word (cons number known)))))
            words))

(do ((number 0 (+ number 1))) ((= number document-count))
  (index-document! number (next-document)))

(define (intersect left right)
  (cond ((or (null? left) (null? right)) '())
        ((> (car left) (car right)) (intersect (cdr left) right))
        ((< (car left) (car right)) (intersect left (cdr right)))
        (else (cons (car left) (intersect (cdr left) (cdr right))))))

(define queries (list-tabulate 400 (lambda (n) (list (random-word) (random-word)))))
(define answers (map (lambda (query) (apply intersect (map postings query))) queries))

(report (hash-table-size index) (fold-left add-to-checksum 0 (concatenate answers)))
