;;; R7RS 6.8 and 6.9: vectors and bytevectors.
(include "support/check.scm" "support/messages.scm")

(check '(#t #f #f #f) (map vector? '(#(1) #u8(1) "1" (1))))
(check '(#f #t #f #f) (map bytevector? '(#(1) #u8(1) "1" (1))))

;; The same rules hold for both.
(define (check-arrays of make size ref set copy copy! append fill!)
  (define (after change!) (let ((a (of 1 2 3 4 5))) (change! a) a))
  (define a (of 1 2 3 4 5))
  (define numbers (list-tabulate 700 (lambda (i) (modulo (* i 7) 251))))
  (check (list (of) (of 7 7 7) 4) (list (make 0) (make 3 7) (size (make 4))))
  (check '(5 1 5) (list (size a) (ref a 0) (ref a 4)))
  (check (of 1 2 3 4 255) (after (lambda (a) (set a 4 255))))
  (check (list a (of 4 5) (of 2) (of)) (list (copy a) (copy a 3) (copy a 1 2) (copy a 5)))
  (check #f (eq? a (copy a)))
  (check (of 1 8 9 4 5) (after (lambda (a) (copy! a 1 (of 8 9)))))
  (check (of 1 1 2 3 5) (after (lambda (a) (copy! a 1 a 0 3))))
  (check (of 3 4 5 4 5) (after (lambda (a) (copy! a 0 a 2))))
  (check a (after (lambda (a) (copy! a 5 (of)))))
  (check (of 0 0 0 0 0) (after (lambda (a) (fill! a 0))))
  (check (of 1 0 0 4 5) (after (lambda (a) (fill! a 0 1 3))))
  (check (list (of) (of 1 2 3)) (list (append) (append (of 1) (of) (of 2 3))))
  (for-each (lambda (count) (check-error (make count))) (list -3 2. 'two (expt 10 14) (expt 10 30)))
  (for-each (lambda (index) (check-error (ref a index)) (check-error (set a index 0)))
            (list -1 5 1. (expt 2 64) #f))
  (check-error (size "abc"))
  (check-error (copy a 6))
  (check-error (copy a 3 2))
  (check-error (copy! a 4 (of 1 2)))
  (check-error (copy! a -1 (of)))
  (check-error (fill! a 0 0 6))
  (check-error (append a '(1)))
  (check (of 1 2 3 4 5) a)
  ;; Across pages, in both directions.
  (let ((long (apply of numbers)))
    (check numbers (map (lambda (i) (ref long i)) (iota 700)))
    (check long (append (copy long 0 123) (copy long 123)))
    (copy! long 5 long 0 690)
    (check (apply of (take numbers 690)) (copy long 5 695))
    (copy! long 0 long 5 695)
    (check (apply of (take numbers 690)) (copy long 0 690))))

(check-arrays vector make-vector vector-length vector-ref vector-set! vector-copy vector-copy!
              vector-append vector-fill!)
(check-arrays bytevector make-bytevector bytevector-length bytevector-u8-ref bytevector-u8-set!
              bytevector-copy bytevector-copy! bytevector-append bytevector-fill!)

(for-each (lambda (byte)
            (check-error (bytevector byte))
            (check-error (make-bytevector 1 byte))
            (check-error (bytevector-u8-set! (bytevector 0) 0 byte)))
          '(-1 256 1. #\a))

(check '("vector-ref: expected an index below 2, got 2"
         "vector-ref: expected an index from 0 to 1, got -1"
         "vector-ref: expected an exact integer from 0 to 1, got 1.0"
         "vector-ref: it is empty, so it has no element at index 0")
       (map (lambda (v index) (message-of (vector-ref v index))) '(#(a b) #(a b) #(a b) #()) '(2 -1 1. 0)))

(check '((a b c) (b c) (b) ()) (list (vector->list #(a b c)) (vector->list #(a b c) 1)
                                     (vector->list #(a b c) 1 2) (vector->list #())))
(check '(#() #(a (b))) (map list->vector '(() (a (b)))))
(for-each (lambda (count) (check (iota count) (vector->list (list->vector (iota count)))))
          '(255 256 257 600))
(check-error (list->vector '(a . b)))
(check-error (list->vector (circular-list 1 2 3)))

;; Bulk stores into an old vector keep young objects alive.
(let ((old (make-vector 100 #f)))
  (collect-garbage)
  (vector-fill! old (list 'filled) 0 50)
  (vector-copy! old 98 (vector (list 'copied) (string #\s)))
  (collect-garbage)
  (check '((filled) #f (copied) "s") (map (lambda (i) (vector-ref old i)) '(49 50 98 99))))

(check '(#() #(1 4) #(11 22) #((1 2 3)))
       (list (vector-map square #()) (vector-map square #(1 2)) (vector-map + #(1 2 3) #(10 20))
             (vector-map list #(1 1) #(2) #(3 3))))
(check '((1 2 3) (b y) (a x) (2) (1))
       (let* ((seen '()) (note! (lambda items (set! seen (cons items seen)))))
         (vector-for-each note! #(1 2))
         (vector-for-each note! #(a b c) #(x y))
         (vector-for-each note! #(1) #(2) #(3 4))
         seen))
(check-error (vector-map square '(1)))

;; Returning again from vector-map's procedure leaves the earlier results alone.
(check '(#(1 third 3) #(1 second 3) #(1 first 3))
       (let ((results '()) (again #f))
         (let ((result (vector-map (lambda (x) (or x (call/cc (lambda (k) (set! again k) 'first))))
                                   #(1 #f 3))))
           (set! results (cons result results))
           (case (length results)
             ((1) (again 'second))
             ((2) (again 'third))
             (else results)))))

(check '(#(b) 3 b) (let ((grown (vector-grow #(a b) 3)))
                     (list (subvector #(a b c) 1 2) (vector-length grown) (vector-ref grown 1))))

(check-report)
