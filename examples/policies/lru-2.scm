;;; A policy that is not built in: LRU-2 (O'Neil, O'Neil and Weikum, 1993), with no history kept for
;;; pages that have left. The page whose second-to-last reference is oldest leaves, so pages that
;;; were used only once go first, the least recent of them before the others.
;;;
;;;   mtvm sweep --policy lru,opt --policy-file examples/policies/lru-2.scm examples/search.scm

(define now 0)

;; For each resident page: (second-to-last reference . last reference)
(define history (make-hash-table))

(define (tick!)
  (set! now (+ now 1))
  now)

(define (admit page)
  (hash-table-set! history page (cons 0 (tick!))))

(define (hit page)
  (hash-table-set! history page (cons (cdr (hash-table-ref history page)) (tick!))))

(define (older? a b)
  (or (< (car a) (car b))
      (and (= (car a) (car b)) (< (cdr a) (cdr b)))))

(define (evict incoming)
  (let ((victim #f) (oldest #f))
    (hash-table-walk history
                     (lambda (page times)
                       (when (or (not victim) (older? times oldest))
                         (set! victim page)
                         (set! oldest times))))
    (hash-table-delete! history victim)
    victim))
