;;; A logic language evaluated bottom-up: rules with negation and tests, semi-naive iteration,
;;; bindings in association lists, and facts in discrimination trees. It studies a family tree.
(import (scheme base) (scheme cxr) (scheme write))

(define seed (string->number "1977"))

(define (random-below limit)
  (set! seed (modulo (* seed 16807) 2147483647))
  (modulo seed limit))

(define (fold f result items)
  (if (null? items) result (fold f (f (car items) result) (cdr items))))

;;; A tree is (key subtree ...), and each path from its root is a fact: (relation value ...).

(define (make-tree) (list 'root))

;; Returns whether the fact is new.
(define (insert! tree fact)
  (and (pair? fact)
       (let ((child (assv (car fact) (cdr tree))))
         (if child
             (insert! child (cdr fact))
             (let ((child (list (car fact))))
               (set-cdr! tree (cons child (cdr tree)))
               (insert! child (cdr fact))
               #t)))))

(define-record-type variable
  (make-variable name)
  variable?
  (name variable-name))

;; Calls found with each extension of the bindings under which the pattern is in the tree.
(define (retrieve tree pattern bindings found)
  (define (descend key)
    (let ((child (assv key (cdr tree))))
      (when child (retrieve child (cdr pattern) bindings found))))
  (cond ((null? pattern) (found bindings))
        ((not (variable? (car pattern))) (descend (car pattern)))
        ((assq (car pattern) bindings) => (lambda (binding) (descend (cdr binding))))
        (else (for-each (lambda (child)
                          (retrieve child
                                    (cdr pattern)
                                    (cons (cons (car pattern) (car child)) bindings)
                                    found))
                        (cdr tree)))))

(define (holds? tree pattern bindings)
  (call-with-current-continuation
   (lambda (return)
     (retrieve tree pattern bindings (lambda (bindings) (return #t)))
     #f)))

;;; A rule is (head goal ...). In its written form, the symbols of one letter are variables.

(define variables (map (lambda (name) (cons name (make-variable name))) '(a b c x y z)))

(define (read-rule form)
  (cond ((pair? form) (map read-rule form))
        ((assq form variables) => cdr)
        (else form)))

(define (instantiate pattern bindings)
  (map (lambda (item)
         (if (variable? item)
             (cdr (or (assq item bindings) (error "Unbound variable" (variable-name item))))
             item))
       pattern))

(define tests
  (list (cons 'differ (lambda (a b) (not (eqv? a b)))) (cons 'less <)))

(define (solve facts goals bindings found)
  (define (continue bindings) (solve facts (cdr goals) bindings found))
  (cond ((null? goals) (found bindings))
        ((eq? (caar goals) 'not) (unless (holds? facts (cadar goals) bindings) (continue bindings)))
        ((assq (caar goals) tests)
         => (lambda (test)
              (when (apply (cdr test) (instantiate (cdar goals) bindings)) (continue bindings))))
        (else (retrieve facts (car goals) bindings continue))))

;; Groups the rules so that a relation is complete before any rule denies it.
(define (stratify rules)
  (let ((levels (map (lambda (rule) (cons (caar rule) 0)) rules)))
    (define (level-of atom) (cond ((assq (car atom) levels) => cdr) (else 0)))
    (define (needed goal) (if (eq? (car goal) 'not) (+ (level-of (cadr goal)) 1) (level-of goal)))
    (define (raise-level! rule changed?)
      (let ((least (apply max (map needed (cdr rule)))))
        (cond ((> least (level-of (car rule))) (set-cdr! (assq (caar rule) levels) least) #t)
              (else changed?))))
    (do () ((not (fold raise-level! #f rules))))
    (do ((level (apply max (map cdr levels)) (- level 1))
         (strata '() (cons (fold (lambda (rule group)
                                   (if (= (level-of (car rule)) level) (cons rule group) group))
                                 '()
                                 rules)
                           strata)))
        ((< level 0) strata))))

(define derivations 0)

;; After the first pass, a rule fires only if one of its goals matches a fact from the pass before.
(define (saturate! facts rules)
  (let pass ((recent #f))
    (let ((fresh (make-tree)))
      (define (fire rule)
        (define (conclude bindings)
          (let ((fact (instantiate (car rule) bindings)))
            (set! derivations (+ derivations 1))
            (when (insert! facts fact) (insert! fresh fact))))
        (if recent
            (let each ((before '()) (after (cdr rule)))
              (when (pair? after)
                (let ((others (append (reverse before) (cdr after))))
                  (retrieve recent (car after) '()
                            (lambda (bindings) (solve facts others bindings conclude))))
                (each (cons (car after) before) (cdr after))))
            (solve facts (cdr rule) '() conclude)))
      (for-each fire rules)
      (when (pair? (cdr fresh)) (pass fresh)))))

(define (count-answers facts . goals)
  (let ((count 0))
    (solve facts (map read-rule goals) '() (lambda (bindings) (set! count (+ count 1))))
    count))

;;; The family

(define rules
  (map read-rule
       '(((child y x) (parent x y))
         ((ancestor x y) (parent x y))
         ((ancestor x z) (parent x y) (ancestor y z))
         ((sibling x y) (parent a x) (parent a y) (differ x y))
         ((peer x y) (sibling x y))
         ((peer x y) (child x a) (peer a b) (parent b y))
         ((cousin x y) (child x a) (sibling a b) (parent b y) (differ x y) (not (sibling x y)))
         ((aunt x y) (sex x female) (sibling x a) (parent a y))
         ((founder x) (sex x a) (not (child x b)))
         ((younger x) (sibling x y) (less y x))
         ((heir x y) (parent x y) (not (younger y)))
         ((heir x z) (heir x y) (heir y z))
         ((forgotten x) (sex x a) (not (heir x y)) (not (founder x))))))

;; People are numbers. Each generation has the same size, and its parents are in the one before.
(define (make-family generations width)
  (let ((facts (make-tree)))
    (do ((person 0 (+ person 1))) ((= person (* generations width)) facts)
      (insert! facts `(sex ,person ,(if (even? person) 'female 'male)))
      (when (>= person width)
        (let* ((elders (* width (- (quotient person width) 1)))
               (mother (+ elders (* 2 (random-below (quotient width 2)))))
               (father (if (= (random-below 5) 0)
                           (+ elders 1 (* 2 (random-below (quotient width 2))))
                           (+ mother 1))))
          (insert! facts `(parent ,mother ,person))
          (insert! facts `(parent ,father ,person)))))))

(define (show . results)
  (write results)
  (newline))

(define (main width)
  (let ((facts (make-family 7 width)))
    (for-each (lambda (stratum) (saturate! facts stratum)) (stratify rules))
    (apply show (map (lambda (goal) (count-answers facts goal))
                     '((ancestor x y) (peer x y) (cousin x y) (aunt x y) (heir x y) (forgotten x))))
    (show (count-answers facts '(cousin x y) '(parent x z) '(parent y z) '(less x y))
          (count-answers facts '(founder x) '(ancestor x y) '(not (heir x y)))
          derivations)))

(main (string->number "40"))

;; Output:
;; (6248 6693 1580 502 402 94)
;; (23 2475 33903)
