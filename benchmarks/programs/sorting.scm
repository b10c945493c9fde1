;;; Sorting with a comparison passed in: merge sort on lists, in place and not, and quicksort on
;;; a vector.
(import (scheme base) (scheme write))

(define seed (string->number "2024"))

(define (next-random!)
  (set! seed (modulo (* seed 48271) 2147483647))
  seed)

(define (random-list size)
  (do ((i 0 (+ i 1))
       (items '() (cons (modulo (next-random!) 1000000) items)))
      ((= i size) items)))

(define (merge-copies a b less?)
  (cond ((null? a) b)
        ((null? b) a)
        ((less? (car b) (car a)) (cons (car b) (merge-copies a (cdr b) less?)))
        (else (cons (car a) (merge-copies (cdr a) b less?)))))

(define (merge-in-place! a b less?)
  (let ((head (cons #f '())))
    (let loop ((tail head) (a a) (b b))
      (cond ((null? a) (set-cdr! tail b))
            ((null? b) (set-cdr! tail a))
            ((less? (car b) (car a)) (set-cdr! tail b) (loop b a (cdr b)))
            (else (set-cdr! tail a) (loop a (cdr a) b))))
    (cdr head)))

(define (merge-sort items merge less?)
  (define (merge-pairs runs)
    (if (or (null? runs) (null? (cdr runs)))
        runs
        (cons (merge (car runs) (cadr runs) less?) (merge-pairs (cddr runs)))))
  (let loop ((runs (map list items)))
    (if (null? (cdr runs)) (car runs) (loop (merge-pairs runs)))))

(define (quicksort! v less?)
  (define (swap! i j)
    (let ((x (vector-ref v i)))
      (vector-set! v i (vector-ref v j))
      (vector-set! v j x)))
  (let sort-range ((low 0) (high (- (vector-length v) 1)))
    (when (< low high)
      (let ((pivot (vector-ref v (quotient (+ low high) 2))))
        (let scan ((i low) (j high))
          (cond ((> i j) (sort-range low j) (sort-range i high))
                ((less? (vector-ref v i) pivot) (scan (+ i 1) j))
                ((less? pivot (vector-ref v j)) (scan i (- j 1)))
                (else (swap! i j) (scan (+ i 1) (- j 1))))))))
  v)

(define (trial size)
  (let* ((items (random-list size))
         (sorted (merge-sort items merge-copies <)))
    (and (equal? (reverse sorted) (merge-sort items merge-in-place! (lambda (a b) (> a b))))
         (equal? sorted (vector->list (quicksort! (list->vector items) <)))
         (list-ref sorted (quotient size 2)))))

(let loop ((sizes '(100 1000 10000 30000 100000)))
  (unless (null? sizes)
    (write (trial (car sizes)))
    (newline)
    (loop (cdr sizes))))

;; Output:
;; 616196
;; 537127
;; 502007
;; 500175
;; 499249
