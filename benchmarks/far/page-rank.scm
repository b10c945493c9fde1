;;; Ranks the pages of a web in which most links stay within a site, and a few lead anywhere.
(include "common.scm")

(define-record-type page (make-page url links rank incoming) page?
  (url page-url) (links page-links) (rank page-rank set-page-rank!)
  (incoming page-incoming set-page-incoming!))

(define choose (make-chooser 4))
(define site-size 64)
(define page-count (* site-size (quotient data-bytes (* site-size 352))))
(define damping 0.85)

(define (random-link from)
  (if (= (choose 160) 0)
      (choose page-count)
      (+ (- from (remainder from site-size)) (choose site-size))))

(define pages (make-vector page-count #f))
(do ((number 0 (+ number 1))) ((= number page-count))
  (vector-set! pages number
               (make-page (string-append "https://example.org/" (number->string number))
                          (list-tabulate (+ 1 (choose 31)) (lambda (n) (random-link number)))
                          1.0 0.0)))

(define (share-rank! page)
  (let ((share (/ (page-rank page) (length (page-links page)))))
    (for-each (lambda (link)
                (let ((target (vector-ref pages link)))
                  (set-page-incoming! target (+ (page-incoming target) share))))
              (page-links page))))

(define (update-rank! page)
  (set-page-rank! page (+ (- 1 damping) (* damping (page-incoming page))))
  (set-page-incoming! page 0.0))

(do ((pass 0 (+ pass 1))) ((= pass 3))
  (vector-for-each share-rank! pages)
  (vector-for-each update-rank! pages))

(define best (vector-ref pages 0))
(vector-for-each (lambda (page) (when (> (page-rank page) (page-rank best)) (set! best page))) pages)
(report (page-url best) (exact (round (* 1000000 (page-rank best)))))
