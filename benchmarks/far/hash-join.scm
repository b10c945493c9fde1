;;; Joins one quarter's orders to their customers by e-mail address, and totals them by country.
(include "common.scm")

(define-record-type customer (make-customer email country discount notes) customer?
  (email customer-email) (country customer-country) (discount customer-discount)
  (notes customer-notes))

(define-record-type order (make-order number email month amount) order?
  (number order-number) (email order-email) (month order-month) (amount order-amount))

(define choose (make-chooser 2))
(define customer-count (quotient data-bytes 2048))
(define order-count (quotient data-bytes 256))
(define countries '#(brazil canada egypt france india japan kenya norway peru spain))

(define (email-of number) (string-append "customer" (number->string number) "@example.com"))

(define customers
  (map (lambda (number)
         (make-customer (email-of number) (vector-ref countries (choose 10)) (choose 30)
                        (make-string (+ 600 (choose 900)) #\n)))
       (iota customer-count)))

;; One order in eleven is from somebody who has no account.
(define orders
  (list-tabulate order-count
                 (lambda (number)
                   (make-order number (email-of (choose (quotient (* 11 customer-count) 10)))
                               (+ 1 (choose 12)) (+ 100 (choose 9900))))))

(define (hash-join left left-key right right-key combine)
  (let ((table (make-hash-table string=?)))
    (for-each (lambda (row) (hash-table-set! table (left-key row) row)) left)
    (filter-map (lambda (row)
                  (let ((match (hash-table-ref/default table (right-key row) #f)))
                    (and match (combine match row))))
                right)))

(define sales
  (hash-join customers customer-email
             (filter (lambda (order) (<= 4 (order-month order) 6)) orders) order-email
             (lambda (customer order)
               (cons (customer-country customer)
                     (quotient (* (order-amount order) (- 100 (customer-discount customer))) 100)))))

(define totals (map (lambda (country) (cons country 0)) (vector->list countries)))
(for-each (lambda (sale)
            (let ((total (assq (car sale) totals)))
              (set-cdr! total (+ (cdr total) (cdr sale)))))
          sales)

(report (length customers) (length orders) (length sales)
        (fold-left add-to-checksum 0 (map cdr totals)))
