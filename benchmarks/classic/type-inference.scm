;;; The front end of a small ML: desugaring, dependency analysis, Hindley-Milner type inference by
;;; destructive unification, with data types, equality types, references and extensible records,
;;; and checks for missing and useless patterns. It checks a library, and some wrong programs.
(import (scheme base) (scheme cxr) (scheme write))

;;; Lists

(define (fold-left f result items)
  (if (null? items) result (fold-left f (f result (car items)) (cdr items))))

(define (fold-right f result items)
  (if (null? items) result (f (car items) (fold-right f result (cdr items)))))

(define (filter wanted? items)
  (cond ((null? items) '())
        ((wanted? (car items)) (cons (car items) (filter wanted? (cdr items))))
        (else (filter wanted? (cdr items)))))

(define (any f items)
  (and (pair? items) (or (f (car items)) (any f (cdr items)))))

(define (append-map f items)
  (if (null? items) '() (append (f (car items)) (append-map f (cdr items)))))

(define (map-in-order f items)
  (if (null? items)
      '()
      (let ((first (f (car items))))
        (cons first (map-in-order f (cdr items))))))

(define (union a b)
  (fold-left (lambda (set item) (if (memq item set) set (cons item set))) b a))

(define (difference a b)
  (filter (lambda (item) (not (memq item b))) a))

;;; Types

;; A variable's level is the depth of the let that may generalize it.
(define-record-type type-variable
  (make-type-variable link level equality?)
  type-variable?
  (link variable-link set-variable-link!)
  (level variable-level set-variable-level!)
  (equality? variable-equality? set-variable-equality!))

(define-record-type compound
  (make-compound name arguments)
  compound?
  (name compound-name)
  (arguments compound-arguments))

;; One field of a record type, and the row of the remaining fields.
(define-record-type row
  (make-row label field rest)
  row?
  (label row-label)
  (field row-field)
  (rest row-rest))

(define-record-type complaint
  (make-complaint reason details)
  complaint?
  (reason complaint-reason)
  (details complaint-details))

(define (complain reason . details) (raise (make-complaint reason details)))

(define generic-level 1000000)
(define (fresh level) (make-type-variable #f level #f))
(define (type name . arguments) (make-compound name arguments))
(define (function-type from to) (type '-> from to))
(define integer-type (type 'integer))
(define boolean-type (type 'boolean))
(define string-type (type 'string))
(define empty-row (type 'empty))

(define (prune t)
  (if (and (type-variable? t) (variable-link t))
      (let ((end (prune (variable-link t))))
        (set-variable-link! t end)
        end)
      t))

(define (for-each-part visit t)
  (cond ((compound? t) (for-each visit (compound-arguments t)))
        ((row? t) (visit (row-field t)) (visit (row-rest t)))))

;; Names the variables a, b, c and so on, with "eq-" before those that need equality.
(define (type->form t)
  (define names '())
  (define (name-of variable)
    (cond ((assq variable names) => cdr)
          (else
           (let* ((letter (string (integer->char (+ 97 (modulo (length names) 26)))))
                  (name (string->symbol
                         (if (variable-equality? variable) (string-append "eq-" letter) letter))))
             (set! names (cons (cons variable name) names))
             name))))
  (let convert ((t t))
    (let ((t (prune t)))
      (cond ((type-variable? t) (name-of t))
            ((row? t) (cons (row-label t) (map-in-order convert (list (row-field t) (row-rest t)))))
            ((null? (compound-arguments t)) (compound-name t))
            (else (cons (compound-name t) (map-in-order convert (compound-arguments t))))))))

;; Reads a written type. Variables is an association list from names to types.
(define (form->type form variables)
  (define (convert form)
    (cond ((symbol? form) (cond ((assq form variables) => cdr) (else (type form))))
          ((not (eq? (car form) '->)) (make-compound (car form) (map convert (cdr form))))
          ((null? (cddr form)) (convert (cadr form)))
          (else (function-type (convert (cadr form)) (convert (cons '-> (cddr form)))))))
  (convert form))

(define (generic-variables names)
  (map (lambda (name) (cons name (make-type-variable #f generic-level (eq? name 'eq-a)))) names))

;;; Unification

(define unifications 0)

(define (bind-variable! variable t)
  (let visit ((part t))
    (let ((part (prune part)))
      (cond ((eq? part variable) (complain 'circular (type->form t)))
            ((type-variable? part)
             (set-variable-level! part (min (variable-level part) (variable-level variable)))
             (when (variable-equality? variable) (set-variable-equality! part #t)))
            ((and (variable-equality? variable) (compound? part) (eq? (compound-name part) '->))
             (complain 'no-equality (type->form part)))
            (else (for-each-part visit part)))))
  (set-variable-link! variable t))

;; Returns the type of the row's field with this label, and the row without that field.
(define (extract-field label t)
  (let ((t (prune t)))
    (cond ((type-variable? t)
           (let ((field (fresh (variable-level t))) (rest (fresh (variable-level t))))
             (bind-variable! t (make-row label field rest))
             (values field rest)))
          ((not (row? t)) (complain 'no-field label))
          ((eq? (row-label t) label) (values (row-field t) (row-rest t)))
          (else
           (let-values (((field rest) (extract-field label (row-rest t))))
             (values field (make-row (row-label t) (row-field t) rest)))))))

(define (unify! a b)
  (set! unifications (+ unifications 1))
  (let ((a (prune a)) (b (prune b)))
    (cond ((eq? a b))
          ((type-variable? a) (bind-variable! a b))
          ((type-variable? b) (bind-variable! b a))
          ((row? a)
           (let-values (((field rest) (extract-field (row-label a) b)))
             (unify! (row-field a) field)
             (unify! (row-rest a) rest)))
          ((row? b) (unify! b a))
          ((and (eq? (compound-name a) (compound-name b))
                (= (length (compound-arguments a)) (length (compound-arguments b))))
           (for-each unify! (compound-arguments a) (compound-arguments b)))
          (else (complain 'mismatch (type->form a) (type->form b))))))

;; The type of an expression that might make a reference must keep its variables as they are.
(define (generalize! t level safe?)
  (let visit ((t t))
    (let ((t (prune t)))
      (cond ((not (type-variable? t)) (for-each-part visit t))
            ((> (variable-level t) level)
             (set-variable-level! t (if safe? generic-level level)))))))

(define (instantiate scheme level)
  (define copies '())
  (let copy ((t scheme))
    (let ((t (prune t)))
      (cond ((row? t) (make-row (row-label t) (copy (row-field t)) (copy (row-rest t))))
            ((compound? t)
             (if (null? (compound-arguments t))
                 t
                 (make-compound (compound-name t) (map copy (compound-arguments t)))))
            ((< (variable-level t) generic-level) t)
            ((assq t copies) => cdr)
            (else
             (let ((new (make-type-variable #f level (variable-equality? t))))
               (set! copies (cons (cons t new) copies))
               new))))))

;;; Data types

;; The family lists the names of all the constructors of the same type.
(define-record-type constructor
  (make-constructor arity scheme family)
  constructor?
  (arity constructor-arity)
  (scheme constructor-scheme)
  (family constructor-family))

(define constructors '())

(define (find-constructor name)
  (cond ((assq name constructors) => cdr) (else #f)))

;; A declaration is ((name parameter ...) (constructor field-type ...) ...).
(define (declare-data! declaration)
  (let ((head (car declaration)) (family (map car (cdr declaration))))
    (for-each (lambda (variant)
                (let ((scheme (form->type `(-> ,@(cdr variant) ,head)
                                          (generic-variables (cdr head)))))
                  (set! constructors
                        (cons (cons (car variant)
                                    (make-constructor (length (cdr variant)) scheme family))
                              constructors))))
              (cdr declaration))))

;;; Desugaring. The core has constant, variable, function, call, if, let, letrec, match, select,
;;; extend, empty-record and the. A pattern is a symbol, an integer or (constructor pattern ...).

(define (desugar-pattern form)
  (cond ((symbol? form) (if (find-constructor form) (list form) form))
        ((not (pair? form)) form)
        ((eq? (car form) 'list)
         (fold-right (lambda (item rest) `(cons ,(desugar-pattern item) ,rest)) '(nil) (cdr form)))
        (else (cons (car form) (map desugar-pattern (cdr form))))))

(define (desugar-binding binding)
  (if (pair? (car binding))
      (list (caar binding) (desugar `(lambda ,(cdar binding) ,(cadr binding))))
      (list (car binding) (desugar (cadr binding)))))

(define (desugar form)
  (cond ((symbol? form) `(variable ,form))
        ((number? form) `(constant ,integer-type))
        ((string? form) `(constant ,string-type))
        ((boolean? form) `(constant ,boolean-type))
        (else
         (case (car form)
           ((lambda)
            (fold-right (lambda (name body) `(function ,name ,body))
                        (desugar (caddr form))
                        (cadr form)))
           ((let)
            (fold-right (lambda (binding body) `(let ,@(desugar-binding binding) ,body))
                        (desugar (caddr form))
                        (cadr form)))
           ((letrec) `(letrec ,(map desugar-binding (cadr form)) ,(desugar (caddr form))))
           ((if) `(if ,@(map desugar (cdr form))))
           ((and) (desugar `(if ,(cadr form) ,(caddr form) #f)))
           ((or) (desugar `(if ,(cadr form) #t ,(caddr form))))
           ((cond)
            (desugar (if (eq? (caadr form) 'else)
                         (cadadr form)
                         `(if ,@(cadr form) (cond ,@(cddr form))))))
           ((list) (desugar (fold-right (lambda (item rest) `(cons ,item ,rest)) 'nil (cdr form))))
           ((match)
            `(match ,(desugar (cadr form))
                    ,@(map (lambda (clause)
                             (list (desugar-pattern (car clause)) (desugar (cadr clause))))
                           (cddr form))))
           ((begin)
            (if (null? (cddr form))
                (desugar (cadr form))
                `(let _ ,(desugar (cadr form)) ,(desugar `(begin ,@(cddr form))))))
           ((the) `(the ,(cadr form) ,(desugar (caddr form))))
           ((get) `(select ,(caddr form) ,(desugar (cadr form))))
           ((record)
            (fold-right (lambda (field rest) `(extend ,(car field) ,(desugar (cadr field)) ,rest))
                        '(empty-record)
                        (cdr form)))
           (else (fold-left (lambda (callee argument) `(call ,callee ,(desugar argument)))
                            (desugar (car form))
                            (cdr form)))))))

;;; Dependency analysis

(define (pattern-variables pattern)
  (cond ((symbol? pattern) (list pattern))
        ((pair? pattern) (append-map pattern-variables (cdr pattern)))
        (else '())))

(define (free-variables e)
  (define (of-all expressions) (fold-left union '() (map free-variables expressions)))
  (case (car e)
    ((constant empty-record) '())
    ((variable) (cdr e))
    ((function) (difference (free-variables (caddr e)) (list (cadr e))))
    ((call if) (of-all (cdr e)))
    ((select extend the) (of-all (cddr e)))
    ((let) (union (free-variables (caddr e))
                  (difference (free-variables (cadddr e)) (list (cadr e)))))
    ((letrec) (difference (of-all (cons (caddr e) (map cadr (cadr e)))) (map car (cadr e))))
    ((match)
     (fold-left (lambda (set clause)
                  (union (difference (free-variables (cadr clause))
                                     (pattern-variables (car clause)))
                         set))
                (free-variables (cadr e))
                (cddr e)))
    (else (error "Unknown expression" e))))

;; Splits bindings into groups that are mutually recursive, each after those that it uses.
(define (binding-groups bindings)
  (define uses
    (map (lambda (binding)
           (cons (car binding)
                 (filter (lambda (name) (assq name bindings)) (free-variables (cadr binding)))))
         bindings))
  (define (used-by name) (cdr (assq name uses)))
  (define (users-of name) (map car (filter (lambda (entry) (memq name (cdr entry))) uses)))
  (define seen '())
  (define (search neighbours names finished)
    (fold-left (lambda (finished name)
                 (cond ((memq name seen) finished)
                       (else (set! seen (cons name seen))
                             (cons name (search neighbours (neighbours name) finished)))))
               finished
               names))
  (let ((order (search users-of (map car bindings) '())))
    (set! seen '())
    (map (lambda (group) (map (lambda (name) (assq name bindings)) group))
         (filter pair? (map-in-order (lambda (name) (search used-by (list name) '())) order)))))

;;; Exhaustiveness. A matrix is a list of rows of patterns.

(define (wildcards count) (make-list count '_))

(define (specialize name arity matrix)
  (append-map (lambda (patterns)
                (let ((first (car patterns)))
                  (cond ((symbol? first) (list (append (wildcards arity) (cdr patterns))))
                        ((eq? (car first) name) (list (append (cdr first) (cdr patterns))))
                        (else '()))))
              matrix))

;; Returns a row of this width that no row of the matrix matches, or #f.
(define (unmatched matrix width)
  (define (starting-with name)
    (let* ((arity (constructor-arity (find-constructor name)))
           (example (unmatched (specialize name arity matrix) (+ arity width -1))))
      (and example
           (let split ((count arity) (taken '()) (rest example))
             (if (= count 0)
                 (cons (cons name (reverse taken)) rest)
                 (split (- count 1) (cons (car rest) taken) (cdr rest)))))))
  (cond ((null? matrix) (wildcards width))
        ((= width 0) #f)
        ((any (lambda (patterns) (and (pair? (car patterns)) (caar patterns))) matrix)
         => (lambda (name) (any starting-with (constructor-family (find-constructor name)))))
        (else
         (let* ((general (filter (lambda (patterns) (symbol? (car patterns))) matrix))
                (example (unmatched (map cdr general) (- width 1))))
           (and example (cons '_ example))))))

;; Is there a value that this row matches, and that no row of the matrix does?
(define (useful? patterns matrix)
  (define (rows-for literal)
    (map cdr (filter (lambda (other) (or (symbol? (car other)) (eqv? (car other) literal)))
                     matrix)))
  (define (useful-as? name)
    (let ((arity (constructor-arity (find-constructor name))))
      (useful? (car (specialize name arity (list patterns))) (specialize name arity matrix))))
  (cond ((null? matrix) #t)
        ((null? patterns) #f)
        ((pair? (car patterns)) (useful-as? (caar patterns)))
        ((any (lambda (other) (and (pair? (car other)) (caar other))) matrix)
         => (lambda (name) (any useful-as? (constructor-family (find-constructor name)))))
        (else (useful? (cdr patterns) (rows-for (car patterns))))))

(define (check-patterns patterns)
  (let loop ((rest patterns) (matrix '()))
    (cond ((null? rest)
           (let ((example (unmatched matrix 1)))
             (when example (complain 'unmatched (car example)))))
          ((useful? (list (car rest)) matrix) (loop (cdr rest) (cons (list (car rest)) matrix)))
          (else (complain 'useless (car rest))))))

;;; Inference. An environment is an association list from names to type schemes.

(define (value? e)
  (case (car e)
    ((constant variable function empty-record) #t)
    ((the select) (value? (caddr e)))
    ((extend) (and (value? (caddr e)) (value? (cadddr e))))
    ((call) (let constructs? ((e e))
              (case (car e)
                ((call) (and (value? (caddr e)) (constructs? (cadr e))))
                ((variable) (and (find-constructor (cadr e)) #t))
                (else #f))))
    (else #f)))

;; The variables of a declared type must stay distinct, and free of the enclosing expression.
(define (infer-declared form e environment level)
  (let ((variables (map (lambda (name) (cons name (fresh (+ level 1)))) '(a b c))))
    (unify! (form->type form variables) (infer e environment (+ level 1)))
    (fold-left (lambda (seen entry)
                 (let ((t (prune (cdr entry))))
                   (if (and (type-variable? t) (> (variable-level t) level) (not (memq t seen)))
                       (cons t seen)
                       (complain 'too-general (car entry)))))
               '()
               variables)
    (instantiate (form->type form (generic-variables '(a b c))) level)))

(define (infer-pattern pattern expected environment level)
  (cond ((eq? pattern '_) environment)
        ((symbol? pattern) (cons (cons pattern expected) environment))
        ((number? pattern) (unify! expected integer-type) environment)
        (else
         (let ((found (or (find-constructor (car pattern)) (complain 'unbound (car pattern)))))
           (unless (= (constructor-arity found) (length (cdr pattern)))
             (complain 'arity (car pattern)))
           (let loop ((parts (cdr pattern))
                      (t (instantiate (constructor-scheme found) level))
                      (environment environment))
             (cond ((null? parts) (unify! expected t) environment)
                   (else
                    (loop (cdr parts)
                          (cadr (compound-arguments t))
                          (infer-pattern (car parts) (car (compound-arguments t))
                                         environment level)))))))))

(define (infer-match subject clauses environment level)
  (let ((result (fresh level)))
    (for-each (lambda (clause)
                (let ((inner (infer-pattern (car clause) subject environment level)))
                  (unify! result (infer (cadr clause) inner level))))
              clauses)
    (check-patterns (map car clauses))
    result))

(define (infer-bindings bindings environment level)
  (fold-left (lambda (environment group)
               (let* ((types (map (lambda (binding) (fresh (+ level 1))) group))
                      (inner (append (map cons (map car group) types) environment)))
                 (for-each (lambda (binding t) (unify! t (infer (cadr binding) inner (+ level 1))))
                           group types)
                 (for-each (lambda (t) (generalize! t level #t)) types)
                 inner))
             environment
             (binding-groups bindings)))

(define (infer e environment level)
  (define (recur part) (infer part environment level))
  (case (car e)
    ((constant) (cadr e))
    ((variable)
     (instantiate (cond ((assq (cadr e) environment) => cdr)
                        ((find-constructor (cadr e)) => constructor-scheme)
                        (else (complain 'unbound (cadr e))))
                  level))
    ((function)
     (let ((parameter (fresh level)))
       (function-type parameter
                      (infer (caddr e) (cons (cons (cadr e) parameter) environment) level))))
    ((call)
     (let* ((callee (recur (cadr e))) (argument (recur (caddr e))) (result (fresh level)))
       (unify! callee (function-type argument result))
       result))
    ((if)
     (unify! (recur (cadr e)) boolean-type)
     (let ((result (recur (caddr e))))
       (unify! result (recur (cadddr e)))
       result))
    ((let)
     (let ((t (infer (caddr e) environment (+ level 1))))
       (generalize! t level (value? (caddr e)))
       (infer (cadddr e) (cons (cons (cadr e) t) environment) level)))
    ((letrec) (infer (caddr e) (infer-bindings (cadr e) environment level) level))
    ((match) (infer-match (recur (cadr e)) (cddr e) environment level))
    ((the) (infer-declared (cadr e) (caddr e) environment level))
    ((empty-record) (type 'record empty-row))
    ((select)
     (let ((field (fresh level)))
       (unify! (type 'record (make-row (cadr e) field (fresh level))) (recur (caddr e)))
       field))
    ((extend)
     (let ((field (recur (caddr e))) (rest (fresh level)))
       (unify! (type 'record rest) (recur (cadddr e)))
       (type 'record (make-row (cadr e) field rest))))
    (else (error "Unknown expression" e))))

;;; The programs to check

(define data-types
  '(((list a) (nil) (cons a (list a)))
    ((option a) (none) (some a))
    ((product a b) (pair a b))
    ((colour) (red) (black))
    ((tree a b) (leaf) (node colour (tree a b) a b (tree a b)))
    ((term) (number integer) (name string) (sum term term) (local string term term))
    ((parser a) (parsing (-> (list string) (list (product a (list string))))))))

(define primitives
  '((+ (-> integer integer integer)) (- (-> integer integer integer))
    (* (-> integer integer integer)) (< (-> integer integer boolean))
    (= (-> eq-a eq-a boolean)) (digits? (-> string boolean)) (value-of (-> string integer))
    (box (-> a (reference a))) (fetch (-> (reference a) a)) (store (-> (reference a) a a))))

(define library-source
  '(((compose f g x) (f (g x)))
    ((flip f x y) (f y x))
    ((first p) (match p ((pair x _) x)))
    ((second p) (match p ((pair _ y) y)))
    ((reduce f z xs) (match xs (nil z) ((cons x rest) (f x (reduce f z rest)))))
    ((map f) (reduce (compose cons f) nil))
    (join (flip (reduce cons)))
    ((flat-map f) (compose (reduce join nil) (map f)))
    ((keep wanted) (flat-map (lambda (x) (if (wanted x) (list x) nil))))
    ((zip xs ys)
     (match (pair xs ys)
       ((pair (cons x more-xs) (cons y more-ys)) (cons (pair x y) (zip more-xs more-ys)))
       (_ nil)))
    ((look-up key entries)
     (match entries
       (nil none)
       ((cons (pair k v) rest) (if (= k key) (some v) (look-up key rest)))))
    ((odds xs) (match xs (nil nil) ((cons x rest) (cons x (evens rest)))))
    ((evens xs) (match xs (nil nil) ((cons _ rest) (odds rest))))
    ((sort before xs)
     (letrec (((merge xs ys)
               (match (pair xs ys)
                 ((pair nil _) ys)
                 ((pair _ nil) xs)
                 ((pair (cons x p) (cons y q))
                  (if (before y x) (cons y (merge xs q)) (cons x (merge p ys)))))))
       (match xs
         (nil xs)
         ((list _) xs)
         (_ (merge (sort before (odds xs)) (sort before (evens xs)))))))
    ((balance t)
     (let (((mend a x p b y q c z r d) (node red (node black a x p b) y q (node black c z r d))))
       (match t
         ((node black (node red (node red a x p b) y q c) z r d) (mend a x p b y q c z r d))
         ((node black (node red a x p (node red b y q c)) z r d) (mend a x p b y q c z r d))
         ((node black a x p (node red (node red b y q c) z r d)) (mend a x p b y q c z r d))
         ((node black a x p (node red b y q (node red c z r d))) (mend a x p b y q c z r d))
         (_ t))))
    ((insert before key value t)
     (match t
       (leaf (node red leaf key value leaf))
       ((node c left k v right)
        (cond ((before key k) (balance (node c (insert before key value left) k v right)))
              ((before k key) (balance (node c left k v (insert before key value right))))
              (else (node c left key value right))))))
    ((index before) (reduce (lambda (p) (insert before (first p) (second p))) leaf))
    ((run p) (match p ((parsing f) f)))
    ((return x) (parsing (lambda (input) (list (pair x input)))))
    ((then p f) (parsing (compose (flat-map (lambda (r) (run (f (first r)) (second r)))) (run p))))
    ((either p q) (parsing (lambda (input) (join (run p input) (run q input)))))
    ((token wanted)
     (parsing (lambda (input)
                (match input ((cons x rest) (if (wanted x) (list (pair x rest)) nil)) (nil nil)))))
    ((many p) (either (then p (lambda (x) (then (many p) (compose return (cons x))))) (return nil)))
    (operand
     (either (then (token digits?) (compose return (compose number value-of)))
             (then (token (= "(")) (lambda (open) expression))))
    (expression
     (then operand
           (lambda (x)
             (then (many (then (token (= "+")) (lambda (plus) operand)))
                   (compose return (reduce sum x))))))
    ((perhaps o f) (match o (none none) ((some x) (f x))))
    ((evaluate scope t)
     (match t
       ((number n) (some n))
       ((name s) (look-up s scope))
       ((sum a b)
        (perhaps (evaluate scope a) (lambda (x) (perhaps (evaluate scope b) (compose some (+ x))))))
       ((local s a b)
        (perhaps (evaluate scope a) (lambda (x) (evaluate (cons (pair s x) scope) b))))))
    ((area r) (* (get r width) (get r height)))
    ((widen r n) (record (height (get r height)) (width (+ n (get r width))) (was r)))
    (by-area (sort (lambda (a b) (or (< (area a) (area b)) (and (= a b) #f)))))))

(define trials
  '((lambda (words) (map (compose (evaluate nil) first) (run expression words)))
    (lambda (keys) (index < (zip keys (keep (= "x") nil))))
    (lambda (r) (get (get (widen r 1) was) label))
    (let (((a x) (pair x x)) ((b x) (a (a x))) ((c x) (b (b x))) ((d x) (c (c x))))
      (= (d 1) (d 2)))
    (the (-> (-> a b) (list a) (list b)) map)
    (the (-> (list a) (list b)) odds)
    (let ((cell (box nil))) (begin (store cell (list #t)) (map (+ 1) (fetch cell))))
    (lambda (x) (match x ((pair none _) 0) ((pair (some _) red) 1) ((pair _ black) 2) (_ 3)))
    (lambda (f) (f f))
    (look-up first (list (pair second 1)))
    (by-area (list (record (width 1) (depth 2))))
    (lambda (f) (pair (f 1) (f "one")))
    (lambda (x) (match x ((list) 0) ((cons none _) 1) ((list (some 0)) 2)))))

(define (check-everything)
  (set! constructors '())
  (for-each declare-data! data-types)
  (let* ((initial (map (lambda (entry)
                         (cons (car entry)
                               (form->type (cadr entry) (generic-variables '(a eq-a)))))
                       primitives))
         (environment (infer-bindings (map desugar-binding library-source) initial 0)))
    (map-in-order (lambda (form)
                    (guard (problem ((complaint? problem)
                                     (cons (complaint-reason problem) (complaint-details problem))))
                      (type->form (infer (desugar form) environment 0))))
                  trials)))

(define (main repeats)
  (do ((left repeats (- left 1))
       (results '() (check-everything)))
      ((= left 0)
       (for-each (lambda (result) (write result) (newline))
                 (append results (list unifications))))))

(main (string->number "90"))

;; Output:
;; (-> (list string) (list (option integer)))
;; (-> (list integer) (tree integer string))
;; (-> (record (height a (width integer (label b c)))) b)
;; boolean
;; (-> (-> a b) (-> (list a) (list b)))
;; (too-general b)
;; (mismatch integer boolean)
;; (useless _)
;; (circular (-> a b))
;; (no-equality (-> (product a b) a))
;; (no-field height)
;; (mismatch integer string)
;; (unmatched (cons (some _) _))
;; 179820
