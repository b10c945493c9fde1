;; Destructive list surgery: reversing, splicing and merging old lists in place.
(import (scheme base) (scheme write))

(define (count-up from n)
  (do ((i (- n 1) (- i 1))
       (l '() (cons (modulo (* (+ from i) 7919) 1009) l)))
      ((< i 0) l)))

(define (nreverse l)
  (let loop ((l l) (done '()))
    (if (null? l)
        done
        (let ((next (cdr l)))
          (set-cdr! l done)
          (loop next l)))))

(define (last-cell l)
  (if (pair? (cdr l)) (last-cell (cdr l)) l))

(define (nconc a b)
  (cond ((null? a) b)
        (else (set-cdr! (last-cell a) b) a)))

(define (cut! l n)
  (do ((j n (- j 1))
       (a l (cdr a)))
      ((= j 1) (let ((tail (cdr a))) (set-cdr! a '()) tail))))

(define (interleave! a b)
  (cond ((null? a) b)
        (else (set-cdr! a (interleave! b (cdr a))) a)))

(define (delete-multiples! k l)
  (let ((head (cons #f l)))
    (do ((p head))
        ((null? (cdr p)) (cdr head))
      (if (zero? (remainder (cadr p) k))
          (set-cdr! p (cddr p))
          (set! p (cdr p))))))

(define (operate! rows step)
  (do ((r rows (cdr r)))
      ((null? (cdr r)))
    (let* ((row (car r))
           (n (length row)))
      (if (< n 20)
          (set-car! r (nconc row (count-up step 60)))
          (let ((back (cut! row (quotient n 2))))
            (do ((a back (cdr a)))
                ((null? a))
              (set-car! a (modulo (+ (car a) step) 1009)))
            (set-car! r (delete-multiples! 5 (interleave! (nreverse row) (cadr r))))
            (set-car! (cdr r) back))))))

(define (checksum rows)
  (let ((sum 0))
    (for-each (lambda (row)
                (for-each (lambda (x) (set! sum (modulo (+ (* sum 31) x) 1000003))) row))
              rows)
    sum))

(define rows (map (lambda (i) (count-up i 50)) (count-up 0 20)))

(do ((step 0 (+ step 1)))
    ((= step 4000))
  (operate! rows step)
  (set! rows (nreverse rows)))

(write (list (apply + (map length rows)) (checksum rows)))
(newline)

;; Output:
;; (7709 682837)
