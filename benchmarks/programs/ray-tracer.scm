;;; Floats in short-lived records: traces rays among mirrored spheres.
(import (scheme base) (scheme inexact) (scheme write))

(define-record-type point (make-point x y z) point? (x point-x) (y point-y) (z point-z))

(define-record-type sphere
  (make-sphere centre radius shade)
  sphere?
  (centre sphere-centre)
  (radius sphere-radius)
  (shade sphere-shade))

(define (combine operation a b)
  (make-point (operation (point-x a) (point-x b))
              (operation (point-y a) (point-y b))
              (operation (point-z a) (point-z b))))

(define (scale k p) (make-point (* k (point-x p)) (* k (point-y p)) (* k (point-z p))))

(define (dot a b)
  (+ (* (point-x a) (point-x b)) (* (point-y a) (point-y b)) (* (point-z a) (point-z b))))

(define (unit p) (scale (/ 1. (sqrt (dot p p))) p))

;; The distance along the ray to the sphere, or #f.
(define (hit-distance ball origin direction)
  (let* ((offset (combine - (sphere-centre ball) origin))
         (along (dot offset direction))
         (gap (- (square (sphere-radius ball)) (- (dot offset offset) (square along)))))
    (and (positive? gap)
         (let ((distance (- along (sqrt gap))))
           (and (> distance 1e-6) distance)))))

(define (nearest scene origin direction)
  (let loop ((rest scene) (best #f) (best-distance 1e30))
    (if (null? rest)
        (values best best-distance)
        (let ((distance (hit-distance (car rest) origin direction)))
          (if (and distance (< distance best-distance))
              (loop (cdr rest) (car rest) distance)
              (loop (cdr rest) best best-distance))))))

(define light (unit (make-point -1. 2. -1.5)))

(define (brightness scene origin direction bounces)
  (let-values (((ball distance) (nearest scene origin direction)))
    (if (not ball)
        .1
        (let* ((place (combine + origin (scale distance direction)))
               (normal (unit (combine - place (sphere-centre ball))))
               (direct (* (sphere-shade ball) (max 0. (dot normal light)))))
          (if (= bounces 0)
              direct
              (let ((mirrored (combine - direction (scale (* 2. (dot direction normal)) normal))))
                (+ direct (* .4 (brightness scene place mirrored (- bounces 1))))))))))

(define (render size)
  (let ((scene (map (lambda (i)
                      (make-sphere (make-point (* 2.5 (cos i)) (* 2.5 (sin i)) (+ 6. (/ i 3.)))
                                   1.1
                                   (/ (+ i 2.) 12.)))
                    '(1 2 3 4 5 6 7 8 9)))
        (eye (make-point 0. 0. 0.)))
    (let next ((pixel 0) (sum 0))
      (if (= pixel (* size size))
          sum
          (let ((aim (make-point (- (/ (inexact (remainder pixel size)) size) .5)
                                 (- (/ (inexact (quotient pixel size)) size) .5)
                                 1.)))
            (next (+ pixel 1)
                  (+ sum (exact (floor (* 255. (brightness scene eye (unit aim) 3)))))))))))

(write (render (string->number "200")))
(newline)

;; Output:
;; 1745884
