;;; An evaluator that first turns a Lisp program into a tree of closures, with variables resolved
;;; to places in vector frames, and then runs it.
(import (scheme base) (scheme cxr) (scheme write))

;;; A scope is a list of lists of names. A frame holds its parent in slot 0, and then the values.

(define globals '())

(define (global-cell name)
  (or (assq name globals)
      (let ((cell (cons name 'undefined)))
        (set! globals (cons cell globals))
        cell)))

(define (locate name scope if-local if-global)
  (let outer ((scope scope) (depth 0))
    (if (null? scope)
        (if-global (global-cell name))
        (let inner ((names (car scope)) (index 1))
          (cond ((null? names) (outer (cdr scope) (+ depth 1)))
                ((eq? (car names) name) (if-local depth index))
                (else (inner (cdr names) (+ index 1))))))))

(define (ancestor frame depth)
  (if (= depth 0) frame (ancestor (vector-ref frame 0) (- depth 1))))

(define (compile-reference name scope)
  (locate name scope
          (lambda (depth index)
            (case depth
              ((0) (lambda (frame) (vector-ref frame index)))
              ((1) (lambda (frame) (vector-ref (vector-ref frame 0) index)))
              (else (lambda (frame) (vector-ref (ancestor frame depth) index)))))
          (lambda (cell) (lambda (frame) (cdr cell)))))

(define (compile-assignment name value scope)
  (locate name scope
          (lambda (depth index)
            (lambda (frame) (vector-set! (ancestor frame depth) index (value frame))))
          (lambda (cell) (lambda (frame) (set-cdr! cell (value frame))))))

(define (compile-sequence forms scope)
  (let ((first (compile-form (car forms) scope)))
    (if (null? (cdr forms))
        first
        (let ((rest (compile-sequence (cdr forms) scope)))
          (lambda (frame) (first frame) (rest frame))))))

(define (compile-lambda names forms scope)
  (let ((body (compile-sequence forms (cons (if (symbol? names) (list names) names) scope))))
    (case (if (symbol? names) 'any (length names))
      ((any) (lambda (frame) (lambda arguments (body (vector frame arguments)))))
      ((0) (lambda (frame) (lambda () (body (vector frame)))))
      ((1) (lambda (frame) (lambda (a) (body (vector frame a)))))
      ((2) (lambda (frame) (lambda (a b) (body (vector frame a b)))))
      ((3) (lambda (frame) (lambda (a b c) (body (vector frame a b c)))))
      (else (lambda (frame) (lambda arguments (body (apply vector frame arguments))))))))

(define (compile-call callee operands)
  (case (length operands)
    ((0) (lambda (frame) ((callee frame))))
    ((1) (let ((a (car operands)))
           (lambda (frame) ((callee frame) (a frame)))))
    ((2) (let ((a (car operands)) (b (cadr operands)))
           (lambda (frame) ((callee frame) (a frame) (b frame)))))
    ((3) (let ((a (car operands)) (b (cadr operands)) (c (caddr operands)))
           (lambda (frame) ((callee frame) (a frame) (b frame) (c frame)))))
    (else (lambda (frame)
            (apply (callee frame) (map (lambda (operand) (operand frame)) operands))))))

;; The commonest primitives are reserved words, and are called directly.
(define (compile-primitive name operands)
  (let ((a (and (pair? operands) (car operands)))
        (b (and (= (length operands) 2) (cadr operands))))
    (case name
      ((car) (lambda (frame) (car (a frame))))
      ((cdr) (lambda (frame) (cdr (a frame))))
      ((null?) (lambda (frame) (null? (a frame))))
      ((cons) (lambda (frame) (cons (a frame) (b frame))))
      ((+) (lambda (frame) (+ (a frame) (b frame))))
      ((-) (lambda (frame) (- (a frame) (b frame))))
      ((=) (lambda (frame) (= (a frame) (b frame))))
      ((<) (lambda (frame) (< (a frame) (b frame))))
      (else #f))))

(define macros
  (list (cons 'let
              (lambda (first . rest)
                (if (symbol? first)
                    `((lambda (,first)
                        (set! ,first (lambda ,(map car (car rest)) ,@(cdr rest)))
                        (,first ,@(map cadr (car rest))))
                      #f)
                    `((lambda ,(map car first) ,@rest) ,@(map cadr first)))))
        (cons 'cond
              (lambda (clause . rest)
                (if (eq? (car clause) 'else)
                    `(begin ,@(cdr clause))
                    `(if ,(car clause) (begin ,@(cdr clause)) (cond ,@rest)))))
        (cons 'define
              (lambda (head . body) `(set! ,(car head) (lambda ,(cdr head) ,@body))))))

(define (compile-form form scope)
  (define (compile-all forms) (map (lambda (part) (compile-form part scope)) forms))
  (cond ((symbol? form) (compile-reference form scope))
        ((not (pair? form)) (lambda (frame) form))
        ((assq (car form) macros)
         => (lambda (macro) (compile-form (apply (cdr macro) (cdr form)) scope)))
        (else
         (case (car form)
           ((quote) (let ((value (cadr form))) (lambda (frame) value)))
           ((if) (apply (lambda (test yes no)
                          (lambda (frame) (if (test frame) (yes frame) (no frame))))
                        (compile-all (cdr form))))
           ((set!) (compile-assignment (cadr form) (compile-form (caddr form) scope) scope))
           ((begin) (compile-sequence (cdr form) scope))
           ((lambda) (compile-lambda (cadr form) (cddr form) scope))
           (else
            (let ((operands (compile-all (cdr form))))
              (or (compile-primitive (car form) operands)
                  (compile-call (compile-form (car form) scope) operands))))))))

(define (evaluate form) ((compile-form form '()) #f))

(for-each (lambda (name value) (set-cdr! (global-cell name) value))
          '(* quotient even? eq? length append apply max)
          (list * quotient even? eq? length append apply max))

(for-each
 evaluate
 '((define (map f items)
     (if (null? items) '() (cons (f (car items)) (map f (cdr items)))))
   (define (interval from to)
     (if (< to from) '() (cons from (interval (+ from 1) to))))
   (define (ways amount coins)
     (cond ((= amount 0) 1)
           ((< amount 0) 0)
           ((null? coins) 0)
           (else (+ (ways amount (cdr coins)) (ways (- amount (car coins)) coins)))))
   (define (hailstones start)
     (let loop ((n start) (steps 0))
       (cond ((= n 1) steps)
             ((even? n) (loop (quotient n 2) (+ steps 1)))
             (else (loop (+ (* 3 n) 1) (+ steps 1))))))
   (define (subsets items)
     (if (null? items)
         '(())
         (let ((others (subsets (cdr items))))
           (append others (map (lambda (set) (cons (car items) set)) others)))))
   (define (make-tally count)
     (lambda message
       (cond ((eq? (car message) 'add) (set! count (+ count (car (cdr message)))))
             (else count))))
   (define (hanoi discs from to spare tally)
     (if (= discs 0)
         tally
         (begin (hanoi (- discs 1) from spare to tally)
                (tally 'add discs)
                (hanoi (- discs 1) spare to from tally))))
   (define (church n)
     (if (= n 0)
         (lambda (f) (lambda (x) x))
         (let ((less (church (- n 1))))
           (lambda (f) (lambda (x) (f ((less f) x)))))))))

(define (main size)
  (for-each (lambda (form) (write (evaluate form)) (newline))
            `((ways ,(* size 12) '(50 20 10 5 2))
              (apply max (map hailstones (interval 1 ,(* size 120))))
              (length (subsets (interval 1 ,size)))
              ((hanoi ,size 'left 'right 'middle (make-tally 0)) 'total)
              ((((church 4) (church ,size)) (lambda (n) (+ n 1))) 0))))

(main (string->number "16"))

;; Output:
;; 1344
;; 181
;; 65536
;; 131054
;; 65536
