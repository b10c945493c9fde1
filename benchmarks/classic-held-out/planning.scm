;;; A planner on lists: actions described by property lists, patterns matched into association
;;; lists, states as sets of facts, and best-first search. It stacks blocks and delivers parcels.
(import (scheme base) (scheme cxr) (scheme write))

(define (fold f result items)
  (if (null? items) result (fold f (f (car items) result) (cdr items))))

(define (filter wanted? items)
  (cond ((null? items) '())
        ((wanted? (car items)) (cons (car items) (filter wanted? (cdr items))))
        (else (filter wanted? (cdr items)))))

(define (append-map f items)
  (if (null? items) '() (append (f (car items)) (append-map f (cdr items)))))

(define (every? wanted? items)
  (or (null? items) (and (wanted? (car items)) (every? wanted? (cdr items)))))

;;; An action is (name key value ...). Its variables are those in the property "with".

(define (action name . properties) (cons name properties))

(define (get object key)
  (let search ((rest (cdr object)))
    (cond ((null? rest) '())
          ((eq? (car rest) key) (cadr rest))
          (else (search (cddr rest))))))

(define (substitute bindings pattern)
  (map (lambda (item) (cond ((assq item bindings) => cdr) (else item))) pattern))

(define (match pattern fact variables bindings)
  (define (rest bindings) (match (cdr pattern) (cdr fact) variables bindings))
  (cond ((null? pattern) bindings)
        ((assq (car pattern) bindings)
         => (lambda (binding) (and (eq? (cdr binding) (car fact)) (rest bindings))))
        ((memq (car pattern) variables) (rest (cons (cons (car pattern) (car fact)) bindings)))
        (else (and (eq? (car pattern) (car fact)) (rest bindings)))))

;; All the bindings under which the action can be taken.
(define (instances this facts)
  (define (distinct? bindings)
    (every? (lambda (names) (not (apply eq? (substitute bindings names)))) (get this 'distinct)))
  (let ((variables (get this 'with)))
    (filter distinct?
            (fold (lambda (pattern candidates)
                    (append-map (lambda (bindings)
                                  (fold (lambda (fact found)
                                          (let ((more (match pattern fact variables bindings)))
                                            (if more (cons more found) found)))
                                        '()
                                        facts))
                                candidates))
                  '(())
                  (get this 'needs)))))

(define (perform this bindings state)
  (define (facts key) (map (lambda (pattern) (substitute bindings pattern)) (get this key)))
  (let* ((gone (facts 'removes))
         (kept (filter (lambda (fact) (not (member fact gone))) state)))
    (fold (lambda (fact state) (if (member fact state) state (cons fact state)))
          kept
          (facts 'adds))))

;;; Search

(define-record-type node
  (make-node state steps estimate)
  node?
  (state node-state)
  (steps node-steps)
  (estimate node-estimate))

;; The frontier is an association list from estimates, in rising order, to lists of nodes.
(define (add-node new frontier)
  (let ((estimate (node-estimate new)))
    (cond ((or (null? frontier) (< estimate (caar frontier))) (cons (list estimate new) frontier))
          ((= estimate (caar frontier)) (cons `(,estimate ,new ,@(cdar frontier)) (cdr frontier)))
          (else (cons (car frontier) (add-node new (cdr frontier)))))))

;; Returns a procedure that says whether it is seeing a state for the first time.
(define (make-memory)
  (let ((numbers '()) (count 0) (buckets (make-vector 509 '())))
    (define (number-of fact)
      (cond ((assoc fact numbers) => cdr)
            (else (set! count (+ count 1))
                  (set! numbers (cons (cons fact count) numbers))
                  count)))
    (define (insert n sorted)
      (if (or (null? sorted) (< n (car sorted)))
          (cons n sorted)
          (cons (car sorted) (insert n (cdr sorted)))))
    (lambda (state)
      (let* ((key (fold (lambda (fact key) (insert (number-of fact) key)) '() state))
             (index (fold (lambda (n sum) (modulo (+ (* sum 31) n) 509)) 0 key)))
        (and (not (member key (vector-ref buckets index)))
             (begin (vector-set! buckets index (cons key (vector-ref buckets index))) #t))))))

;; The fixed facts are true in every state. Returns the steps and the number of states expanded.
(define (plan actions fixed start . goals)
  (define new? (make-memory))
  (define (unmet state) (length (filter (lambda (goal) (not (member goal state))) goals)))
  (define (offer state steps frontier)
    (if (new? state)
        (add-node (make-node state steps (+ (length steps) (* 2 (unmet state)))) frontier)
        frontier))
  (define (expand here frontier)
    (let ((facts (append (node-state here) fixed)))
      (fold (lambda (this frontier)
              (fold (lambda (bindings frontier)
                      (offer (perform this bindings (node-state here))
                             (cons (cons (car this) (substitute bindings (get this 'with)))
                                   (node-steps here))
                             frontier))
                    frontier
                    (instances this facts)))
            frontier
            actions)))
  (let search ((frontier (offer start '() '())) (expanded 0))
    (cond ((null? frontier) (values '() expanded))
          ((null? (cdar frontier)) (search (cdr frontier) expanded))
          ((= (unmet (node-state (cadar frontier))) 0)
           (values (reverse (node-steps (cadar frontier))) expanded))
          (else (search (expand (cadar frontier)
                                (cons (cons (caar frontier) (cddar frontier)) (cdr frontier)))
                        (+ expanded 1))))))

;;; Two worlds

(define block-actions
  (list (action 'move 'with '(x y z) 'needs '((clear x) (on x y) (clear z)) 'distinct '((x z))
                'removes '((on x y) (clear z)) 'adds '((on x z) (clear y)))
        (action 'lower 'with '(x y) 'needs '((clear x) (on x y))
                'removes '((on x y)) 'adds '((down x) (clear y)))
        (action 'lift 'with '(x z) 'needs '((clear x) (down x) (clear z)) 'distinct '((x z))
                'removes '((down x) (clear z)) 'adds '((on x z)))))

;; The facts of towers, each written as a string of blocks from the top down.
(define (towers . texts)
  (append-map (lambda (text)
                (let ((blocks (map (lambda (c) (string->symbol (string c))) (string->list text))))
                  (let describe ((rest blocks))
                    (if (null? (cdr rest))
                        `((down ,(car rest)) (clear ,(car blocks)))
                        (cons `(on ,(car rest) ,(cadr rest)) (describe (cdr rest)))))))
              texts))

(define parcel-actions
  (list (action 'drive 'with '(x y) 'needs '((van x) (road x y))
                'removes '((van x)) 'adds '((van y)))
        (action 'load 'with '(p x s) 'needs '((van x) (at p x) (free s))
                'removes '((at p x) (free s)) 'adds '((in p s)))
        (action 'unload 'with '(p x s) 'needs '((van x) (in p s))
                'removes '((in p s)) 'adds '((at p x) (free s)))))

(define roads
  (append-map (lambda (ends) (list (cons 'road ends) (cons 'road (reverse ends))))
              '((mill quay) (quay inn) (inn farm) (farm mill) (inn school))))

(define (report . problem)
  (let-values (((steps expanded) (apply plan problem)))
    (write (list (length steps) expanded (car steps) (car (reverse steps))))
    (newline)))

(apply report block-actions '() (towers "cfa" "gdbe") (towers "abcdefg"))
(apply report block-actions '() (towers "abcdef") (towers "bdf" "ace"))
(report parcel-actions roads
        '((van mill) (free front) (free back)
          (at flour mill) (at ale quay) (at eggs farm) (at books school) (at salt inn))
        '(at flour school) '(at ale farm) '(at eggs quay) '(at books mill) '(at salt quay)
        '(van mill))

;; Output:
;; (12 83 (lower g d) (lift a b))
;; (11 17 (lower a b) (lift a c))
;; (20 7484 (load flour mill front) (drive quay mill))
