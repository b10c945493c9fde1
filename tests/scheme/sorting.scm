;;; Sorting and merging.
(include "support/check.scm")

(define (by-car left right) (< (car left) (car right)))

(check '(() (1) (1 2 3) #() #(1 2 3)) (map (lambda (items) (sort items <)) '(() (1) (3 1 2) #() #(3 1 2))))
(check '((1 2) #(1 2) (1 2)) (list (list-sort < '(2 1)) (vector-sort < #(2 1)) (sort < '(2 1))))
(check '((2 1) #(2 1)) (map (lambda (items) (sort items <) items) (list (list 2 1) (vector 2 1))))
(check '((1 2 3) #(1 2 3)) (map (lambda (items) (sort! items <) items) (list (list 3 1 2) (vector 3 1 2))))
(check #(1 2) (let ((items (vector 2 1))) (vector-sort! < items) items))
(check '(#t #t #f #t) (map (lambda (items) (sorted? items <)) '(() (1 1 2) (1 3 2) #(1 2))))
(check '((1 a) (1 b) (2 a) (3 b)) (merge '((1 a) (2 a)) '((1 b) (3 b)) by-car))
(check '((1) (1)) (list (merge '() '(1) <) (merge! (list 1) '() <)))
(check-error (sort '(1 . 2) <))
(check-error (sort '(1 2) 'less))
(check #(3 2 a) (let ((items (vector 3 2 'a))) (guard (object (#t items)) (sort! items <))))

;; Every size to 40, with many equal keys, against a selection by key.
(for-each (lambda (size)
            (let ((items (list-tabulate size (lambda (index) (cons (random 6) index)))))
              (check (append-map (lambda (key) (filter (lambda (item) (= (car item) key)) items)) (iota 6))
                     (sort items by-car))))
          (iota 41))

(check-report)
