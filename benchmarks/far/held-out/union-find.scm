;;; Merges accounts that belong to one person, with union by size and path compression.
(include "../common.scm")

(define-record-type account (make-account name parent size) account?
  (name account-name) (parent account-parent set-account-parent!)
  (size account-size set-account-size!))

(define account-count (quotient data-bytes 72))
(define accounts (make-vector account-count #f))
(do ((n 0 (+ n 1))) ((= n account-count))
  (vector-set! accounts n (make-account (string-append "account-" (number->string n)) #f 1)))

(define (find-root account)
  (let ((parent (account-parent account)))
    (if parent
        (let ((root (find-root parent)))
          (set-account-parent! account root)
          root)
        account)))

(define (union! a b)
  (let ((a (find-root a)) (b (find-root b)))
    (cond ((eq? a b) #f)
          ((< (account-size a) (account-size b)) (union! b a))
          (else (set-account-parent! b a)
                (set-account-size! a (+ (account-size a) (account-size b)))
                #t))))

;; Only one account in thirty is ever named in a match, so the sets do grow.
(define choose (make-chooser 9))
(define (random-account) (* 30 (choose (quotient account-count 30))))
(define matches
  (list-tabulate (quotient account-count 32) (lambda (n) (cons (random-account) (random-account)))))

(define merged
  (count (lambda (match) (union! (vector-ref accounts (car match)) (vector-ref accounts (cdr match))))
         matches))

(define largest 0)
(vector-for-each (lambda (account)
                   (unless (account-parent account)
                     (set! largest (max largest (account-size account)))))
                 accounts)
(report merged largest)
