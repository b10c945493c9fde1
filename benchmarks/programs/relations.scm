;;; List utilities (map, assoc, member, append, equal?): a small relational database and the
;;; reachable part of a graph, all in association lists.
(import (scheme base) (scheme write))

(define (numbers n)
  (let loop ((i (- n 1)) (result '()))
    (if (< i 0) result (loop (- i 1) (cons i result)))))

(define (select wanted? rows)
  (apply append (map (lambda (row) (if (wanted? row) (list row) '())) rows)))

(define (field name row) (cdr (assq name row)))

(define (project names rows)
  (map (lambda (row) (map (lambda (name) (assq name row)) names)) rows))

(define (distinct rows)
  (let loop ((rows rows) (seen '()))
    (cond ((null? rows) (reverse seen))
          ((member (car rows) seen) (loop (cdr rows) seen))
          (else (loop (cdr rows) (cons (car rows) seen))))))

(define (join name left right)
  (apply append
         (map (lambda (a)
                (map (lambda (b) (append a b))
                     (select (lambda (b) (equal? (field name a) (field name b))) right)))
              left)))

(define (totals key amount rows)
  (let ((groups '()))
    (for-each (lambda (row)
                (let ((group (assoc (field key row) groups)))
                  (if group
                      (set-cdr! group (+ (cdr group) (field amount row)))
                      (set! groups (cons (cons (field key row) (field amount row)) groups)))))
              rows)
    groups))

(define (reachable start graph)
  (let visit ((pending (list start)) (seen '()))
    (cond ((null? pending) seen)
          ((memv (car pending) seen) (visit (cdr pending) seen))
          (else (visit (append (cdr (assv (car pending) graph)) (cdr pending))
                       (cons (car pending) seen))))))

(define towns '("Alder" "Birch" "Cedar" "Elm" "Hazel" "Larch" "Maple"))

(define (report size)
  (let* ((customers (map (lambda (i)
                           `((customer ,(quotient i 10) ,(remainder i 10))
                             (town . ,(string-copy (list-ref towns (modulo (* i i) 7))))))
                         (numbers size)))
         (orders (map (lambda (i)
                        `((order . ,i)
                          (amount . ,(modulo (* i 13) 40))
                          (customer ,(modulo i 11) ,(modulo i 7))))
                      (numbers (* size 4))))
         (sales (join 'customer orders customers))
         (graph (map (lambda (i) (list i (modulo (* i 2) size) (modulo (+ (* i i) 1) size)))
                     (numbers size))))
    (list (length (distinct (project '(amount town) sales)))
          (cdr (assoc "Birch" (totals 'town 'amount sales)))
          (apply + (map (lambda (node) (length (reachable (car node) graph))) graph)))))

(write (let loop ((size (string->number "100")) (sums '(0 0 0)))
         (if (> size 130) sums (loop (+ size 1) (map + sums (report size))))))
(newline)

;; Output:
;; (4324 83723 281602)
