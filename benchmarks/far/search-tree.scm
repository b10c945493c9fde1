;;; Builds a balanced search tree of parts, and looks up random part numbers in it.
(include "common.scm")

(define-record-type node (make-node key value left right) node?
  (key node-key) (value node-value) (left node-left) (right node-right))

(define part-count (quotient data-bytes 128))

;; Only every third number is a part's.
(define (build low high)
  (and (< low high)
       (let* ((middle (quotient (+ low high) 2))
              (key (* 3 middle)))
         (make-node key
                    (list (string-append "part-" (number->string key)) (modulo (* key 7919) 1000))
                    (build low middle)
                    (build (+ middle 1) high)))))

(define (look-up tree key)
  (cond ((not tree) #f)
        ((< key (node-key tree)) (look-up (node-left tree) key))
        ((> key (node-key tree)) (look-up (node-right tree) key))
        (else (node-value tree))))

(define parts (build 0 part-count))
(define choose (make-chooser 3))

(let loop ((left (quotient part-count 8)) (found 0) (sum 0))
  (cond ((= left 0) (report found sum))
        ((look-up parts (choose (* 3 part-count)))
         => (lambda (part)
              (loop (- left 1) (+ found 1)
                    (add-to-checksum sum (+ (string-length (car part)) (cadr part))))))
        (else (loop (- left 1) found sum))))
