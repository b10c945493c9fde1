;; Recursion that returns through call/cc at every level, early exits, and backtracking by re-entry.
(import (scheme base) (scheme write))

(define (paths k x y)
  (if (or (= x 0) (= y 0))
      (k 1)
      (k (+ (call-with-current-continuation (lambda (k) (paths k (- x 1) y)))
            (call-with-current-continuation (lambda (k) (paths k x (- y 1))))))))

(define (product tree)
  (call/cc
   (lambda (return)
     (let walk ((tree tree))
       (cond ((pair? tree) (modulo (* (walk (car tree)) (walk (cdr tree))) 10007))
             ((null? tree) 1)
             ((zero? tree) (return 0))
             (else tree))))))

(define fail #f)

(define (between low high)
  (let ((previous fail))
    (call/cc
     (lambda (choose)
       (do ((i low (+ i 1)))
           ((> i high) (set! fail previous) (fail #f))
         (call/cc (lambda (next) (set! fail next) (choose i))))))))

(define (count-triples limit)
  (let ((count 0))
    (call/cc
     (lambda (done)
       (set! fail done)
       (let* ((a (between 1 limit)) (b (between a limit)) (c (between b limit)))
         (if (= (* c c) (+ (* a a) (* b b))) (set! count (+ count 1)))
         (fail #f))))
    count))

(write (list (call/cc (lambda (k) (paths k 9 9)))
             (do ((i 0 (+ i 1))
                  (sum 0 (+ sum (product `((2 3) (5 (7 ,(modulo i 4)) 11) 13)))))
                 ((= i 40000) sum))
             (count-triples 55)))
(newline)

;; Output:
;; (48620 540000 24)
