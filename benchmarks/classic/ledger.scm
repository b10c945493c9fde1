;;; A bank's books, kept with nested transactions: dynamic-wind for locks and rollback, parameters
;;; for the context, exceptions for refusals, multiple values, and reports by higher-order queries.
(import (scheme base) (scheme write))

(define seed (string->number "1494"))

(define (random-below limit)
  (set! seed (modulo (* seed 16807) 2147483647))
  (modulo seed limit))

(define-record-type account
  (make-account number branch balance locked? entries)
  account?
  (number account-number)
  (branch account-branch)
  (balance account-balance set-account-balance!)
  (locked? account-locked? set-account-locked!)
  (entries account-entries set-account-entries!))

(define-record-type entry
  (make-entry day purpose amount)
  entry?
  (day entry-day)
  (purpose entry-purpose)
  (amount entry-amount))

(define-record-type refusal
  (make-refusal reason)
  refusal?
  (reason refusal-reason))

(define today (make-parameter 0))
(define purpose (make-parameter 'transfer))
(define overdraft-limit (make-parameter 0))

;;; Transactions

(define undo-actions '())
(define depth 0)

;; If the body does not return, its changes are undone.
(define (atomically body)
  (let ((mark undo-actions) (finished? #f))
    (dynamic-wind
     (lambda () (set! depth (+ depth 1)))
     (lambda () (body) (set! finished? #t))
     (lambda ()
       (set! depth (- depth 1))
       (cond ((not finished?)
              (do () ((eq? undo-actions mark))
                ((car undo-actions))
                (set! undo-actions (cdr undo-actions))))
             ((= depth 0) (set! undo-actions '())))))))

(define (with-lock holder body)
  (when (account-locked? holder) (raise (make-refusal 'locked)))
  (dynamic-wind (lambda () (set-account-locked! holder #t))
                body
                (lambda () (set-account-locked! holder #f))))

;; An overdraft is put to the current handler, which may allow it by returning a fee.
(define (post! holder amount)
  (let* ((balance (account-balance holder))
         (entries (account-entries holder))
         (excess (- (+ balance amount (overdraft-limit))))
         (change (if (and (< amount 0) (> excess 0)) (- amount (raise-continuable excess)) amount)))
    (set! undo-actions (cons (lambda ()
                               (set-account-balance! holder balance)
                               (set-account-entries! holder entries))
                             undo-actions))
    (set-account-balance! holder (+ balance change))
    (set-account-entries! holder (cons (make-entry (today) (purpose) change) entries))))

;; Shares the amount among the payees, and gives the odd pennies to the first.
(define (pay! payer amount . payees)
  (let-values (((share extra) (floor/ amount (length payees))))
    (atomically
     (lambda ()
       (with-lock payer
                  (lambda ()
                    (for-each (lambda (payee)
                                (with-lock payee (lambda () (post! payee share))))
                              payees)
                    (when (> extra 0) (post! (car payees) extra))
                    (post! payer (- amount))))))))

;;; Queries

(define (fold f result items)
  (if (null? items) result (fold f (f (car items) result) (cdr items))))

(define (partition wanted? items)
  (if (null? items)
      (values '() '())
      (let-values (((in out) (partition wanted? (cdr items))))
        (if (wanted? (car items))
            (values (cons (car items) in) out)
            (values in (cons (car items) out))))))

(define (sort-by key items)
  (if (null? items)
      '()
      (let*-values (((pivot) (key (car items)))
                    ((low high) (partition (lambda (item) (< (key item) pivot)) (cdr items))))
        (append (sort-by key low) (cons (car items) (sort-by key high))))))

(define (group-by key items)
  (fold (lambda (item groups)
          (let ((group (assoc (key item) groups)))
            (cond (group (set-cdr! group (cons item (cdr group))) groups)
                  (else (cons (list (key item) item) groups)))))
        '()
        items))

(define (total key) (lambda (items) (fold (lambda (item sum) (+ (key item) sum)) 0 items)))

;; One row for each group: its key, and what each of the summaries makes of its members.
(define (report key items . summaries)
  (map (lambda (group) (cons (car group) (map (lambda (summary) (summary (cdr group))) summaries)))
       (group-by key items)))

;;; Business

(define accounts
  (let ((branches '(north south east west)))
    (do ((i 0 (+ i 1))
         (all '() (cons (make-account i (list-ref branches (remainder i 4)) 2000 #f '()) all)))
        ((= i 200) (list->vector all)))))

(define (random-accounts count)
  (do ((left count (- left 1))
       (chosen '() (cons (vector-ref accounts (random-below (vector-length accounts))) chosen)))
      ((= left 0) chosen)))

(define (do-some-business!)
  (let* ((parties (random-accounts 5)) (amount (+ 1 (random-below 900))))
    (case (random-below 6)
      ((0) (parameterize ((purpose 'wages) (overdraft-limit 1000))
             (apply pay! (car parties) (* 2 amount) (cdr parties))))
      ((1) (parameterize ((purpose 'chain))
             (atomically (lambda ()
                           (do ((rest parties (cdr rest))) ((null? (cdr rest)))
                             (pay! (cadr rest) amount (car rest)))))))
      (else (pay! (car parties) amount (cadr parties))))))

;; Returns done, or the reason for a refusal.
(define (attempt business)
  (guard (problem ((refusal? problem) (refusal-reason problem)))
    (with-exception-handler
     (lambda (problem)
       (cond ((not (number? problem)) (raise problem))
             ((< problem 100) 1)
             (else (raise (make-refusal 'overdrawn)))))
     business)
    'done))

(define (show . results)
  (write results)
  (newline))

(define (main days)
  (let ((outcomes '()) (everyone (vector->list accounts)))
    (do ((day 0 (+ day 1))) ((= day days))
      (parameterize ((today day))
        (do ((i 0 (+ i 1))) ((= i 100))
          (set! outcomes (cons (attempt do-some-business!) outcomes)))))
    (let ((entries (apply append (map account-entries everyone))))
      (show (report values outcomes length))
      (show (report account-branch everyone (total account-balance)))
      (show (report entry-purpose entries length (total entry-amount)))
      (show (car (sort-by cadr (report (lambda (item) (remainder (entry-day item) 30))
                                       entries
                                       (total entry-amount))))
            (account-number (car (sort-by account-balance everyone)))))))

(main (string->number "700"))

;; Output:
;; (((locked 642) (done 51424) (overdrawn 17934)))
;; (((north 90393) (south 87902) (east 98999) (west 120204)))
;; (((wages 56424 -236) (chain 39536 -770) (transfer 72456 -1496)))
;; ((20 -94) 63)
