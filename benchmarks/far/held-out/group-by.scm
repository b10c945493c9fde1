;;; Groups a log of requests by visitor, and summarises each visitor's requests.
(include "../common.scm")

(define-record-type request (make-request visitor status bytes headers) request?
  (visitor request-visitor) (status request-status) (bytes request-bytes)
  (headers request-headers))

(define choose (make-chooser 7))
(define request-count (quotient data-bytes 640))
(define visitor-count (quotient request-count 40))

(define (random-request number)
  (make-request (string-append "visitor-" (number->string (choose visitor-count)))
                (if (= (choose 20) 0) 404 200)
                (choose 50000)
                `((path . ,(string-append "/articles/" (number->string (choose 100000))))
                  (agent . ,(make-string (+ 80 (choose 60)) #\a))
                  (cookie . ,(list->string (make-list (+ 100 (choose 300)) #\c))))))

(define requests (list-tabulate request-count random-request))

(define (group-by key items)
  (let ((groups (make-equal-hash-table)))
    (for-each (lambda (item)
                (hash-table-update!/default groups (key item) (lambda (group) (cons item group)) '()))
              items)
    (hash-table->alist groups)))

(define (summarise group)
  (let ((served (filter (lambda (request) (= (request-status request) 200)) (cdr group))))
    (list (car group) (length served) (apply + (map request-bytes served)))))

(define summaries
  (sort (map summarise (group-by request-visitor requests))
        (lambda (a b) (string<? (car a) (car b)))))

(report (length requests) (length summaries)
        (fold-left add-to-checksum 0 (append-map cdr summaries)))
