;;; The middle of a compiler: macro expansion by patterns, renaming, conversion to
;;; continuation-passing style, simplification by rewriting, inference of types and callees by flow
;;; analysis, closure layout and register allocation. An evaluator shows that the program still
;;; gives the same answer.
(import (scheme base) (scheme cxr) (scheme write))

;;; Lists and sets

(define (fold f result items)
  (if (null? items) result (fold f (f (car items) result) (cdr items))))

(define (filter wanted? items)
  (cond ((null? items) '())
        ((wanted? (car items)) (cons (car items) (filter wanted? (cdr items))))
        (else (filter wanted? (cdr items)))))

(define (every? wanted? items)
  (or (null? items) (and (wanted? (car items)) (every? wanted? (cdr items)))))

(define (count wanted? items)
  (fold (lambda (item total) (if (wanted? item) (+ total 1) total)) 0 items))

(define (append-map f items)
  (if (null? items) '() (append (f (car items)) (append-map f (cdr items)))))

(define (adjoin item set) (if (memq item set) set (cons item set)))
(define (union . sets) (fold (lambda (set result) (fold adjoin result set)) (car sets) (cdr sets)))
(define (without set unwanted) (filter (lambda (item) (not (memq item unwanted))) set))

(define (extend environment keys items)
  (if (null? keys)
      environment
      (extend (cons (cons (car keys) (car items)) environment) (cdr keys) (cdr items))))

;;; Macros. In a rule, a symbol that begins with ? is a variable, and "etc" repeats the item
;;; before it to the end of the list. A binding is (variable depth . value).

(define (pattern-variable? x)
  (and (symbol? x) (char=? (string-ref (symbol->string x) 0) #\?)))

(define (repeated? pattern)
  (and (pair? (cdr pattern)) (eq? (cadr pattern) 'etc)))

(define (variables-in pattern)
  (cond ((pair? pattern) (append (variables-in (car pattern)) (variables-in (cdr pattern))))
        ((pattern-variable? pattern) (list pattern))
        (else '())))

(define (match pattern form)
  (call-with-current-continuation
   (lambda (fail)
     (let walk ((pattern pattern) (form form))
       (cond ((pattern-variable? pattern) (list (cons pattern (cons 0 form))))
             ((not (pair? pattern)) (if (eqv? pattern form) '() (fail #f)))
             ((repeated? pattern)
              (unless (list? form) (fail #f))
              (let ((matches (map (lambda (item) (walk (car pattern) item)) form)))
                (map (lambda (name)
                       (cons name (cons 1 (map (lambda (one) (cdr (assq name one))) matches))))
                     (variables-in (car pattern)))))
             ((pair? form) (append (walk (car pattern) (car form)) (walk (cdr pattern) (cdr form))))
             (else (fail #f)))))))

(define (fill-in template bindings)
  (cond ((pattern-variable? template) (cddr (assq template bindings)))
        ((not (pair? template)) template)
        ((repeated? template)
         (let ((names (filter (lambda (name) (= (cadr (assq name bindings)) 1))
                              (variables-in (car template)))))
           (append (apply map
                          (lambda items (fill-in (car template) (extend bindings names items)))
                          (map (lambda (name) (cddr (assq name bindings))) names))
                   (fill-in (cddr template) bindings))))
        (else (cons (fill-in (car template) bindings) (fill-in (cdr template) bindings)))))

(define macros
  '((let ((((?name ?value) etc) ?body) ((lambda (?name etc) ?body) ?value etc))
         ((?loop ((?name ?value) etc) ?body)
          (letrec ((?loop (lambda (?name etc) ?body))) (?loop ?value etc))))
    (let* ((() ?body) ?body)
          (((?first ?rest etc) ?body) (let (?first) (let* (?rest etc) ?body))))
    (and ((?only) ?only)
         ((?first ?rest etc) (if ?first (and ?rest etc) #f)))
    (or ((?only) ?only)
        ((?first ?rest etc) (let ((%first ?first)) (if %first %first (or ?rest etc)))))
    (not ((?test) (if ?test #f #t)))
    (cond (((else ?result)) ?result)
          (((?test ?result) ?rest etc) (if ?test ?result (cond ?rest etc))))
    (case ((?key ((?item etc) ?result) ?rest etc)
           (let ((%key ?key)) (if (or (eq? %key '?item) etc) ?result (case %key ?rest etc))))
          ((?key (else ?result)) ?result))
    (do ((((?name ?start ?step) etc) (?test ?result))
         (let %again ((?name ?start) etc) (if ?test ?result (%again ?step etc)))))
    (list (() '())
          ((?first ?rest etc) (cons ?first (list ?rest etc))))
    (program ((?result (define (?name ?parameter etc) ?body) etc)
              (letrec ((?name (lambda (?parameter etc) ?body)) etc) ?result)))))

(define (expand-once form rules)
  (cond ((null? rules) (error "No rule matches" form))
        ((match (caar rules) (cdr form)) => (lambda (bindings) (fill-in (cadar rules) bindings)))
        (else (expand-once form (cdr rules)))))

;;; Primitives: the procedure, the type of the result, and the types needed of the arguments

(define primitives
  `((+ ,+ integer integer integer) (- ,- integer integer integer) (* ,* integer integer integer)
    (quotient ,quotient integer integer integer) (remainder ,remainder integer integer integer)
    (< ,< boolean integer integer) (= ,= boolean integer integer) (eq? ,eq? boolean any any)
    (null? ,null? boolean any) (pair? ,pair? boolean any)
    (cons ,cons pair any any) (car ,car any pair) (cdr ,cdr any pair)))

(define primitive-name car)
(define primitive-procedure cadr)
(define primitive-result caddr)
(define primitive-needs cdddr)

;;; Renaming

(define-record-type variable
  (make-variable uses replacement definition flow)
  variable?
  (uses variable-uses set-variable-uses!)
  (replacement variable-replacement set-variable-replacement!)
  (definition variable-definition set-variable-definition!)
  (flow variable-flow set-variable-flow!))

(define-record-type constant
  (make-constant value)
  constant?
  (value constant-value))

(define (new-variable) (make-variable 0 #f #f '()))
(define (new-variables items) (map (lambda (item) (new-variable)) items))

;; Gives a variable, a constant, or a list that begins with if, lambda, letrec, primitive or call.
(define (rename form scope)
  (define (rename-all forms scope) (map (lambda (part) (rename part scope)) forms))
  (cond ((symbol? form) (cdr (or (assq form scope) (error "Unbound" form))))
        ((not (pair? form)) (make-constant form))
        ((assq (car form) macros) => (lambda (macro) (rename (expand-once form (cdr macro)) scope)))
        ((assq (car form) primitives)
         => (lambda (primitive) `(primitive ,primitive ,@(rename-all (cdr form) scope))))
        (else
         (case (car form)
           ((quote) (make-constant (cadr form)))
           ((if) (cons 'if (rename-all (cdr form) scope)))
           ((lambda)
            (let ((variables (new-variables (cadr form))))
              (list 'lambda variables (rename (caddr form) (extend scope (cadr form) variables)))))
           ((letrec)
            (let* ((variables (new-variables (cadr form)))
                   (inner (extend scope (map car (cadr form)) variables)))
              (list 'letrec variables (rename-all (map cadr (cadr form)) inner)
                    (rename (caddr form) inner))))
           (else (cons 'call (rename-all form scope)))))))

;;; Continuation-passing style. An atom is a variable or a constant, and a term is one of
;;;   (let variable primitive atoms term)   (fix functions term)   (if atom term term)
;;;   (call atom atom ...)                  (halt atom)

(define-record-type function
  (make-function name parameters body escapes? free)
  function?
  (name function-name)
  (parameters function-parameters)
  (body function-body)
  (escapes? function-escapes? set-function-escapes!)
  (free function-free set-function-free!))

(define (new-function name parameters body) (make-function name parameters body #f '()))

(define (with-let term receiver) (apply receiver (cdr term)))

;; A context is a variable that holds the continuation, or a procedure from an atom to a term.
(define (deliver context atom)
  (if (variable? context) (list 'call context atom) (context atom)))

(define (reify context receiver)
  (if (variable? context)
      (receiver context)
      (let ((name (new-variable)) (result (new-variable)))
        (list 'fix (list (new-function name (list result) (context result))) (receiver name)))))

(define (convert-lambda name e)
  (let ((return (new-variable)))
    (new-function name (cons return (cadr e)) (convert (caddr e) return))))

(define (convert-all expressions receiver)
  (if (null? expressions)
      (receiver '())
      (convert (car expressions)
               (lambda (first)
                 (convert-all (cdr expressions) (lambda (rest) (receiver (cons first rest))))))))

(define (convert e context)
  (if (not (pair? e))
      (deliver context e)
      (case (car e)
        ((lambda) (let ((name (new-variable)))
                    (list 'fix (list (convert-lambda name e)) (deliver context name))))
        ((letrec) (list 'fix (map convert-lambda (cadr e) (caddr e)) (convert (cadddr e) context)))
        ((if) (convert (cadr e)
                       (lambda (test)
                         (reify context
                                (lambda (join)
                                  (list 'if test (convert (caddr e) join)
                                        (convert (cadddr e) join)))))))
        ((primitive) (convert-all (cddr e)
                                  (lambda (atoms)
                                    (let ((result (new-variable)))
                                      (list 'let result (cadr e) atoms (deliver context result))))))
        ((call) (convert-all (cdr e)
                             (lambda (atoms)
                               (reify context
                                      (lambda (return)
                                        `(call ,(car atoms) ,return ,@(cdr atoms))))))))))

(define (atoms-of term)
  (case (car term)
    ((let) (cadddr term))
    ((fix) '())
    ((if) (list (cadr term)))
    (else (cdr term))))

(define (subterms term)
  (case (car term)
    ((let) (cddddr term))
    ((fix) (cons (caddr term) (map function-body (cadr term))))
    ((if) (cddr term))
    (else '())))

(define (for-each-term visit term)
  (visit term)
  (for-each (lambda (part) (for-each-term visit part)) (subterms term)))

(define (collect kind term)
  (let ((found '()))
    (for-each-term (lambda (part) (when (eq? (car part) kind) (set! found (cons part found)))) term)
    found))

(define (term-size term) (apply + 1 (map term-size (subterms term))))

;;; Simplification

(define tallies '())
(define changed? #f)

(define (note! rule)
  (let ((tally (assq rule tallies)))
    (set! changed? #t)
    (if tally
        (set-cdr! tally (+ (cdr tally) 1))
        (set! tallies (cons (cons rule 1) tallies)))))

;; Counts the uses of each variable, leaving out those in functions that cannot be reached.
(define (take-census! program)
  (define (reset! variable definition)
    (set-variable-uses! variable 0)
    (set-variable-definition! variable definition))
  (define (use! atom)
    (when (variable? atom)
      (set-variable-uses! atom (+ (variable-uses atom) 1))
      (let ((definition (variable-definition atom)))
        (when (and (function? definition) (= (variable-uses atom) 1))
          (for-each (lambda (parameter) (reset! parameter #f)) (function-parameters definition))
          (walk! (function-body definition))))))
  (define (walk! term)
    (for-each use! (atoms-of term))
    (case (car term)
      ((let) (reset! (cadr term) #f) (walk! (car (cddddr term))))
      ((fix) (for-each (lambda (f) (reset! (function-name f) f)) (cadr term)) (walk! (caddr term)))
      ((if) (for-each walk! (cddr term)))))
  (walk! program))

(define (resolve atom)
  (if (and (variable? atom) (variable-replacement atom))
      (resolve (variable-replacement atom))
      atom))

(define (same-atom? a b)
  (or (eq? a b) (and (constant? a) (constant? b) (eqv? (constant-value a) (constant-value b)))))

(define (same-atoms? a b)
  (if (and (pair? a) (pair? b))
      (and (same-atom? (car a) (car b)) (same-atoms? (cdr a) (cdr b)))
      (and (null? a) (null? b))))

;; Facts are (variable primitive . atoms) for the results in scope, and (variable . boolean) for
;; the tests that have been made. This returns an atom that has the primitive's value, or #f.
(define (known-value primitive atoms facts)
  (define (is? atom value) (and (constant? atom) (eqv? (constant-value atom) value)))
  (define (fields atom)
    (let search ((rest facts))
      (cond ((null? rest) #f)
            ((and (eq? (caar rest) atom) (pair? (cdar rest)))
             (and (eq? (primitive-name (cadar rest)) 'cons) (cddar rest)))
            (else (search (cdr rest))))))
  (define (by rule atom) (note! rule) atom)
  (let ((name (primitive-name primitive)))
    (cond ((eq? name 'cons) #f)
          ((every? constant? atoms)
           (by 'fold (make-constant (apply (primitive-procedure primitive)
                                           (map constant-value atoms)))))
          ((and (memq name '(+ -)) (is? (cadr atoms) 0)) (by 'identity (car atoms)))
          ((and (memq name '(* quotient)) (is? (cadr atoms) 1)) (by 'identity (car atoms)))
          ((and (memq name '(car cdr pair? null?)) (fields (car atoms)))
           => (lambda (parts)
                (by 'select (case name
                              ((car) (car parts))
                              ((cdr) (cadr parts))
                              (else (make-constant (eq? name 'pair?)))))))
          (else
           (let search ((rest facts))
             (cond ((null? rest) #f)
                   ((and (pair? (cdar rest))
                         (eq? (cadar rest) primitive)
                         (same-atoms? (cddar rest) atoms))
                    (by 'common (caar rest)))
                   (else (search (cdr rest)))))))))

(define (simplify-let variable primitive atoms body facts)
  (let ((atoms (map resolve atoms)))
    (cond ((= (variable-uses variable) 0) (note! 'dead) (simplify body facts))
          ((known-value primitive atoms facts)
           => (lambda (atom)
                (replace! variable atom)
                (simplify body facts)))
          (else (list 'let variable primitive atoms
                      (simplify body (cons (cons variable (cons primitive atoms)) facts)))))))

(define (replace! variable atom)
  (set-variable-replacement! variable atom)
  (when (variable? atom)
    (set-variable-uses! atom (+ (variable-uses atom) (variable-uses variable)))))

;; A function that is used once is moved to its call, if that is met before the function is
;; simplified in its own place. Either way, it then stops being its name's definition.
(define (simplify-fix functions body facts)
  (let ((body (simplify body facts)))
    (let loop ((rest functions) (kept '()))
      (if (null? rest)
          (if (null? kept) body (list 'fix kept body))
          (let* ((f (car rest)) (name (function-name f)))
            (cond ((not (variable-definition name)) (loop (cdr rest) kept))
                  ((= (variable-uses name) 0) (note! 'dead) (loop (cdr rest) kept))
                  (else
                   (set-variable-definition! name #f)
                   (loop (cdr rest)
                         (cons (new-function name (function-parameters f)
                                             (simplify (function-body f) facts))
                               kept)))))))))

(define (simplify-call callee atoms facts)
  (let ((f (and (variable? callee) (variable-definition callee))))
    (cond ((and f (= (variable-uses callee) 1))
           (note! 'inline)
           (set-variable-definition! callee #f)
           (for-each replace! (function-parameters f) atoms)
           (simplify (function-body f) facts))
          (else `(call ,callee ,@atoms)))))

(define (simplify-if test yes no facts)
  (let ((fact (assq test facts)))
    (cond ((or (constant? test) (and fact (boolean? (cdr fact))))
           (note! 'branch)
           (simplify (if (if fact (cdr fact) (constant-value test)) yes no) facts))
          (else (let* ((yes (simplify yes (cons (cons test #t) facts)))
                       (no (simplify no (cons (cons test #f) facts))))
                  (list 'if test yes no))))))

(define (simplify term facts)
  (case (car term)
    ((let) (with-let term (lambda (variable primitive atoms body)
                            (simplify-let variable primitive atoms body facts))))
    ((fix) (simplify-fix (cadr term) (caddr term) facts))
    ((if) (simplify-if (resolve (cadr term)) (caddr term) (cadddr term) facts))
    ((call) (simplify-call (resolve (cadr term)) (map resolve (cddr term)) facts))
    ((halt) (list 'halt (resolve (cadr term))))))

(define (optimize program)
  (set! changed? #f)
  (take-census! program)
  (let ((simpler (simplify program '())))
    (if changed? (optimize simpler) simpler)))

;;; Flow analysis. A variable's flow is the set of what it may hold: symbols for simple types,
;;; functions, and the terms that make pairs.

(define (type-of value)
  (cond ((number? value) 'integer)
        ((boolean? value) 'boolean)
        ((null? value) 'null)
        ((symbol? value) 'symbol)
        (else (error "Not a simple constant" value))))

(define (flow-of atom)
  (if (variable? atom) (variable-flow atom) (list (type-of (constant-value atom)))))

(define (analyze! program)
  (define grown? #f)
  (define (include! variable flow)
    (for-each (lambda (item)
                (unless (memq item (variable-flow variable))
                  (set-variable-flow! variable (cons item (variable-flow variable)))
                  (set! grown? #t)))
              flow))
  (define (visit! term)
    (case (car term)
      ((fix) (for-each (lambda (f) (include! (function-name f) (list f))) (cadr term)))
      ((call)
       (for-each (lambda (f)
                   (when (and (function? f)
                              (= (length (function-parameters f)) (length (cddr term))))
                     (for-each (lambda (parameter atom) (include! parameter (flow-of atom)))
                               (function-parameters f)
                               (cddr term))))
                 (flow-of (cadr term))))
      ((let)
       (with-let term
                 (lambda (variable primitive atoms body)
                   (case (primitive-result primitive)
                     ((pair) (include! variable (list term)))
                     ((any)
                      (let ((field (if (eq? (primitive-name primitive) 'car) car cadr)))
                        (for-each (lambda (site)
                                    (include! variable (flow-of (field (cadddr site)))))
                                  (filter pair? (flow-of (car atoms))))))
                     (else (include! variable (list (primitive-result primitive))))))))))
  (for-each-term visit! program)
  (when grown? (analyze! program)))

;; Returns how many arguments of primitives are sure to have the right type, and how many are not.
(define (count-checks program)
  (define (certain? atom need)
    (case need
      ((any) #t)
      ((pair) (every? pair? (flow-of atom)))
      (else (every? (lambda (item) (eq? item need)) (flow-of atom)))))
  (let* ((verdicts (append-map (lambda (term)
                                 (map certain? (cadddr term) (primitive-needs (caddr term))))
                               (collect 'let program)))
         (safe (count values verdicts)))
    (values safe (- (length verdicts) safe))))

(define (count-known-calls program)
  (count (lambda (term) (= (length (flow-of (cadr term))) 1)) (collect 'call program)))

;;; Closure layout

(define (free-variables term)
  (let ((used (fold adjoin '() (filter variable? (atoms-of term)))))
    (case (car term)
      ((let) (union (without (free-variables (car (cddddr term))) (list (cadr term))) used))
      ((fix)
       (for-each (lambda (f)
                   (set-function-free! f (without (free-variables (function-body f))
                                                  (function-parameters f))))
                 (cadr term))
       (without (apply union (free-variables (caddr term)) (map function-free (cadr term)))
                (map function-name (cadr term))))
      (else (apply union used (map free-variables (subterms term)))))))

;; A function that is only ever called needs no closure: its callers pass it what it uses. Returns
;; the number of closures, and the number of variables that they hold.
(define (lay-out-closures program)
  (define functions (append-map cadr (collect 'fix program)))
  (define (direct-function variable)
    (let ((f (variable-definition variable)))
      (and f (not (function-escapes? f)) f)))
  (define (captured f)
    (let gather ((pending (function-free f)) (seen (list (function-name f))) (held '()))
      (cond ((null? pending) held)
            ((memq (car pending) seen) (gather (cdr pending) seen held))
            ((direct-function (car pending))
             => (lambda (g)
                  (gather (append (function-free g) (cdr pending)) (cons (car pending) seen) held)))
            (else (gather (cdr pending) (cons (car pending) seen) (cons (car pending) held))))))
  (take-census! program)
  (unless (null? (free-variables program)) (error "The program is not closed"))
  (for-each-term (lambda (term)
                   (for-each (lambda (atom)
                               (when (and (variable? atom) (variable-definition atom))
                                 (set-function-escapes! (variable-definition atom) #t)))
                             (if (eq? (car term) 'call) (cddr term) (atoms-of term))))
                 program)
  (let ((closures (filter function-escapes? functions)))
    (values (length closures) (apply + (map (lambda (f) (length (captured f))) closures)))))

;;; Register allocation. An assignment is an association list from variables to numbers.

;; Arguments arrive in the registers from 0 up. A new value takes the lowest register that holds
;; nothing live. Returns the number of registers used, and the number of moves that calls need.
(define (allocate-registers program)
  (define highest 0)
  (define moves 0)
  (define (assign variable assignment)
    (let try ((register 0))
      (cond ((every? (lambda (entry) (not (= (cdr entry) register))) assignment)
             (set! highest (max highest register))
             (cons (cons variable register) assignment))
            (else (try (+ register 1))))))
  (define (live-in term assignment)
    (let ((live (free-variables term)))
      (filter (lambda (entry) (memq (car entry) live)) assignment)))
  (define (walk! term assignment)
    (case (car term)
      ((let) (let ((body (car (cddddr term))))
               (walk! body (assign (cadr term) (live-in body assignment)))))
      ((fix)
       (for-each (lambda (f) (walk! (function-body f) (fold assign '() (function-parameters f))))
                 (cadr term))
       (walk! (caddr term)
              (fold assign assignment (map function-name (filter function-escapes? (cadr term))))))
      ((if) (for-each (lambda (branch) (walk! branch assignment)) (cddr term)))
      ((call)
       (do ((atoms (cddr term) (cdr atoms))
            (register 0 (+ register 1)))
           ((null? atoms))
         (let ((entry (assq (car atoms) assignment)))
           (unless (and entry (= (cdr entry) register))
             (set! moves (+ moves 1))))))))
  (walk! program '())
  (values (+ highest 1) moves))

;;; Evaluation. A closure is a vector of a function and an association list.

;; Returns the program's answer, and the number of steps that it took.
(define (run program)
  (let step ((term program) (environment '()) (steps 1))
    (define (value-of atom)
      (if (variable? atom) (cdr (assq atom environment)) (constant-value atom)))
    (case (car term)
      ((let)
       (let ((result (apply (primitive-procedure (caddr term)) (map value-of (cadddr term)))))
         (step (car (cddddr term)) (cons (cons (cadr term) result) environment) (+ steps 1))))
      ((fix)
       (let* ((closures (map (lambda (f) (vector f #f)) (cadr term)))
              (inner (extend environment (map function-name (cadr term)) closures)))
         (for-each (lambda (closure) (vector-set! closure 1 inner)) closures)
         (step (caddr term) inner (+ steps 1))))
      ((if) (step (if (value-of (cadr term)) (caddr term) (cadddr term)) environment (+ steps 1)))
      ((call)
       (let* ((closure (value-of (cadr term))) (f (vector-ref closure 0)))
         (step (function-body f)
               (extend (vector-ref closure 1) (function-parameters f) (map value-of (cddr term)))
               (+ steps 1))))
      ((halt) (list (value-of (cadr term)) steps)))))

;;; The program to compile

(define source
  '(program
    (let* ((limit (* 2 (+ 3 3)))
           (numbers (count-up 1 limit))
           (shapes (each (lambda (n) (shape n (remainder (* n 7) 5))) numbers))
           (areas (each area shapes)))
      (list (total (keep (compose odd? (scale 3)) areas))
            (car (order areas))
            (total (each (lambda (n) (divisor n limit)) (keep prime? numbers)))
            (days 2 (* 100 19))))
    (define (count-up from to) (if (< to from) '() (cons from (count-up (+ from 1) to))))
    (define (reduce f start items)
      (if (null? items) start (f (car items) (reduce f start (cdr items)))))
    (define (each f items) (reduce (lambda (item rest) (cons (f item) rest)) '() items))
    (define (keep wanted? items)
      (reduce (lambda (item rest) (if (wanted? item) (cons item rest) rest)) '() items))
    (define (total items) (do ((rest items (cdr rest)) (sum 0 (+ sum (car rest))))
                              ((not (pair? rest)) sum)))
    (define (compose f g) (lambda (x) (f (g x))))
    (define (scale factor) (lambda (x) (+ (* (* x factor) 1) 0)))
    (define (odd? n) (not (= (remainder n 2) 0)))
    (define (divisor a b) (if (= b 0) a (divisor b (remainder a b))))
    (define (multiple a b) (quotient (* a b) (divisor a b)))
    (define (prime? n)
      (and (< 1 n)
           (let try ((d 2)) (or (< n (* d d)) (and (not (= (remainder n d) 0)) (try (+ d 1)))))))
    (define (shape size kind)
      (case kind
        ((0 1) (list 'square size))
        ((2) (list 'oblong size (+ size 2)))
        (else (list 'triangle size (+ size 2)))))
    (define (area figure)
      (let ((sides (cons (car (cdr figure)) (cdr (cdr figure)))))
        (case (car figure)
          ((square) (* (car sides) (car (cdr figure))))
          ((oblong box) (* (car sides) (car (cdr sides))))
          (else (quotient (* (car sides) (car (cdr sides))) 2)))))
    (define (place item items)
      (cond ((null? items) (list item))
            ((and (not (null? items)) (< item (car items)))
             (cons (car items) (place item (cdr items))))
            (else (cons item items))))
    (define (order items) (reduce place '() items))
    (define (leap? year)
      (and (= (remainder year 4) 0) (or (< 0 (remainder year 100)) (= (remainder year 400) 0))))
    (define (days month year)
      (case month ((4 6 9 11) 30) ((2) (if (leap? year) 29 28)) (else 31)))))

(define (compile-and-check)
  (set! tallies '())
  (let* ((plain (convert (rename source '()) (lambda (answer) (list 'halt answer))))
         (before (cons (term-size plain) (run plain)))
         (optimized (optimize plain)))
    (analyze! optimized)
    (let*-values (((safe unsafe) (count-checks optimized))
                  ((closures slots) (lay-out-closures optimized))
                  ((registers moves) (allocate-registers optimized)))
      (list before
            (cons (term-size optimized) (run optimized))
            tallies
            (list safe unsafe (count-known-calls optimized) closures slots registers moves)))))

(define (main repeats)
  (do ((left repeats (- left 1))
       (results '() (compile-and-check)))
      ((= left 0) (for-each (lambda (result) (write result) (newline)) results))))

(main (string->number "70"))

;; Output:
;; (277 (260 143 8 28) 3154)
;; (162 (260 143 8 28) 2258)
;; ((select . 5) (common . 5) (dead . 2) (branch . 10) (identity . 2) (inline . 35) (fold . 14))
;; (84 26 40 22 42 6 68)
