;;; The vector procedures that take procedures, and common ones beyond R7RS.

(export (scheme base) vector-map vector-for-each)
(export (mt extras) subvector vector-grow)

(define vector-map
  (case-lambda
    ((f v)
     (%tabulate-vector (vector-length v) (lambda (i) (f (vector-ref v i)))))
    ((f v w)
     (%tabulate-vector (min (vector-length v) (vector-length w))
                       (lambda (i) (f (vector-ref v i) (vector-ref w i)))))
    ((f v . more)
     (let ((vectors (cons v more)))
       (%tabulate-vector (apply min (map vector-length vectors))
                         (lambda (i) (apply f (%vector-column vectors i))))))))

(define vector-for-each
  (case-lambda
    ((f v)
     (%for-each-index (vector-length v) (lambda (i) (f (vector-ref v i)))))
    ((f v w)
     (%for-each-index (min (vector-length v) (vector-length w))
                      (lambda (i) (f (vector-ref v i) (vector-ref w i)))))
    ((f v . more)
     (let ((vectors (cons v more)))
       (%for-each-index (apply min (map vector-length vectors))
                        (lambda (i) (apply f (%vector-column vectors i))))))))

(define (%vector-column vectors i)
  (map (lambda (v) (vector-ref v i)) vectors))

(define (%for-each-index count f)
  (do ((i 0 (+ i 1)))
      ((= i count))
    (f i)))

(define %unfilled (list 'unfilled))

;; A slot that is already filled shows that `element` has returned a second time. The vector may
;; have been handed out by then, so the loop goes on in a copy.
(define (%tabulate-vector count element)
  (let loop ((i 0) (result (make-vector count %unfilled)))
    (if (= i count)
        result
        (let* ((value (element i))
               (result (if (eq? (vector-ref result i) %unfilled) result (%unfill-from result i))))
          (vector-set! result i value)
          (loop (+ i 1) result)))))

(define (%unfill-from v start)
  (let ((copy (vector-copy v)))
    (vector-fill! copy %unfilled start)
    copy))

(define (subvector v start end)
  (vector-copy v start end))

(define (vector-grow v count)
  (let ((grown (make-vector count)))
    (vector-copy! grown 0 v)
    grown))
