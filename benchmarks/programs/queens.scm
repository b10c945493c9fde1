;;; Backtracking over short lists: counts the placements of n queens, and lists permutations.
(import (scheme base) (scheme write))

(define (count-placements size)
  (define (columns n)
    (if (= n 0) '() (cons n (columns (- n 1)))))
  (define (safe? column placed)
    (let check ((others placed) (distance 1))
      (or (null? others)
          (and (not (= (abs (- column (car others))) distance))
               (check (cdr others) (+ distance 1))))))
  (define (place free placed)
    (if (null? free)
        1
        (let next ((before '()) (after free) (count 0))
          (cond ((null? after) count)
                (else
                 (next (cons (car after) before)
                       (cdr after)
                       (if (safe? (car after) placed)
                           (+ count (place (append before (cdr after)) (cons (car after) placed)))
                           count)))))))
  (place (columns size) '()))

(define (insertions x items)
  (if (null? items)
      (list (list x))
      (cons (cons x items)
            (map (lambda (rest) (cons (car items) rest)) (insertions x (cdr items))))))

(define (permutations items)
  (if (null? items)
      '(())
      (let loop ((shorter (permutations (cdr items))) (all '()))
        (if (null? shorter)
            all
            (loop (cdr shorter) (append (insertions (car items) (car shorter)) all))))))

(write (count-placements (string->number "11")))
(newline)
(write (length (permutations (string->list (number->string 123456789)))))
(newline)

;; Output:
;; 2680
;; 362880
