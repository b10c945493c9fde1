;;; Suggests a new friend to some members of a social network: the friend of most of their friends.
(include "../common.scm")

(define-record-type member-record (make-member name city friends) member?
  (name member-name) (city member-city) (friends member-friends))

(define choose (make-chooser 11))
(define member-count (quotient data-bytes 400))

;; Half of a member's friends joined at about the same time.
(define (random-friend id)
  (if (= (choose 2) 0)
      (modulo (+ id 1 (choose 40)) member-count)
      (choose member-count)))

(define members
  (vector-map (lambda (id)
                (make-member (string-append "member " (number->string id))
                             (choose 50)
                             (delete-duplicates
                              (list-tabulate (+ 10 (choose 25)) (lambda (n) (random-friend id))))))
              (list->vector (iota member-count))))

(define (friends-of id) (member-friends (vector-ref members id)))

(define (tally items)
  (let ((counts (make-hash-table eqv?)))
    (for-each (lambda (item) (hash-table-update!/default counts item (lambda (n) (+ n 1)) 0)) items)
    (hash-table->alist counts)))

(define (better? a b)
  (or (> (cdr a) (cdr b)) (and (= (cdr a) (cdr b)) (< (car a) (car b)))))

(define (suggestion id)
  (let* ((friends (friends-of id))
         (strangers (remove (lambda (other) (or (= other id) (memv other friends)))
                            (append-map friends-of friends))))
    (vector-ref members (caar (list-sort better? (tally strangers))))))

(report (fold (lambda (id sum)
                (let ((friend (suggestion id)))
                  (add-to-checksum sum (+ (member-city friend) (string-length (member-name friend))))))
              0
              (list-tabulate (quotient member-count 40) (lambda (n) (choose member-count)))))
