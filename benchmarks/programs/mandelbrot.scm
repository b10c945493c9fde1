;;; Floats in loops: escape times in the Mandelbrot set, and integration by Simpson's rule.
(import (scheme base) (scheme inexact) (scheme write))

(define (escape-time cx cy limit)
  (let loop ((x cx) (y cy) (n 0))
    (let ((xx (* x x)) (yy (* y y)))
      (if (or (= n limit) (> (+ xx yy) 4.))
          n
          (loop (+ (- xx yy) cx) (+ (* 2. x y) cy) (+ n 1))))))

(define (total-escape-time size)
  (let ((step (/ 3. size)) (total 0))
    (do ((row 0 (+ row 1))) ((= row size) total)
      (do ((column 0 (+ column 1))) ((= column size))
        (set! total (+ total (escape-time (- (* step (inexact column)) 2.)
                                          (- (* step (inexact row)) 1.5)
                                          100)))))))

(define (integrate f low high slices)
  (let ((h (/ (- high low) slices)))
    (do ((i 1 (+ i 1))
         (sum (+ (f low) (f high)) (+ sum (* (if (odd? i) 4. 2.) (f (+ low (* i h)))))))
        ((= i slices) (/ (* sum h) 3.)))))

(write (total-escape-time (string->number "400")))
(newline)
(write (exact (round (* 1e6 (integrate (lambda (x) (* (exp (- x)) (sin x)))
                                       0. 10. (string->number "600000"))))))
(newline)

;; Output:
;; 3231885
;; 500031
