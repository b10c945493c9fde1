;;; Interpreters: one that walks Scheme source with association lists, one that first turns it into
;;; closures, and a Prolog with a trail. Each runs a few guest programs.
(import (scheme base) (scheme cxr) (scheme write))

;;; What the two Scheme interpreters share

(define built-ins
  (list (cons '+ +) (cons '- -) (cons '* *) (cons '= =) (cons '< <) (cons '> >)
        (cons 'remainder remainder) (cons 'cons cons) (cons 'car car) (cons 'cdr cdr)
        (cons 'list list) (cons 'null? null?) (cons 'pair? pair?) (cons 'eq? eq?) (cons 'not not)
        (cons 'make-vector make-vector) (cons 'vector-ref vector-ref)
        (cons 'vector-set! vector-set!)))

(define globals '())

(define (reset-globals!)
  (set! globals (map (lambda (entry) (cons (car entry) (cdr entry))) built-ins)))

(define (global-cell name)
  (or (assq name globals)
      (let ((cell (cons name 'undefined)))
        (set! globals (cons cell globals))
        cell)))

;; Rewrites one derived form, or returns #f.
(define (expand-once form)
  (case (car form)
    ((let) (if (symbol? (cadr form))
               `((let ((,(cadr form) #f))
                   (set! ,(cadr form) (lambda ,(map car (caddr form)) ,@(cdddr form)))
                   ,(cadr form))
                 ,@(map cadr (caddr form)))
               `((lambda ,(map car (cadr form)) ,@(cddr form)) ,@(map cadr (cadr form)))))
    ((cond) (cond ((null? (cdr form)) '(quote #f))
                  ((eq? (caadr form) 'else) `(begin ,@(cdadr form)))
                  (else `(if ,(caadr form) (begin ,@(cdadr form)) (cond ,@(cddr form))))))
    ((and) (if (null? (cddr form)) (cadr form) `(if ,(cadr form) (and ,@(cddr form)) #f)))
    ((define) (and (pair? (cadr form))
                   `(define ,(caadr form) (lambda ,(cdadr form) ,@(cddr form)))))
    (else #f)))

;;; The walker

(define-record-type closure
  (make-closure parameters body environment)
  closure?
  (parameters closure-parameters)
  (body closure-body)
  (environment closure-environment))

(define (find-cell name environment)
  (or (assq name environment) (global-cell name)))

(define (walk form environment)
  (cond ((symbol? form) (cdr (find-cell form environment)))
        ((not (pair? form)) form)
        ((expand-once form) => (lambda (simpler) (walk simpler environment)))
        (else
         (case (car form)
           ((quote) (cadr form))
           ((if) (walk (if (walk (cadr form) environment) (caddr form) (cadddr form)) environment))
           ((lambda) (make-closure (cadr form) (cddr form) environment))
           ((begin) (walk-sequence (cdr form) environment))
           ((set! define)
            (set-cdr! (find-cell (cadr form) environment) (walk (caddr form) environment)))
           (else (invoke (walk (car form) environment) (walk-operands (cdr form) environment)))))))

(define (walk-sequence forms environment)
  (cond ((null? (cdr forms)) (walk (car forms) environment))
        (else (walk (car forms) environment)
              (walk-sequence (cdr forms) environment))))

(define (walk-operands forms environment)
  (if (null? forms)
      '()
      (let ((first (walk (car forms) environment)))
        (cons first (walk-operands (cdr forms) environment)))))

(define (invoke callee operands)
  (if (closure? callee)
      (let bind ((names (closure-parameters callee))
                 (operands operands)
                 (environment (closure-environment callee)))
        (if (null? names)
            (walk-sequence (closure-body callee) environment)
            (bind (cdr names) (cdr operands) (cons (cons (car names) (car operands)) environment))))
      (apply callee operands)))

;;; The translator. A frame is a vector whose slot 0 is the enclosing frame.

(define (locate name scopes found missing)
  (let outer ((scopes scopes) (depth 0))
    (if (null? scopes)
        (missing (global-cell name))
        (let inner ((names (car scopes)) (slot 1))
          (cond ((null? names) (outer (cdr scopes) (+ depth 1)))
                ((eq? (car names) name) (found depth slot))
                (else (inner (cdr names) (+ slot 1))))))))

(define (ancestor frame depth)
  (if (= depth 0) frame (ancestor (vector-ref frame 0) (- depth 1))))

(define (translate-reference name scopes)
  (locate name scopes
          (lambda (depth slot)
            (case depth
              ((0) (lambda (frame) (vector-ref frame slot)))
              ((1) (lambda (frame) (vector-ref (vector-ref frame 0) slot)))
              (else (lambda (frame) (vector-ref (ancestor frame depth) slot)))))
          (lambda (cell) (lambda (frame) (cdr cell)))))

(define (translate-assignment name value scopes)
  (locate name scopes
          (lambda (depth slot)
            (lambda (frame) (vector-set! (ancestor frame depth) slot (value frame))))
          (lambda (cell) (lambda (frame) (set-cdr! cell (value frame))))))

(define (translate-sequence forms scopes)
  (let ((first (translate (car forms) scopes)))
    (if (null? (cdr forms))
        first
        (let ((rest (translate-sequence (cdr forms) scopes)))
          (lambda (frame) (first frame) (rest frame))))))

(define (translate-lambda parameters forms scopes)
  (let ((body (translate-sequence forms (cons parameters scopes))))
    (case (length parameters)
      ((0) (lambda (frame) (lambda () (body (vector frame)))))
      ((1) (lambda (frame) (lambda (a) (body (vector frame a)))))
      ((2) (lambda (frame) (lambda (a b) (body (vector frame a b)))))
      ((3) (lambda (frame) (lambda (a b c) (body (vector frame a b c)))))
      (else (lambda (frame) (lambda all (body (list->vector (cons frame all)))))))))

(define (translate-call callee operands)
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

(define (translate form scopes)
  (define (part form) (translate form scopes))
  (cond ((symbol? form) (translate-reference form scopes))
        ((not (pair? form)) (lambda (frame) form))
        ((expand-once form) => part)
        (else
         (case (car form)
           ((quote) (let ((datum (cadr form))) (lambda (frame) datum)))
           ((if) (let ((test (part (cadr form))) (yes (part (caddr form))) (no (part (cadddr form))))
                   (lambda (frame) (if (test frame) (yes frame) (no frame)))))
           ((lambda) (translate-lambda (cadr form) (cddr form) scopes))
           ((begin) (translate-sequence (cdr form) scopes))
           ((set! define) (translate-assignment (cadr form) (part (caddr form)) scopes))
           (else (translate-call (part (car form)) (map part (cdr form))))))))

(define (guest-program size)
  `(begin
     (define (hanoi n from to spare)
       (if (= n 0)
           0
           (+ (hanoi (- n 1) from spare to) 1 (hanoi (- n 1) spare to from))))
     (define (change amount coins)
       (cond ((= amount 0) 1)
             ((< amount 0) 0)
             ((null? coins) 0)
             (else (+ (change (- amount (car coins)) coins) (change amount (cdr coins))))))
     (define (collect f items)
       (if (null? items) '() (cons (f (car items)) (collect f (cdr items)))))
     (define (count-primes limit)
       (let ((crossed (make-vector limit #f)) (count 0))
         (let next ((n 2))
           (cond ((= n limit) count)
                 ((vector-ref crossed n) (next (+ n 1)))
                 (else (set! count (+ count 1))
                       (let cross ((m (* n n)))
                         (and (< m limit) (begin (vector-set! crossed m #t) (cross (+ m n)))))
                       (next (+ n 1)))))))
     (list (hanoi ,size 'left 'right 'middle)
           (collect (lambda (n) (change (* n ,size) '(50 20 10 5 2 1))) '(1 3 6))
           (count-primes ,(* size size size 4)))))

;;; Prolog

(define-record-type unknown
  (make-unknown value)
  unknown?
  (value unknown-value set-unknown-value!))

(define trail '())
(define inferences 0)
(define database '())

(define (dereference term)
  (if (and (unknown? term) (unknown-value term))
      (dereference (unknown-value term))
      term))

(define (bind! variable term)
  (set-unknown-value! variable term)
  (set! trail (cons variable trail))
  #t)

(define (undo-to! mark)
  (unless (eq? trail mark)
    (set-unknown-value! (car trail) #f)
    (set! trail (cdr trail))
    (undo-to! mark)))

(define (unify! left right)
  (let ((a (dereference left)) (b (dereference right)))
    (cond ((eqv? a b) #t)
          ((unknown? a) (bind! a b))
          ((unknown? b) (bind! b a))
          (else (and (pair? a) (pair? b) (unify! (car a) (car b)) (unify! (cdr a) (cdr b)))))))

;; A stored clause is (variable-count head goal ...), with #(n) for its variable number n.
(define (prepare-clause clause)
  (let* ((names '())
         (stored (let copy ((term clause))
                   (cond ((pair? term)
                          (let ((first (copy (car term))))
                            (cons first (copy (cdr term)))))
                         ((and (symbol? term) (char=? (string-ref (symbol->string term) 0) #\?))
                          (unless (memq term names) (set! names (cons term names)))
                          (vector (- (length (memq term names)) 1)))
                         (else term)))))
    (cons (length names) stored)))

(define (assert-clause! clause)
  (let ((entry (assq (caar clause) database)) (stored (list (prepare-clause clause))))
    (if entry
        (set-cdr! entry (append (cdr entry) stored))
        (set! database (cons (cons (caar clause) stored) database)))))

(define (instantiate term variables)
  (cond ((pair? term) (cons (instantiate (car term) variables) (instantiate (cdr term) variables)))
        ((vector? term)
         (let ((slot (vector-ref term 0)))
           (unless (vector-ref variables slot) (vector-set! variables slot (make-unknown #f)))
           (vector-ref variables slot)))
        (else term)))

(define (calculate term)
  (let ((term (dereference term)))
    (if (pair? term)
        (apply (cdr (assq (car term) built-ins)) (map calculate (cdr term)))
        term)))

;; Calls succeed for each solution, until it returns true.
(define (solve goals succeed)
  (if (null? goals)
      (succeed)
      (let ((goal (car goals)) (mark trail))
        (set! inferences (+ inferences 1))
        (case (car goal)
          ((is) (and (unify! (cadr goal) (calculate (caddr goal))) (solve (cdr goals) succeed)))
          ((test) (and (calculate (cadr goal)) (solve (cdr goals) succeed)))
          (else
           (let try ((clauses (cdr (assq (car goal) database))))
             (and (pair? clauses)
                  (let ((variables (make-vector (caar clauses) #f)))
                    (or (and (unify! goal (instantiate (cadar clauses) variables))
                             (solve (append (instantiate (cddar clauses) variables) (cdr goals))
                                    succeed))
                        (begin (undo-to! mark) (try (cdr clauses))))))))))))

(define (count-solutions goals)
  (let ((query (prepare-clause goals)) (count 0))
    (solve (instantiate (cdr query) (make-vector (car query) #f))
           (lambda () (set! count (+ count 1)) #f))
    count))

(for-each assert-clause!
          '(((join () ?ys ?ys))
            ((join (?x . ?xs) ?ys (?x . ?zs)) (join ?xs ?ys ?zs))
            ((mirror () ()))
            ((mirror (?x . ?xs) ?all) (mirror ?xs ?rest) (join ?rest (?x) ?all))
            ((down 0 ()))
            ((down ?n (?n . ?rest)) (test (> ?n 0)) (is ?m (- ?n 1)) (down ?m ?rest))
            ((pick ?x (?x . ?rest) ?rest))
            ((pick ?x (?y . ?ys) (?y . ?rest)) (pick ?x ?ys ?rest))
            ((safe ?q ?d ()))
            ((safe ?q ?d (?p . ?ps))
             (test (not (= ?q (+ ?p ?d))))
             (test (not (= ?q (- ?p ?d))))
             (is ?e (+ ?d 1))
             (safe ?q ?e ?ps))
            ((queens () ?placed))
            ((queens ?free ?placed)
             (pick ?q ?free ?rest)
             (safe ?q 1 ?placed)
             (queens ?rest (?q . ?placed)))))

(define (show result)
  (write result)
  (newline))

(define (main size)
  (reset-globals!)
  (show (walk (guest-program size) '()))
  (reset-globals!)
  (show ((translate (guest-program (+ size 6)) '()) #f))
  (show (count-solutions `((down ,(- size 4) ?columns) (queens ?columns ()))))
  (show (count-solutions `((down ,(* size 15) ?list) (mirror ?list ?back) (join ?a ?b ?back))))
  (show inferences))

(main (string->number "12"))

;; Output:
;; (4095 (15 175 1441) 889)
;; (262143 (31 565 6032) 2601)
;; 92
;; 181
;; 92536
