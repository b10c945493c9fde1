;;; Destructive list work and deep recursion: compiles a lazy language to combinators, and reduces
;;; the resulting graph of pairs in place.
(import (scheme base) (scheme cxr) (scheme write))

;;; Compiling. An application is a pair of a function and an argument.

(define (call function . arguments)
  (if (null? arguments) function (apply call (cons function (car arguments)) (cdr arguments))))

(define (applies? combinator term)
  (and (pair? term) (eq? (car term) combinator)))

(define (applies-twice? combinator term)
  (and (pair? term) (applies? combinator (car term))))

;; A term without the variable that, when applied to the variable, is the same as this term.
(define (abstract variable term)
  (cond ((eq? term variable) 'identity)
        ((not (pair? term)) (call 'constant term))
        (else
         (let ((f (abstract variable (car term))) (g (abstract variable (cdr term))))
           (cond ((applies? 'constant f)
                  (cond ((applies? 'constant g) (call 'constant (call (cdr f) (cdr g))))
                        ((eq? g 'identity) (cdr f))
                        (else (call 'compose (cdr f) g))))
                 ((applies? 'constant g)
                  (if (applies-twice? 'compose f)
                      (call 'swap-under (cdar f) (cdr f) (cdr g))
                      (call 'swap f (cdr g))))
                 ((applies-twice? 'compose f) (call 'share-under (cdar f) (cdr f) g))
                 (else (call 'share f g)))))))

(define (translate form)
  (cond ((not (pair? form)) form)
        ((not (eq? (car form) 'lambda)) (apply call (map translate form)))
        ((null? (cadr form)) (translate (caddr form)))
        (else (abstract (caadr form) (translate `(lambda ,(cdadr form) ,(caddr form)))))))

;; Returns an association list of graphs, in which the defined names have become cycles.
(define (link definitions)
  (let ((graphs (map (lambda (definition)
                       (cons (caar definition)
                             (call 'identity (translate `(lambda ,(cdar definition)
                                                           ,(cadr definition))))))
                     definitions)))
    (define (patch! term)
      (cond ((pair? term)
             (set-car! term (patch! (car term)))
             (set-cdr! term (patch! (cdr term)))
             term)
            ((assq term graphs) => cdr)
            (else term)))
    (for-each (lambda (entry) (patch! (cdr entry))) graphs)
    graphs))

;;; Reducing. The spine lists the applications above the head, the innermost first.

(define reductions 0)

(define (overwrite! node function argument)
  (set-car! node function)
  (set-cdr! node argument)
  (set! reductions (+ reductions 1)))

;; Reduces a graph to a number, a boolean, nil or an application of pair to two arguments.
(define (reduce graph)
  (let unwind ((head graph) (spine '()))
    (define (first) (cdar spine))
    (define (second) (cdadr spine))
    (define (third) (cdaddr spine))
    (define (fourth) (cdr (cadddr spine)))
    ;; Rest is the part of the spine that begins with the application to be replaced.
    (define (rewrite rest function argument)
      (overwrite! (car rest) function argument)
      (unwind function rest))
    (define (become rest value)
      (overwrite! (car rest) 'identity value)
      (unwind value (cdr rest)))
    (define (strict operate)
      (let* ((a (reduce (first))) (b (reduce (second))))
        (become (cdr spine) (operate a b))))
    (cond ((pair? head) (unwind (car head) (cons head spine)))
          ((null? spine) head)
          (else
           (case head
             ((identity) (unwind (first) (cdr spine)))
             ((compose) (rewrite (cddr spine) (first) (cons (second) (third))))
             ((swap) (rewrite (cddr spine) (cons (first) (third)) (second)))
             ((share) (rewrite (cddr spine) (cons (first) (third)) (cons (second) (third))))
             ((swap-under) (rewrite (cdddr spine) (cons (first) (cons (second) (fourth))) (third)))
             ((share-under)
              (rewrite (cdddr spine)
                       (cons (first) (cons (second) (fourth)))
                       (cons (third) (fourth))))
             ((constant) (become (cdr spine) (first)))
             ((if) (become (cddr spine) (if (reduce (first)) (second) (third))))
             ((pair) (cons (cons 'pair (first)) (second)))
             ((head) (become spine (cdar (reduce (first)))))
             ((tail) (become spine (cdr (reduce (first)))))
             ((empty?) (become spine (eq? (reduce (first)) 'nil)))
             ((+) (strict +))
             ((-) (strict -))
             ((*) (strict *))
             ((modulo) (strict modulo))
             ((=) (strict =))
             ((<) (strict <))
             (else (error "Not a function" head)))))))

(define (graph->value graph)
  (let ((value (reduce graph)))
    (cond ((eq? value 'nil) '())
          ((pair? value)
           (let ((first (graph->value (cdar value))))
             (cons first (graph->value (cdr value)))))
          (else value))))

(define prelude
  '(((from n) (pair n (from (+ n 1))))
    ((take n xs) (if (= n 0) nil (pair (head xs) (take (- n 1) (tail xs)))))
    ((item n xs) (if (= n 0) (head xs) (item (- n 1) (tail xs))))
    ((fold f z xs) (if (empty? xs) z (f (head xs) (fold f z (tail xs)))))
    ((each f) (fold (lambda (x) (pair (f x))) nil))
    ((keep p) (fold (lambda (x rest) (if (p x) (pair x rest) rest)) nil))
    ((zip f xs ys) (pair (f (head xs) (head ys)) (zip f (tail xs) (tail ys))))
    ((sift xs) (pair (head xs) (sift (keep (lambda (n) (< 0 (modulo n (head xs)))) (tail xs)))))
    ((merge xs ys)
     (if (< (head xs) (head ys))
         (pair (head xs) (merge (tail xs) ys))
         (pair (head ys) (merge (if (= (head xs) (head ys)) (tail xs) xs) (tail ys)))))
    ((smooth) (pair 1 (merge (each (* 2) smooth) (merge (each (* 3) smooth) (each (* 5) smooth)))))
    ((add a b) (modulo (+ a b) 1000003))
    ((rabbits) (pair 0 (pair 1 (zip add rabbits (tail rabbits)))))
    ((insert x xs)
     (if (empty? xs)
         (pair x nil)
         (if (< x (head xs)) (pair x xs) (pair (head xs) (insert x (tail xs))))))))

(define (run form)
  (graph->value (cdar (link (cons (list '(answer) form) prelude)))))

(define (main size)
  (for-each (lambda (form) (write (run form)) (newline))
            `((item ,size (sift (from 2)))
              (item ,(* size 10) smooth)
              (fold add 0 (take ,(* size 100) rabbits))
              (take 5 (keep (< 500000) (fold insert nil (take ,size rabbits))))))
  (write reductions)
  (newline))

(main (string->number "150"))

;; Output:
;; 877
;; 860934420
;; 925712
;; (510054 512555 514229 521716 524569)
;; 1369363
