;;; R7RS 6.10, control features.
(include "support/check.scm")

;; The events that `body` notes, in order.
(define (trail body)
  (let ((events '()))
    (body (lambda (event) (set! events (cons event events))))
    (reverse events)))
(define (bracket note name thunk)
  (dynamic-wind (lambda () (note (list 'in name))) thunk (lambda () (note (list 'out name)))))
(define-syntax results
  (syntax-rules () ((_ expression) (call-with-values (lambda () expression) list))))

(check '(#t #t #t #t #f #f)
       (map procedure? (list car map (call/cc values) (make-parameter 1) 'car '(lambda () 1))))

(check '(0 7 10) (list (apply + '()) (apply + 3 '(4)) (apply apply + 1 '(2 (3 4)))))
(check (iota 40) (apply list 0 1 (iota 38 2)))
(check #f (let ((items (list 1 2))) (eq? items (apply (lambda rest rest) items))))
(check-error (apply + 1))
(check-error (apply + '(1 . 2)))
(check-error (apply + (circular-list 1)))
(check-error (apply 1 '()))

(check '(() (1 4) (11 22) (111 222))
       (list (map - '()) (map square '(1 2)) (map + '(1 2 3) '(10 20)) (map + '(1 2) '(10 20) '(100 200 300))))
(check '((11 12) (12 13)) (list (map + (circular-list 10) '(1 2)) (map + '(1 2) (circular-list 10) (circular-list 1))))
(check '(a b (1 x) (1 x p))
       (trail (lambda (note)
                (for-each note '(a b))
                (for-each (lambda row (note row)) '(1 2) '(x))
                (for-each (lambda row (note row)) '(1) '(x y) '(p q)))))
(check-error (map - '(1 . 2)))
(check-error (map + '(1 2) 5))
(check-error (map + '(1) '(1) 5))
(check-error (for-each - 5))

;; Returning again through map must not change the list that it returned before.
(define (map-twice mapper)
  (let ((again #f) (returned '()))
    (let ((result (mapper (lambda (item . others) (call/cc (lambda (k) (when (= item 2) (set! again k)) item))))))
      (set! returned (cons result returned))
      (if (null? (cdr returned)) (again 20) returned))))
(check '((1 20 3) (1 2 3)) (map-twice (lambda (f) (map f '(1 2 3)))))
(check '((1 20 3) (1 2 3)) (map-twice (lambda (f) (map f '(1 2 3) '(a b c)))))
(check '((1 20 3) (1 2 3)) (map-twice (lambda (f) (map f '(1 2 3) '(a b c) '(d e f)))))

(check 5 (+ 1 (call-with-current-continuation (lambda (k) (* 100 (k 4))))))
(check '(() (1) (1 2)) (list (results (call/cc (lambda (k) (k))))
                             (results (call/cc (lambda (k) (k 1))))
                             (results (call/cc (lambda (k) (k 1 2))))))
(check 'x (((call/cc call/cc) (lambda (same) same)) 'x))
(check '(0 1 2) (trail (lambda (note)
                         (let* ((again #f) (count (call/cc (lambda (k) (set! again k) 0))))
                           (note count)
                           (when (< count 2) (again (+ count 1)))))))

(check '(() (1 2 3)) (list (results (values)) (results (values 1 2 3))))
(check -1 (call-with-values * -))
(check (iota 25) (results (apply values (iota 25))))
(check-error (call-with-values (lambda () (values 1 2)) (lambda (only) only)))

(check '(1 2) (results (dynamic-wind list (lambda () (values 1 2)) list)))
(check '((in a) (in b) (out b) (out a))
       (trail (lambda (note)
                (call/cc (lambda (k) (bracket note 'a (lambda () (bracket note 'b (lambda () (k 0) (note 'never))))))))))

;; A jump between cousins leaves and enters only what they do not share.
(check '((in a) (in b) (in c) (out c) (out b) (in d) (out d) (in b) (in c) (out c) (out b) (out a))
       (trail (lambda (note)
                (bracket note 'a
                         (lambda ()
                           (let ((inner (bracket note 'b (lambda () (bracket note 'c (lambda () (call/cc values)))))))
                             (when inner (bracket note 'd (lambda () (inner #f))))))))))

;; A wind thunk that escapes is not run a second time.
(check '(after) (trail (lambda (note)
                         (call/cc (lambda (outer)
                                    (call/cc (lambda (inner)
                                               (dynamic-wind list
                                                             (lambda () (inner 0))
                                                             (lambda () (note 'after) (outer 0)))))
                                    (note 'never))))))

(check '(again 2 2)
       (let ((k #f) (in 0) (out 0))
         (let ((v (dynamic-wind (lambda () (set! in (+ in 1)))
                                (lambda () (call/cc (lambda (c) (set! k c) 'first)))
                                (lambda () (set! out (+ out 1))))))
           (if (eq? v 'first) (k 'again) (list v in out)))))

(check-report)
