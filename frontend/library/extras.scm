;;; Names beyond R7RS that textbooks and other Schemes have taught people to type.

(export (mt extras) nil true false inc dec add1 sub1
        identity atom? fold-left reduce-left sublist
        except-last-pair real-time)

(define nil '())
(define true #t)
(define false #f)

(define (inc number) (+ number 1))
(define (dec number) (- number 1))
(define add1 inc)
(define sub1 dec)

(define (identity object) object)
(define (atom? object) (not (pair? object)))

(define fold-left
  (case-lambda
    ((combine initial items) (fold (lambda (item result) (combine result item)) initial items))
    ((combine initial items . others)
     (fold (lambda (row result) (apply combine result row)) initial (apply zip items others)))))

(define (reduce-left combine initial items)
  (if (null? items) initial (fold-left combine (car items) (cdr items))))

(define (sublist items start end) (list-tail (list-head items end) start))
(define (except-last-pair items) (drop-right items 1))

;; In milliseconds.
(define (real-time) (/ (current-jiffy) (/ (jiffies-per-second) 1000.0)))
