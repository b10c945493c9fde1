;; A short run that leans on its stores: a few stripes of live data, all replaced between major
;; collections, and a deep recursion. With an argument, it waits for a line of input halfway.
;; Prints 124750, the sum of the numbers below 500.

(define size 250)
(define table (make-vector size #f))

(define (entry n) (list (make-vector 600 n) (number->string n) (string->symbol (number->string n))))

(define (entry-value entry)
  (let ((n (vector-ref (car entry) 599)))
    (if (and (= n (vector-ref (car entry) 0) (string->number (cadr entry)))
             (string=? (cadr entry) (symbol->string (caddr entry))))
        n
        (error "a wrong entry" n))))

;; Collects at the bottom, where only the stack holds the old entries.
(define (advance! index)
  (if (= index size)
      (begin (collect-garbage) 0)
      (let* ((place (modulo (* index 3) size))
             (old (vector-ref table place)))
        (vector-set! table place (entry (+ (entry-value old) size)))
        (let ((rest (advance! (+ index 1))))
          (+ rest (entry-value old))))))

(do ((n 0 (+ n 1))) ((= n size)) (vector-set! table n (entry n)))
(define first (advance! 0))
(when (pair? (cdr (command-line)))
  (display "halfway\n")
  (flush-output-port)
  (read-line))
(define second (advance! 0))
(display (+ first second))
(newline)
