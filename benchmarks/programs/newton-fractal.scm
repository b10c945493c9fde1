;;; Complex numbers: which cube root of one Newton's method finds from each point of a grid.
(import (scheme base) (scheme complex) (scheme write))

(define (improve z)
  (- z (/ (- (* z z z) 1.) (* 3. z z))))

(define (find-root z)
  (let loop ((z z) (steps 0))
    (let ((next (improve z)))
      (if (or (< (magnitude (- next z)) 1e-9) (= steps 200))
          next
          (loop next (+ steps 1))))))

(define (basin-sizes size)
  (let ((counts (make-vector 3 0)))
    (do ((row 0 (+ row 1))) ((= row size) counts)
      (do ((column 0 (+ column 1))) ((= column size))
        (let* ((root (find-root (make-rectangular (- (/ (* 4. column) size) 1.993)
                                                  (- (/ (* 4. row) size) 1.997))))
               (basin (cond ((> (real-part root) 0.) 0) ((> (imag-part root) 0.) 1) (else 2))))
          (vector-set! counts basin (+ (vector-ref counts basin) 1)))))))

(write (basin-sizes (string->number "400")))
(newline)

;; Output:
;; #(56516 51710 51774)
