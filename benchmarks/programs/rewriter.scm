;;; Term rewriting: Knuth-Bendix completion of the group axioms, arithmetic on binary numerals by
;;; rules, and a tautology checker that rewrites formulas into decision trees.
(import (scheme base) (scheme cxr) (scheme write))

;;; Terms. A variable is an integer, and any other term is (operator argument ...).

(define (variable? term) (not (pair? term)))
(define (operator term) (car term))
(define (arguments term) (cdr term))

(define (any? wanted? items)
  (and (pair? items) (or (wanted? (car items)) (any? wanted? (cdr items)))))

(define (all? wanted? items)
  (or (null? items) (and (wanted? (car items)) (all? wanted? (cdr items)))))

(define (append-map f items)
  (if (null? items) '() (append (f (car items)) (append-map f (cdr items)))))

;; In written terms, u to z are variables and other atoms are constants.
(define (read-term form)
  (cond ((pair? form) (cons (car form) (map read-term (cdr form))))
        ((memq form '(u v w x y z)) => length)
        (else (list form))))

(define (read-equations forms)
  (map (lambda (form) (cons (read-term (car form)) (read-term (caddr form)))) forms))

(define (term-size term)
  (if (variable? term)
      1
      (let loop ((rest (arguments term)) (size 1))
        (if (null? rest) size (loop (cdr rest) (+ size (term-size (car rest))))))))

(define (occurs? variable term)
  (if (variable? term)
      (eqv? variable term)
      (any? (lambda (part) (occurs? variable part)) (arguments term))))

(define (map-variables f term)
  (if (variable? term)
      (f term)
      (cons (operator term) (map (lambda (part) (map-variables f part)) (arguments term)))))

;;; Matching and unification

(define (match pattern term bindings)
  (cond ((variable? pattern)
         (let ((bound (assv pattern bindings)))
           (cond ((not bound) (cons (cons pattern term) bindings))
                 ((equal? (cdr bound) term) bindings)
                 (else #f))))
        ((variable? term) #f)
        ((eq? (operator pattern) (operator term))
         (match-all (arguments pattern) (arguments term) bindings))
        (else #f)))

(define (match-all patterns terms bindings)
  (if (or (not bindings) (null? patterns))
      bindings
      (match-all (cdr patterns) (cdr terms) (match (car patterns) (car terms) bindings))))

(define (resolve term bindings)
  (map-variables (lambda (variable)
                   (let ((bound (assv variable bindings)))
                     (if bound (resolve (cdr bound) bindings) variable)))
                 term))

(define (unify left right)
  (call-with-current-continuation
   (lambda (give-up)
     (let ((bindings '()))
       (define (bind! variable term)
         (cond ((eqv? variable term))
               ((occurs? variable term) (give-up #f))
               (else (set! bindings (cons (cons variable term) bindings)))))
       (let walk ((a left) (b right))
         (let ((a (resolve a bindings)) (b (resolve b bindings)))
           (cond ((variable? a) (bind! a b))
                 ((variable? b) (bind! b a))
                 ((eq? (operator a) (operator b)) (for-each walk (arguments a) (arguments b)))
                 (else (give-up #f)))))
       bindings))))

;;; Rewriting. A rule is (left . right), and an index groups rules by their left side's operator.

(define rewrite-count 0)

(define (index-rules rules)
  (let ((index '()))
    (for-each (lambda (rule)
                (let ((group (assq (operator (car rule)) index)))
                  (if group
                      (set-cdr! group (cons rule (cdr group)))
                      (set! index (cons (list (operator (car rule)) rule) index)))))
              (reverse rules))
    index))

(define (normalize term index)
  (if (variable? term)
      term
      (rewrite-root (cons (operator term)
                          (map (lambda (part) (normalize part index)) (arguments term)))
                    index)))

;; The term's arguments are already normal, and so is whatever a variable is bound to.
(define (rewrite-root term index)
  (define (instantiate template bindings)
    (if (variable? template)
        (cdr (assv template bindings))
        (rewrite-root (cons (operator template) (instantiate-all (arguments template) bindings))
                      index)))
  (define (instantiate-all templates bindings)
    (if (null? templates)
        '()
        (cons (instantiate (car templates) bindings) (instantiate-all (cdr templates) bindings))))
  (let try ((rules (cond ((assq (operator term) index) => cdr) (else '()))))
    (cond ((null? rules) term)
          ((match (caar rules) term '())
           => (lambda (bindings)
                (set! rewrite-count (+ rewrite-count 1))
                (instantiate (cdar rules) bindings)))
          (else (try (cdr rules))))))

;;; The lexicographic path order; precedence lists the operators, greatest first

(define (greater? s t precedence)
  (define (dominates-arguments?)
    (all? (lambda (part) (greater? s part precedence)) (arguments t)))
  (cond ((variable? s) #f)
        ((variable? t) (occurs? t s))
        ((any? (lambda (part) (or (equal? part t) (greater? part t precedence))) (arguments s)) #t)
        ((eq? (operator s) (operator t))
         (let compare ((a (arguments s)) (b (arguments t)))
           (cond ((null? a) #f)
                 ((equal? (car a) (car b)) (compare (cdr a) (cdr b)))
                 (else (and (greater? (car a) (car b) precedence) (dominates-arguments?))))))
        (else (and (memq (operator t) (memq (operator s) precedence)) (dominates-arguments?)))))

;;; Completion

(define (renumber equation)
  (let ((seen '()))
    (define (note! term)
      (cond ((pair? term) (for-each note! (arguments term)))
            ((not (assv term seen)) (set! seen (cons (cons term (length seen)) seen)))))
    (define (rename term)
      (map-variables (lambda (variable) (cdr (assv variable seen))) term))
    (note! (car equation))
    (note! (cdr equation))
    (cons (rename (car equation)) (rename (cdr equation)))))

;; Calls visit with each subterm that is no variable, and a procedure that replaces it.
(define (collect-subterms visit term rebuild)
  (if (variable? term)
      '()
      (let loop ((before '()) (after (arguments term)) (found (visit term rebuild)))
        (if (null? after)
            found
            (loop (cons (car after) before)
                  (cdr after)
                  (append found
                          (collect-subterms
                           visit
                           (car after)
                           (lambda (new)
                             (rebuild (cons (operator term)
                                            (append (reverse before) (cons new (cdr after)))))))))))))

(define (critical-pairs outer inner)
  (define (apart term) (map-variables (lambda (variable) (+ variable 100)) term))
  (let ((left (apart (car inner))) (right (apart (cdr inner))))
    (collect-subterms (lambda (subterm replace)
                        (let ((bindings (unify subterm left)))
                          (if bindings
                              (list (cons (resolve (cdr outer) bindings)
                                          (resolve (replace right) bindings)))
                              '())))
                      (car outer)
                      (lambda (term) term))))

(define (reducible? term rule)
  (and (pair? term)
       (or (match (car rule) term '())
           (any? (lambda (part) (reducible? part rule)) (arguments term)))))

;; The queue holds (size . equation), smallest first.
(define (enqueue equations queue)
  (define (insert entry queue)
    (if (or (null? queue) (< (car entry) (caar queue)))
        (cons entry queue)
        (cons (car queue) (insert entry (cdr queue)))))
  (if (null? equations)
      queue
      (let ((this (car equations)))
        (enqueue (cdr equations)
                 (insert (cons (+ (term-size (car this)) (term-size (cdr this))) this) queue)))))

(define (complete axioms precedence)
  (define (add-rule rule rules queue)
    (let sift ((rest rules) (kept (list rule)) (retired '()))
      (cond ((null? rest)
             (let ((overlaps (append-map (lambda (other)
                                           (append (critical-pairs rule other)
                                                   (critical-pairs other rule)))
                                         kept)))
               (process kept (index-rules kept) (enqueue (append retired overlaps) queue))))
            ((reducible? (caar rest) rule) (sift (cdr rest) kept (cons (car rest) retired)))
            (else (sift (cdr rest) (cons (car rest) kept) retired)))))
  (define (process rules index queue)
    (if (null? queue)
        rules
        (let ((s (normalize (cadar queue) index))
              (t (normalize (cddar queue) index)))
          (cond ((equal? s t) (process rules index (cdr queue)))
                ((greater? s t precedence) (add-rule (renumber (cons s t)) rules (cdr queue)))
                ((greater? t s precedence) (add-rule (renumber (cons t s)) rules (cdr queue)))
                (else (error "Cannot orient" s t))))))
  (process '() '() (enqueue axioms '())))

(define group-axioms
  (read-equations '(((* e x) = x)
                    ((* (inverse x) x) = e)
                    ((* (* x y) z) = (* x (* y z)))
                    ((h (* x y)) = (* (h x) (h y))))))

;;; Binary numerals: zero, (even x) for 2x and (odd x) for 2x + 1

(define arithmetic-rules
  (index-rules
   (read-equations '(((even zero) = zero)
                     ((next zero) = (odd zero))
                     ((next (even x)) = (odd x))
                     ((next (odd x)) = (even (next x)))
                     ((previous (odd x)) = (even x))
                     ((previous (even x)) = (odd (previous x)))
                     ((+ zero x) = x)
                     ((+ x zero) = x)
                     ((+ (even x) (even y)) = (even (+ x y)))
                     ((+ (even x) (odd y)) = (odd (+ x y)))
                     ((+ (odd x) (even y)) = (odd (+ x y)))
                     ((+ (odd x) (odd y)) = (even (next (+ x y))))
                     ((* zero x) = zero)
                     ((* (even x) y) = (even (* x y)))
                     ((* (odd x) y) = (+ y (even (* x y))))
                     ((factorial zero) = (odd zero))
                     ((factorial x) = (* x (factorial (previous x))))))))

(define (numeral n)
  (if (= n 0)
      '(zero)
      (list (if (odd? n) 'odd 'even) (numeral (quotient n 2)))))

(define (count-ones term)
  (case (operator term)
    ((zero) 0)
    ((even) (count-ones (cadr term)))
    ((odd) (+ 1 (count-ones (cadr term))))
    (else (error "Not a numeral" term))))

;;; Propositions

(define logic-rules
  (index-rules
   (read-equations '(((not x) = (if x false true))
                     ((and x y) = (if x y false))
                     ((or x y) = (if x true y))
                     ((implies x y) = (if x y true))
                     ((same x y) = (if x y (not y)))
                     ((if true x y) = x)
                     ((if false x y) = y)
                     ((if (if u v w) x y) = (if u (if v x y) (if w x y)))))))

(define (tautology? term true-atoms false-atoms)
  (define (known-true? atom) (or (equal? atom '(true)) (member atom true-atoms)))
  (cond ((not (eq? (operator term) 'if)) (and (known-true? term) #t))
        ((known-true? (cadr term)) (tautology? (caddr term) true-atoms false-atoms))
        ((member (cadr term) false-atoms) (tautology? (cadddr term) true-atoms false-atoms))
        (else (and (tautology? (caddr term) (cons (cadr term) true-atoms) false-atoms)
                   (tautology? (cadddr term) true-atoms (cons (cadr term) false-atoms))))))

(define (atom n) (list 'holds (numeral n)))

;; If each atom implies the next, then the first implies the last, but not the other way round.
(define (chain-formula links from to)
  (let loop ((i 0) (premises '(true)))
    (if (= i links)
        `(implies ,premises (implies ,(atom from) ,(atom to)))
        (loop (+ i 1) `(and ,premises (implies ,(atom i) ,(atom (+ i 1))))))))

(define (provable? formula)
  (tautology? (normalize formula logic-rules) '() '()))

(define (show . results)
  (write results)
  (newline))

(define (main size)
  (do ((left size (- left 1))
       (rules '() (complete group-axioms '(h inverse * e))))
      ((= left 0)
       (show (length rules)
             (normalize (read-term '(* (h (inverse (* a b))) (* (h a) (* (h b) c))))
                        (index-rules rules)))))
  (show (count-ones (normalize `(factorial ,(numeral (* size 6))) arithmetic-rules)))
  (show (provable? (chain-formula 13 0 13)) (provable? (chain-formula 12 12 0)) rewrite-count))

(main (string->number "30"))

;; Output:
;; (13 (c))
;; (445)
;; (#t #f 442009)
