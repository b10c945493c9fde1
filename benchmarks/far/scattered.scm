;;; Collects a heap in which one list is scattered: each cdr leads to another page. The second
;;; argument says how it got so, `sorted` in place or `shuffled`, and the third how many times as many
;;; other pairs lie beside it. The first is the size of the scattered list alone. Prints the heap's
;;; size and the figures of one whole collection, and then checks the list.
(include "common.scm")

(define count (quotient data-bytes 16))
(define shape (string->symbol (list-ref (command-line) 2)))
(define others-per-pair (string->number (list-ref (command-line) 3)))

(define (merge-in-place! left right)
  (let ((head (list #f)))
    (let merge ((tail head) (left left) (right right))
      (cond ((null? left) (set-cdr! tail right))
            ((null? right) (set-cdr! tail left))
            ((< (car right) (car left)) (set-cdr! tail right) (merge right left (cdr right)))
            (else (set-cdr! tail left) (merge left (cdr left) right))))
    (cdr head)))

(define (sort-in-place! items)
  (let sort-first! ((length count))
    (if (= length 1)
        (let ((pair items))
          (set! items (cdr pair))
          (set-cdr! pair '())
          pair)
        (let* ((left (sort-first! (quotient length 2)))
               (right (sort-first! (- length (quotient length 2)))))
          (merge-in-place! left right)))))

(define (shuffle-in-place! items)
  (let ((pairs (make-vector count #f))
        (choose (make-chooser 7)))
    (do ((index 0 (+ index 1)) (pair items (cdr pair))) ((= index count))
      (let ((other (choose (+ index 1))))
        (vector-set! pairs index (vector-ref pairs other))
        (vector-set! pairs other pair)))
    (do ((index 0 (+ index 1))
         (rest '() (vector-ref pairs index)))
        ((= index count) rest)
      (set-cdr! (vector-ref pairs index) rest))))

(define numbers (random-list count))
(define total (fold-left + 0 numbers))
(collect-garbage)  ; Young pairs would be laid out in their new order as they are promoted.
(set! numbers (case shape
                ((sorted) (sort-in-place! numbers))
                ((shuffled) (shuffle-in-place! numbers))))
(define others (iota (* others-per-pair count)))

(reset-paging-stats!)
(collect-garbage)
(let ((figures (cdr (assq 'gc (paging-stats)))))
  (apply report (map (lambda (name) (cdr (assq name figures)))
                     '(live-bytes pages-fetched max-pause-seconds))))
(report (= total (fold-left + 0 numbers)) (= (length others) (* others-per-pair count)))
