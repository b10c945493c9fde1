;;; Records, message-passing objects and mutation of old data: a network of queues, driven by a
;;; skew heap of events.
(import (scheme base) (scheme write))

(define-record-type event
  (make-event time action left right)
  event?
  (time event-time)
  (action event-action)
  (left event-left set-event-left!)
  (right event-right set-event-right!))

(define-record-type job
  (make-job visits history)
  job?
  (visits job-visits set-job-visits!)
  (history job-history set-job-history!))

(define (meld! a b)
  (cond ((not a) b)
        ((not b) a)
        ((< (event-time b) (event-time a)) (meld! b a))
        (else (let ((merged (meld! (event-right a) b)))
                (set-event-right! a (event-left a))
                (set-event-left! a merged)
                a))))

(define agenda #f)
(define now 0)
(define noise 12345)

(define (roll sides)
  (set! noise (modulo (+ (* noise 1021) 24631) 116640007))
  (modulo noise sides))

(define (after delay action)
  (set! agenda (meld! agenda (make-event (+ now delay) action #f #f))))

(define (make-station forward)
  (let ((head '()) (tail '()) (served 0))
    (define (start!)
      (after (+ 1 (roll 100)) finish!))
    (define (finish!)
      (let ((done (car head)))
        (set! head (cdr head))
        (set! served (+ served 1))
        (set-job-visits! done (+ (job-visits done) 1))
        (set-job-history! done (list now (car (job-history done))))
        (unless (null? head) (start!))
        (forward done)))
    (define (arrive! arrival)
      (let ((link (list arrival)))
        (cond ((null? head) (set! head link) (start!))
              (else (set-cdr! tail link)))
        (set! tail link)))
    (lambda (message)
      (case message
        ((arrive!) arrive!)
        ((served) served)
        ((waiting) (length head))
        (else (error "Unknown message" message))))))

(define (simulate station-count job-count end)
  (define stations (make-vector station-count #f))
  (define (route! next)
    (((vector-ref stations (roll station-count)) 'arrive!) next))
  (do ((i 0 (+ i 1))) ((= i station-count))
    (vector-set! stations i (make-station route!)))
  (do ((i 0 (+ i 1))) ((= i job-count))
    (route! (make-job 0 '(0))))
  (let loop ()
    (let ((next agenda))
      (set! agenda (meld! (event-left next) (event-right next)))
      (set! now (event-time next))
      ((event-action next))
      (if (< now end) (loop))))
  (let ((all (vector->list stations)))
    (list (apply + (map (lambda (station) (station 'served)) all))
          (apply max (map (lambda (station) (station 'waiting)) all)))))

(write (simulate 500 100000 (string->number "50000")))
(newline)

;; Output:
;; (495078 332)
