;;; Control that takes native code's own stack of return addresses out of step with the records.
(include "common.scm")

(define (depth n) (if (= n 0) 0 (+ 1 (depth (- n 1)))))
(define (build n) (if (= n 0) '() (cons (vector n) (build (- n 1)))))
(report 'deep (list (depth 5000) (length (build 5000)) (map depth (iota 200))))

(define (leaves tree)
  (define return #f)
  (define (walk node)
    (cond ((pair? node) (walk (car node)) (walk (cdr node)))
          ((not (null? node)) (call/cc (lambda (here) (set! resume here) (return node))))))
  (define resume (lambda (ignored) (walk tree) (return 'done)))
  (lambda () (call/cc (lambda (caller) (set! return caller) (resume #f)))))
(report 'generator
        (let ((next (leaves (map iota (iota 40)))))
          (list-tabulate 781 (lambda (n) (next)))))

(define (again)
  (let* ((saved #f) (turns 0) (items (map (lambda (n) (call/cc (lambda (k) (set! saved k) n))) '(1 2))))
    (set! turns (+ turns 1))
    (if (< turns 400) (saved (* turns 1.5)) items)))
(report 'again (again))

(define (fail-at n) (if (= n 0) (car n) (+ 1 (fail-at (- n 1)))))
(report 'errors (map (lambda (n) (outcome fail-at (list n))) (iota 60 0 7)))

(define (tail-primitive f x) (f x x x x))
(report 'tail-calls (map (lambda (n) (+ 1 (tail-primitive + n))) (iota 500)))
(report 'arity (map (lambda (n) (outcome tail-primitive (list (if (< n 395) + car) n))) (iota 400)))

;; A redefinition reaches a loop that is running, and freed code's addresses are used again.
(define (step n) (+ n 1))
(report 'redefinition
        (let loop ((turn 0) (total 0))
          (when (= (modulo turn 500) 499)
            (compile `(define (step n) (+ n ,turn)))
            (collect-garbage))
          (if (= turn 3000) total (loop (+ turn 1) (step total)))))
(report 'freed
        (map (lambda (n)
               (let ((scale (compile `(lambda (x) (* x ,n)))))
                 (collect-garbage)
                 (fold + 0 (map scale (iota 400)))))
             (iota 12)))

;; So many old cells get young objects that the remembered set calls for a collection.
(define table (make-vector 6000 0))
(collect-garbage)
(do ((pass 0 (+ pass 1))) ((= pass 3))
  (let ((young (list pass)))
    (do ((index 0 (+ index 2))) ((= index 6000)) (vector-set! table index young))))
(report 'remembered table)
