;; Counts the tilings of a board by pentominoes, on vectors and with global counters.
(import (scheme base) (scheme write))

(define *width* 3)
(define *height* 20)
(define *stride* (+ *width* 1))
(define *board* (make-vector (* *stride* (+ *height* 6)) #t))
(define *used* (make-vector 12 #f))
(define *shapes* (make-vector 12 '()))
(define *trials* 0)
(define *solutions* 0)

(define drawings
  '(("#####") ("####" "#") ("####" " #") ("###" "  ##") ("###" "##") ("###" "# #")
    ("###" "#" "#") ("###" " #" " #") ("##" " ##" "  #") ("##" " #" " ##") (" ##" "##" " #")
    (" #" "###" " #")))

(define (cells drawing)
  (do ((rows drawing (cdr rows))
       (y 0 (+ y 1))
       (found '() (do ((x 0 (+ x 1))
                       (found found (if (char=? (string-ref (car rows) x) #\#)
                                        (cons (cons x y) found)
                                        found)))
                      ((= x (string-length (car rows))) found))))
      ((null? rows) found)))

(define (insert n l)
  (if (or (null? l) (< n (car l))) (cons n l) (cons (car l) (insert n (cdr l)))))

(define (offsets points)
  (let ((sorted '()))
    (for-each (lambda (p) (set! sorted (insert (+ (car p) (* *stride* (cdr p))) sorted))) points)
    (list->vector (map (lambda (n) (- n (car sorted))) sorted))))

(define (define-piece! piece points)
  (do ((turn 0 (+ turn 1))
       (points points (map (lambda (p) (cons (if (= turn 3) (cdr p) (- (cdr p))) (car p))) points)))
      ((= turn 8))
    (let ((shape (offsets points)) (xs (map car points)))
      (if (and (< (- (apply max xs) (apply min xs)) *width*)
               (not (member shape (vector-ref *shapes* piece))))
          (vector-set! *shapes* piece (cons shape (vector-ref *shapes* piece)))))))

(define (fits? shape at)
  (set! *trials* (+ *trials* 1))
  (do ((k 1 (+ k 1)))
      ((or (> k 4) (vector-ref *board* (+ at (vector-ref shape k)))) (> k 4))))

(define (mark! piece shape at value)
  (vector-set! *used* piece value)
  (do ((k 0 (+ k 1))) ((> k 4))
    (vector-set! *board* (+ at (vector-ref shape k)) value)))

(define (solve at left)
  (cond ((= left 0) (set! *solutions* (+ *solutions* 1)))
        ((vector-ref *board* at) (solve (+ at 1) left))
        (else
         (do ((piece 0 (+ piece 1))) ((= piece 12))
           (if (not (vector-ref *used* piece))
               (do ((shapes (vector-ref *shapes* piece) (cdr shapes))) ((null? shapes))
                 (if (fits? (car shapes) at)
                     (begin (mark! piece (car shapes) at #t)
                            (solve (+ at 1) (- left 1))
                            (mark! piece (car shapes) at #f)))))))))

(do ((y 0 (+ y 1))) ((= y *height*))
  (do ((x 0 (+ x 1))) ((= x *width*))
    (vector-set! *board* (+ x (* y *stride*)) #f)))
(do ((piece 0 (+ piece 1)) (rest drawings (cdr rest))) ((null? rest))
  (define-piece! piece (cells (car rest))))
(do ((i 0 (+ i 1))) ((= i 3)) (solve 0 12))
(write (list *solutions* *trials*))
(newline)

;; Output:
;; (24 3121848)
