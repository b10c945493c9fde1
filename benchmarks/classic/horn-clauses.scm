;;; A Prolog interpreter in continuation-passing style, with a trail, cut and arithmetic. It runs
;;; naive reverse, quicksort, a logic puzzle and a search for routes.
(import (scheme base) (scheme cxr) (scheme write))

;;; Terms are pairs, atoms and variables. In a stored clause, a slot stands for each variable.

(define-record-type variable
  (make-variable value)
  variable?
  (value variable-value set-variable-value!))

(define-record-type slot
  (make-slot index)
  slot?
  (index slot-index))

(define-record-type clause
  (make-clause size head body)
  clause?
  (size clause-size)
  (head clause-head)
  (body clause-body))

(define trail '())
(define inferences 0)

(define (dereference term)
  (if (and (variable? term) (variable-value term))
      (dereference (variable-value term))
      term))

(define (bind! variable term)
  (set-variable-value! variable term)
  (set! trail (cons variable trail))
  #t)

(define (undo-to! mark)
  (unless (eq? trail mark)
    (set-variable-value! (car trail) #f)
    (set! trail (cdr trail))
    (undo-to! mark)))

(define (unify! a b)
  (let ((a (dereference a)) (b (dereference b)))
    (cond ((eqv? a b) #t)
          ((variable? a) (bind! a b))
          ((variable? b) (bind! b a))
          (else (and (pair? a) (pair? b) (unify! (car a) (car b)) (unify! (cdr a) (cdr b)))))))

(define (resolve term)
  (let ((term (dereference term)))
    (if (pair? term) (cons (resolve (car term)) (resolve (cdr term))) term)))

;;; Clauses. In the written form a variable begins with ?, and ? alone is a new one each time.

(define (read-clause form)
  (define slots '())
  (define (convert term)
    (cond ((pair? term) (let ((first (convert (car term)))) (cons first (convert (cdr term)))))
          ((not (and (symbol? term) (char=? (string-ref (symbol->string term) 0) #\?))) term)
          ((and (not (eq? term '?)) (assq term slots)) => cdr)
          (else (set! slots (cons (cons term (make-slot (length slots))) slots))
                (cdar slots))))
  (let ((converted (convert form)))
    (make-clause (length slots) (car converted) (cdr converted))))

(define (instantiate term frame)
  (cond ((pair? term) (cons (instantiate (car term) frame) (instantiate (cdr term) frame)))
        ((not (slot? term)) term)
        ((vector-ref frame (slot-index term)))
        (else (let ((new (make-variable #f)))
                (vector-set! frame (slot-index term) new)
                new))))

;; Unifies a clause's head with a goal, and copies only the parts that meet a variable.
(define (unify-head! pattern term frame)
  (if (slot? pattern)
      (let ((known (vector-ref frame (slot-index pattern))))
        (cond (known (unify! known term))
              (else (vector-set! frame (slot-index pattern) term) #t)))
      (let ((term (dereference term)))
        (cond ((variable? term) (bind! term (instantiate pattern frame)))
              ((pair? pattern)
               (and (pair? term)
                    (unify-head! (car pattern) (car term) frame)
                    (unify-head! (cdr pattern) (cdr term) frame)))
              (else (eqv? pattern term))))))

(define database '())

(define (add-clause! form)
  (let ((entry (assq (caar form) database)) (new (read-clause form)))
    (if entry
        (set-cdr! entry (append (cdr entry) (list new)))
        (set! database (cons (list (caar form) new) database)))))

;;; Proof. Fail takes no arguments, and succeed takes the way to fail back into the proof.

(define operators (list (cons '+ +) (cons '- -) (cons '* *) (cons 'modulo modulo)))

(define (evaluate term)
  (let ((term (dereference term)))
    (if (pair? term) (apply (cdr (assq (car term) operators)) (map evaluate (cdr term))) term)))

(define (prove-all goals frame cut succeed fail)
  (cond ((null? goals) (succeed fail))
        ((eq? (car goals) '!) (prove-all (cdr goals) frame cut succeed cut))
        (else (prove (instantiate (car goals) frame)
                     (lambda (fail) (prove-all (cdr goals) frame cut succeed fail))
                     fail))))

(define (prove goal succeed fail)
  (define (require true?) (if true? (succeed fail) (fail)))
  (set! inferences (+ inferences 1))
  (case (car goal)
    ((=) (require (unify! (cadr goal) (caddr goal))))
    ((is) (require (unify! (cadr goal) (evaluate (caddr goal)))))
    ((<) (require (< (evaluate (cadr goal)) (evaluate (caddr goal)))))
    ((not)
     (let ((mark trail))
       (prove (cadr goal) (lambda (retry) (fail)) (lambda () (undo-to! mark) (succeed fail)))))
    (else
     (let ((mark trail))
       (let try ((clauses (cdr (assq (car goal) database))))
         (undo-to! mark)
         (if (null? clauses)
             (fail)
             (let* ((this (car clauses)) (frame (make-vector (clause-size this) #f)))
               (if (unify-head! (cdr (clause-head this)) (cdr goal) frame)
                   (prove-all (clause-body this) frame fail succeed (lambda () (try (cdr clauses))))
                   (try (cdr clauses))))))))))

;; Lists the template as it is in each proof of the goals.
(define (solutions template . goals)
  (let* ((query (read-clause (cons template goals)))
         (frame (make-vector (clause-size query) #f))
         (answer (instantiate (clause-head query) frame))
         (found '()))
    (define (finish) (undo-to! '()) (reverse found))
    (prove-all (clause-body query) frame finish
               (lambda (retry) (set! found (cons (resolve answer) found)) (retry))
               finish)))

(for-each
 add-clause!
 '(((append () ?y ?y))
   ((append (?h . ?x) ?y (?h . ?z)) (append ?x ?y ?z))
   ((member ?x (?x . ?)))
   ((member ?x (? . ?rest)) (member ?x ?rest))
   ((reverse () ()))
   ((reverse (?h . ?t) ?r) (reverse ?t ?s) (append ?s (?h) ?r))
   ((numbers 0 ? ()) !)
   ((numbers ?n ?x (?x . ?rest))
    (is ?m (- ?n 1)) (is ?y (modulo (* ?x 75) 65537)) (numbers ?m ?y ?rest))
   ((split () ? () ()))
   ((split (?h . ?t) ?p (?h . ?low) ?high) (< ?h ?p) ! (split ?t ?p ?low ?high))
   ((split (?h . ?t) ?p ?low (?h . ?high)) (split ?t ?p ?low ?high))
   ((sort () ?r ?r))
   ((sort (?p . ?t) ?r ?end)
    (split ?t ?p ?low ?high) (sort ?high ?s ?end) (sort ?low ?r (?p . ?s)))
   ((before ?a ?b (?a ?b . ?)))
   ((before ?a ?b (? . ?rest)) (before ?a ?b ?rest))
   ((beside ?a ?b ?row) (before ?a ?b ?row))
   ((beside ?a ?b ?row) (before ?b ?a ?row))
   ;; Five boats in a row, each with an owner, a colour and a cargo.
   ((harbour ?boats)
    (= ?boats (? ? ? ? ?))
    (member (ada red ?) ?boats)
    (member (ben ? salt) ?boats)
    (beside (? ? tea) (cleo ? ?) ?boats)
    (before (? white ?) (? green ?) ?boats)
    (member (? green wool) ?boats)
    (beside (dev ? ?) (? blue ?) ?boats)
    (member (eve ? ?) ?boats)
    (member (? black rope) ?boats)
    (member (? ? fish) ?boats)
    (before (eve ? ?) (? ? fish) ?boats)
    (beside (ada ? ?) (? ? rope) ?boats))
   ((road ?a ?b) (member ?step (1 3 7)) (is ?b (modulo (+ ?a ?step) 12)))
   ((route ?a ?a ?path ?path) !)
   ((route ?a ?b ?seen ?path)
    (road ?a ?c) (not (member ?c ?seen)) (route ?c ?b (?c . ?seen) ?path))))

(define (show . results)
  (write results)
  (newline))

(define (main size)
  (show (solutions '?last `(numbers ,size 1 ?list) '(reverse ?list (?last . ?))))
  (show (solutions '(?a ?b) `(numbers ,(* 8 size) 2 ?list) '(sort ?list (?a ?b . ?) ())))
  (let ((harbours (solutions '?boats '(harbour ?boats))))
    (show (length harbours) (map car (car harbours))))
  (show (length (solutions '?path '(route 0 11 (0) ?path))))
  (show inferences))

(main (string->number "450"))

;; Output:
;; ((28617))
;; (((2 27)))
;; (2 (eve ada ben dev cleo))
;; (378)
;; (276981)
