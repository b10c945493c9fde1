(define-library (support shapes)
  (include-library-declarations "shapes-interface.scm")
  (include-ci "upper-case.scm")
  (begin
    (define-record-type rectangle (make-rectangle width height) rectangle? (width width) (height height))
    (define (area shape) (* (width shape) (height shape)))))
