;; A packet network written as one big let, with assigned variables and inner record types.
(import (scheme base) (scheme write))

(let ((clock 0) (seed 12345) (delivered 0) (dropped 0) (hops 0) (latency 0) (routers #f))
  (define-record-type packet
    (make-packet goal born life link)
    packet?
    (goal packet-goal)
    (born packet-born)
    (life packet-life set-packet-life!)
    (link packet-link set-packet-link!))
  (define-record-type router
    (make-router number head tail load state)
    router?
    (number router-number)
    (head router-head set-router-head!)
    (tail router-tail set-router-tail!)
    (load router-load set-router-load!)
    (state router-state set-router-state!))
  (define side 8)
  (define size (* side side))

  (define (next-random n)
    (set! seed (modulo (+ (* seed 1103515) 12345) 2147483647))
    (modulo (quotient seed 16) n))

  (define (enqueue! r p)
    (cond ((>= (router-load r) 6) (set! dropped (+ dropped 1)))
          (else (set-packet-link! p #f)
                (if (router-head r) (set-packet-link! (router-tail r) p) (set-router-head! r p))
                (set-router-tail! r p)
                (set-router-load! r (+ (router-load r) 1)))))

  (define (dequeue! r)
    (let ((p (router-head r)))
      (when p
        (set-router-head! r (packet-link p))
        (set-router-load! r (- (router-load r) 1)))
      p))

  (define (toward from to)
    (let ((dx (- (remainder to side) (remainder from side))))
      (cond ((positive? dx) (+ from 1))
            ((negative? dx) (- from 1))
            ((> to from) (+ from side))
            (else (- from side)))))

  (define (forward! r p)
    (cond ((= (packet-goal p) (router-number r))
           (set! delivered (+ delivered 1))
           (set! latency (+ latency (- clock (packet-born p)))))
          ((zero? (packet-life p)) (set! dropped (+ dropped 1)))
          (else (set! hops (+ hops 1))
                (set-packet-life! p (- (packet-life p) 1))
                (enqueue! (vector-ref routers (toward (router-number r) (packet-goal p))) p))))

  (define (step! r)
    (case (router-state r)
      ((running)
       (let ((p (dequeue! r)))
         (if p (forward! r p) (set-router-state! r 'idle))))
      ((idle) (set-router-state! r (if (even? (next-random 10)) 'sending 'running)))
      ((sending)
       (enqueue! r (make-packet (next-random size) clock 11 #f))
       (set-router-state! r 'running))))

  (set! routers (make-vector size #f))
  (do ((i 0 (+ i 1))) ((= i size))
    (vector-set! routers i (make-router i #f #f 0 'idle)))
  (let tick ()
    (vector-for-each step! routers)
    (set! clock (+ clock 1))
    (if (< clock 80000) (tick)))
  (write (list delivered dropped hops latency))
  (newline))

;; Output:
;; (436349 13570 2423142 5219969)
