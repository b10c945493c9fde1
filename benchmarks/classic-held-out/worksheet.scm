;;; A spreadsheet that recalculates on demand: a parameter tracks who is reading, dynamic-wind marks
;;; the cells in progress and restores trial values, exceptions carry faults, and functions take any
;;; number of arguments.
(import (scheme base) (scheme cxr) (scheme write))

(define seed (string->number "1979"))

(define (random-below limit)
  (set! seed (modulo (* seed 16807) 2147483647))
  (modulo seed limit))

(define (fold f result items)
  (if (null? items) result (fold f (f (car items) result) (cdr items))))

(define (append-map f items)
  (if (null? items) '() (append (f (car items)) (append-map f (cdr items)))))

;; The state is stale, busy or fresh. The readers are the cells whose values came from this one's.
(define-record-type cell
  (make-cell formula value state readers)
  cell?
  (formula cell-formula set-cell-formula!)
  (value cell-value set-cell-value!)
  (state cell-state set-cell-state!)
  (readers cell-readers set-cell-readers!))

(define-record-type fault
  (make-fault kind)
  fault?
  (kind fault-kind))

(define columns '(units price cost tax running share trend grade))
(define row-count 60)

(define sheet
  (map (lambda (name)
         (cons name (vector-map (lambda (formula) (make-cell formula #f 'stale '()))
                                (make-vector row-count 0))))
       columns))

(define (cell-at column row)
  (unless (< -1 row row-count) (raise (make-fault 'reference)))
  (vector-ref (cdr (assq column sheet)) row))

;;; Recalculation

(define reader (make-parameter #f))
(define current-row (make-parameter 0))
(define recalculations 0)

(define (recalculate! this row)
  (set! recalculations (+ recalculations 1))
  (dynamic-wind
   (lambda () (set-cell-state! this 'busy))
   (lambda ()
     (set-cell-value! this (guard (problem ((fault? problem) problem))
                             (parameterize ((reader this) (current-row row))
                               (evaluate (cell-formula this))))))
   (lambda () (set-cell-state! this 'fresh))))

(define (value-at column row)
  (let ((this (cell-at column row)) (asker (reader)))
    (when (and asker (not (memq asker (cell-readers this))))
      (set-cell-readers! this (cons asker (cell-readers this))))
    (case (cell-state this)
      ((busy) (raise (make-fault 'cycle)))
      ((stale) (recalculate! this row)))
    (if (fault? (cell-value this)) (raise (cell-value this)) (cell-value this))))

(define (enter! column row formula)
  (set-cell-formula! (cell-at column row) formula)
  (let spoil! ((this (cell-at column row)))
    (let ((readers (cell-readers this)))
      (set-cell-state! this 'stale)
      (set-cell-readers! this '())
      (for-each spoil! readers))))

(define (supposing column row formula body)
  (let ((old (cell-formula (cell-at column row))))
    (dynamic-wind (lambda () (enter! column row formula))
                  body
                  (lambda () (enter! column row old)))))

;;; Formulas. A column's name means its cell in the same row, and other rows are given by offsets.

(define (divide a b)
  (when (= b 0) (raise (make-fault 'division)))
  (let-values (((whole left) (floor/ a b)))
    (if (>= (* 2 left) b) (+ whole 1) whole)))

(define (median . numbers)
  (define (insert n sorted)
    (if (or (null? sorted) (<= n (car sorted)))
        (cons n sorted)
        (cons (car sorted) (insert n (cdr sorted)))))
  (list-ref (fold insert '() numbers) (quotient (length numbers) 2)))

(define functions
  `((+ . ,+) (- . ,-) (* . ,*) (/ . ,divide) (< . ,<) (most . ,max) (least . ,min)
    (median . ,median)
    (mean . ,(lambda numbers (divide (apply + numbers) (length numbers))))))

(define (evaluate-operand formula)
  (if (and (pair? formula) (eq? (car formula) 'span))
      (let ((row (current-row)))
        (do ((offset (cadddr formula) (- offset 1))
             (found '() (cons (value-at (cadr formula) (+ row offset)) found)))
            ((< offset (caddr formula)) found)))
      (list (evaluate formula))))

(define (evaluate formula)
  (cond ((number? formula) formula)
        ((symbol? formula) (value-at formula (current-row)))
        (else
         (case (car formula)
           ((offset) (value-at (cadr formula) (+ (current-row) (caddr formula))))
           ((if) (evaluate (if (evaluate (cadr formula)) (caddr formula) (cadddr formula))))
           ((otherwise)
            (guard (problem ((and (fault? problem) (eq? (fault-kind problem) (cadr formula)))
                             (evaluate (cadddr formula))))
              (evaluate (caddr formula))))
           (else
            (apply (cdr (assq (car formula) functions))
                   (fold (lambda (operand found) (append found (evaluate-operand operand)))
                         '()
                         (cdr formula))))))))

;;; Use

(define rows
  (do ((row (- row-count 1) (- row 1))
       (all '() (cons row all)))
      ((< row 0) all)))

(define (fill-sheet!)
  (for-each (lambda (row)
              (enter! 'units row (random-below 12))
              (enter! 'price row (+ 50 (random-below 400)))
              (for-each (lambda (entry) (enter! (car entry) row (cadr entry)))
                        '((cost (* units price))
                          (tax (if (< cost 1000) 0 (/ (* (- cost 1000) 17) 100)))
                          (running (+ cost tax (otherwise reference (offset running -1) 0)))
                          (share (/ (* 100 tax) cost))
                          (trend (- (mean (span cost -4 0)) (median (span price -2 2))))
                          (grade (least 9 (most 0 (/ trend 300) (otherwise division share 1)))))))
            rows))

;; The total of a column's sound values, and a list of the kinds of its faults.
(define (summarize column)
  (let loop ((rest rows) (total 0) (faults '()))
    (if (null? rest)
        (values total faults)
        (let ((value (guard (problem ((fault? problem) (fault-kind problem)))
                       (value-at column (car rest)))))
          (if (number? value)
              (loop (cdr rest) (+ total value) faults)
              (loop (cdr rest) total (cons value faults)))))))

(define (grand-total) (value-at 'running (- row-count 1)))

;; The lowest price in this row that brings the grand total to the target, by bisection.
(define (seek-price row target)
  (let narrow ((low 0) (high 4096))
    (let ((middle (quotient (+ low high) 2)))
      (cond ((= low high) low)
            ((< (supposing 'price row middle grand-total) target) (narrow (+ middle 1) high))
            (else (narrow low middle))))))

(define (show . results)
  (write results)
  (newline))

(define (main edits)
  (fill-sheet!)
  (let loop ((left edits) (grades 0) (prices 0))
    (if (= left 0)
        (show grades prices)
        (let ((row (random-below row-count)))
          (enter! 'units row (random-below 12))
          (let-values (((total faults) (summarize 'grade)))
            (loop (- left 1)
                  (+ grades total)
                  (if (= (remainder left 8) 0)
                      (+ prices (seek-price row (+ (grand-total) 2000)))
                      prices))))))
  (supposing 'units 50 '(offset running 3)
             (lambda ()
               (apply show (append-map (lambda (column)
                                         (let-values (((total faults) (summarize column)))
                                           (list total (length faults))))
                                       '(running share grade)))))
  (show recalculations))

(main (string->number "1000"))

;; Output:
;; (293216 144414)
;; (1967678 10 244 9 265 11)
;; (73227)
