;;; Sorts messages by sender and date with the library's sort, and reads them in that order.
(include "common.scm")

(define-record-type message (make-message sender date body) message?
  (sender message-sender) (date message-date) (body message-body))

(define choose (make-chooser 5))
(define message-count (quotient data-bytes 2048))

(define (random-name)
  (list->string (list-tabulate (+ 3 (choose 6)) (lambda (n) (integer->char (+ 97 (choose 26)))))))

(define senders (list->vector (list-tabulate 5000 (lambda (n) (random-name)))))

(define (random-message number)
  (make-message (string-append (vector-ref senders (choose 5000)) "@example.com")
                (choose 3650)
                (apply string-append
                       (list-tabulate (+ 200 (choose 320))
                                      (lambda (n) (vector-ref senders (choose 5000)))))))

(define (message<? a b)
  (or (string<? (message-sender a) (message-sender b))
      (and (string=? (message-sender a) (message-sender b))
           (< (message-date a) (message-date b)))))

(define mailbox (sort (list-tabulate message-count random-message) message<?))

(report (fold (lambda (message sum)
                (add-to-checksum sum (+ (message-date message)
                                        (string-length (message-body message)))))
              0
              mailbox))
