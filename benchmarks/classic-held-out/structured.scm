;;; A small Pascal: a scanner over strings, a recursive-descent parser, a checker of scopes and
;;; types, and an interpreter that walks a tree of records. It runs a program with nested
;;; procedures, arrays and pointers, and rejects several that are wrong.
(import (scheme base) (scheme char) (scheme cxr) (scheme write))

(define-record-type mistake
  (make-mistake reason details)
  mistake?
  (reason mistake-reason)
  (details mistake-details))

(define (reject reason . details) (raise (make-mistake reason details)))

(define (map-in-order f items)
  (if (null? items)
      '()
      (let ((first (f (car items))))
        (cons first (map-in-order f (cdr items))))))

(define (position item items)
  (let loop ((rest items) (index 0))
    (cond ((null? rest) #f)
          ((eq? (car rest) item) index)
          (else (loop (cdr rest) (+ index 1))))))

;;; Scanning. A token is an integer, a symbol for a keyword or a sign, or (name . symbol).

(define keywords
  '(and array begin const div do downto else end for function if mod new nil not of or procedure
    record repeat then to type until var while write))

(define signs
  '((":=" . becomes) ("<=" . <=) (">=" . >=) ("<>" . <>) ("<" . <) (">" . >) ("=" . =) ("+" . +)
    ("-" . -) ("*" . *) ("(" . open) (")" . close) ("[" . open-index) ("]" . close-index)
    (";" . semicolon) (":" . colon) ("," . comma) ("." . dot) ("^" . arrow)))

(define (scan text)
  (define size (string-length text))
  (define (skip wanted? i)
    (if (and (< i size) (wanted? (string-ref text i))) (skip wanted? (+ i 1)) i))
  (define (sign-at i)
    (let try ((rest signs))
      (if (null? rest)
          (reject 'character (string-ref text i))
          (let ((end (+ i (string-length (caar rest)))))
            (if (and (<= end size) (string=? (substring text i end) (caar rest)))
                (values (cdar rest) end)
                (try (cdr rest)))))))
  (let loop ((i 0) (tokens '()))
    (if (>= i size)
        (reverse (cons 'finish tokens))
        (let ((c (string-ref text i)))
          (cond ((char-whitespace? c) (loop (+ i 1) tokens))
                ((char=? c #\{) (loop (+ (skip (lambda (c) (not (char=? c #\}))) i) 1) tokens))
                ((char-numeric? c)
                 (let ((end (skip char-numeric? i)))
                   (loop end (cons (string->number (substring text i end)) tokens))))
                ((char-alphabetic? c)
                 (let* ((end (skip char-alphabetic? i))
                        (word (string->symbol (string-downcase (substring text i end)))))
                   (loop end (cons (if (memq word keywords) word (cons 'name word)) tokens))))
                (else (let-values (((sign end) (sign-at i)))
                        (loop end (cons sign tokens)))))))))

;;; Parsing, into lists that begin with a symbol for their kind

(define (parse tokens)
  (define (peek) (car tokens))
  (define (next!)
    (let ((token (car tokens)))
      (set! tokens (cdr tokens))
      token))
  (define (accept! token) (and (eq? (peek) token) (next!)))
  (define (expect! token) (or (accept! token) (reject 'expected token)))
  (define (after token parser) (expect! token) (parser))
  (define (before token parser) (let ((result (parser))) (expect! token) result))
  (define (name) (if (pair? (peek)) (cdr (next!)) (reject 'expected 'name)))
  (define (separated separator parser)
    (let ((first (parser)))
      (cons first (if (accept! separator) (separated separator parser) '()))))
  (define (bracketed separator parser)
    (if (accept! 'open) (before 'close (lambda () (separated separator parser))) '()))

  (define (operations operators operand)
    (let loop ((left (operand)))
      (if (memq (peek) operators)
          (let ((operator (next!)))
            (loop (list 'binary operator left (operand))))
          left)))
  (define (expression) (operations '(= <> < <= > >=) sum))
  (define (sum) (operations '(+ - or) term))
  (define (term) (operations '(* div mod and) factor))
  (define (factor)
    (cond ((number? (peek)) (list 'number (next!)))
          ((accept! 'nil) '(nil))
          ((accept! '-) (list 'binary '- '(number 0) (factor)))
          ((accept! 'not) (list 'binary '= '(name false) (factor)))
          ((accept! 'open) (before 'close expression))
          (else (designator))))
  (define (designator)
    (let ((head (name)))
      (if (eq? (peek) 'open)
          (list 'call head (bracketed 'comma expression))
          (let loop ((base (list 'name head)))
            (cond ((accept! 'open-index) (loop (list 'index base (before 'close-index expression))))
                  ((accept! 'dot) (loop (list 'field base (name))))
                  ((accept! 'arrow) (loop (list 'follow base)))
                  (else base))))))

  (define (statements closer)
    (cons 'block (before closer (lambda () (separated 'semicolon statement)))))
  (define (statement)
    (cond ((accept! 'begin) (statements 'end))
          ((accept! 'if)
           (let* ((test (expression)) (yes (after 'then statement)))
             (list 'if test yes (if (accept! 'else) (statement) '(block)))))
          ((accept! 'while) (let ((test (expression))) (list 'while test (after 'do statement))))
          ((accept! 'repeat) (let ((body (statements 'until))) (list 'repeat body (expression))))
          ((accept! 'for)
           (let* ((counter (designator))
                  (from (after 'becomes expression))
                  (step (if (accept! 'downto) -1 (and (expect! 'to) 1)))
                  (to (expression)))
             (list 'for counter from to step (after 'do statement))))
          ((accept! 'new) (expect! 'open) (list 'new (before 'close designator)))
          ((accept! 'write) (cons 'write (bracketed 'comma expression)))
          ((pair? (peek))
           (let ((target (designator)))
             (if (accept! 'becomes) (list 'assign target (expression)) target)))
          (else '(block))))

  (define (type)
    (cond ((accept! 'arrow) (list 'pointer (name)))
          ((accept! 'array)
           (expect! 'open-index)
           (let ((size (before 'close-index expression)))
             (list 'array size (after 'of type))))
          ((accept! 'record)
           (cons 'record (apply append (before 'end (lambda () (separated 'semicolon group))))))
          (else (list 'named (name)))))
  ;; Reads "a, b: t", and gives (name type by-reference?) for each name.
  (define (group)
    (let* ((by-reference? (accept! 'var)) (names (separated 'comma name)) (t (after 'colon type)))
      (map (lambda (name) (list name t by-reference?)) names)))
  (define (section kind parser)
    (if (pair? (peek))
        (let ((first (before 'semicolon parser)))
          (cons (cons kind first) (section kind parser)))
        '()))
  (define (equation parser)
    (lambda () (let ((left (name))) (list left (after '= parser)))))
  (define (heading-and-block function?)
    (let* ((title (name))
           (parameters (apply append (bracketed 'semicolon group)))
           (result (and function? (after 'colon type))))
      (expect! 'semicolon)
      (list 'routine title parameters result (before 'semicolon block))))
  (define (block)
    (let loop ((declarations '()))
      (define (more new) (loop (append declarations new)))
      (case (next!)
        ((const) (more (section 'constant (equation expression))))
        ((type) (more (section 'type (equation type))))
        ((var) (more (section 'variables group)))
        ((procedure) (more (list (heading-and-block #f))))
        ((function) (more (list (heading-and-block #t))))
        ((begin) (cons declarations (statements 'end)))
        (else (reject 'expected 'begin)))))
  (before 'dot block))

;;; The checked tree

(define-record-type literal
  (make-literal value)
  literal?
  (value literal-value))

;; A slot of the frame that is so many static links away. An indirect one holds (vector . index).
(define-record-type local
  (make-local hops slot indirect?)
  local?
  (hops local-hops)
  (slot local-slot)
  (indirect? local-indirect?))

;; An element of an array or a field of a record, both of which are vectors.
(define-record-type element
  (make-element base index)
  element?
  (base element-base)
  (index element-index))

(define-record-type operation
  (make-operation operator left right)
  operation?
  (operator operation-operator)
  (left operation-left)
  (right operation-right))

(define-record-type invocation
  (make-invocation target hops arguments)
  invocation?
  (target invocation-target)
  (hops invocation-hops)
  (arguments invocation-arguments))

(define-record-type address
  (make-address place)
  address?
  (place address-place))

(define-record-type allocation
  (make-allocation type)
  allocation?
  (type allocation-type))

(define-record-type assignment
  (make-assignment place value)
  assignment?
  (place assignment-place)
  (value assignment-value))

(define-record-type choice
  (make-choice test yes no)
  choice?
  (test choice-test)
  (yes choice-yes)
  (no choice-no))

(define-record-type iteration
  (make-iteration test body)
  iteration?
  (test iteration-test)
  (body iteration-body))

(define-record-type counting
  (make-counting counter from to step body)
  counting?
  (counter counting-counter)
  (from counting-from)
  (to counting-to)
  (step counting-step)
  (body counting-body))

(define-record-type printing
  (make-printing items)
  printing?
  (items printing-items))

;; A frame holds the static link, the result, the parameters and then the other variables.
(define-record-type routine
  (make-routine level parameters result variable-types frame-size body)
  routine?
  (level routine-level)
  (parameters routine-parameters)
  (result routine-result)
  (variable-types routine-variable-types set-routine-variable-types!)
  (frame-size routine-frame-size set-routine-frame-size!)
  (body routine-body set-routine-body!))

;;; Checking. A type is integer, boolean, null, (array size type), (record names types) or
;;; (pointer . promise). A scope is an association list from names to (constant value type),
;;; (type type), (variable level slot type by-reference?) or (routine routine).

(define standard-scope
  '((integer type integer) (boolean type boolean)
    (true constant #t boolean) (false constant #f boolean)))

(define (meaning name scope . kinds)
  (let ((entry (assq name scope)))
    (cond ((not entry) (reject 'undeclared name))
          ((memq (cadr entry) kinds) (cdr entry))
          (else (reject 'misused name)))))

(define (kind-of type) (if (pair? type) (car type) type))
(define (pointer-target type) ((cdr type)))

(define (require-kind kind type)
  (unless (eq? (kind-of type) kind) (reject 'mismatch kind (kind-of type))))

(define (compatible? wanted found)
  (or (eq? wanted found)
      (and (eq? (kind-of wanted) 'pointer)
           (or (eq? found 'null)
               (and (eq? (kind-of found) 'pointer)
                    (eq? (pointer-target wanted) (pointer-target found)))))))

;; A pointer's target may be declared later, so it is looked up when it is needed.
(define (check-type form current-scope)
  (case (car form)
    ((named) (cadr (meaning (cadr form) (current-scope) 'type)))
    ((pointer) (cons 'pointer (lambda () (check-type (list 'named (cadr form)) current-scope))))
    ((array) (list 'array
                   (constant-value (cadr form) (current-scope))
                   (check-type (caddr form) current-scope)))
    ((record) (list 'record
                    (map car (cdr form))
                    (map (lambda (field) (check-type (cadr field) current-scope)) (cdr form))))))

(define (constant-value form scope)
  (let ((node (check-as 'integer form scope 0)))
    (if (literal? node) (literal-value node) (reject 'not-constant))))

(define (check-as wanted form scope level)
  (let-values (((node type) (check-expression form scope level)))
    (if (compatible? wanted type) node (reject 'mismatch (kind-of wanted) (kind-of type)))))

(define (check-binary operator left-form right-form scope level)
  (let*-values (((left type) (check-expression left-form scope level))
                ((right) (check-as type right-form scope level))
                ((node) (make-operation operator left right)))
    (case operator
      ((and or) (require-kind 'boolean type))
      ((= <>) (when (memq (kind-of type) '(array record)) (reject 'incomparable)))
      (else (require-kind 'integer type)))
    (values (if (and (literal? left) (literal? right)) (make-literal (evaluate node #f)) node)
            (if (memq operator '(+ - * div mod)) 'integer 'boolean))))

(define (check-call name forms scope level)
  (let ((target (cadr (meaning name scope 'routine))))
    (define (check-argument form parameter)
      (if (caddr parameter)
          (let-values (((place type) (check-place form scope level)))
            (unless (compatible? (cadr parameter) type) (reject 'mismatch (car parameter)))
            (make-address place))
          (check-as (cadr parameter) form scope level)))
    (unless (= (length forms) (length (routine-parameters target))) (reject 'arguments name))
    (values (make-invocation target
                             (- level (routine-level target) -1)
                             (map check-argument forms (routine-parameters target)))
            (routine-result target))))

(define (check-expression form scope level)
  (case (car form)
    ((number) (values (make-literal (cadr form)) 'integer))
    ((nil) (values (make-literal #f) 'null))
    ((binary) (check-binary (cadr form) (caddr form) (cadddr form) scope level))
    ((call) (check-call (cadr form) (caddr form) scope level))
    ((name)
     (let ((found (meaning (cadr form) scope 'constant 'variable 'routine)))
       (case (car found)
         ((constant) (values (make-literal (cadr found)) (caddr found)))
         ((routine) (check-call (cadr form) '() scope level))
         (else (apply (lambda (home slot type by-reference?)
                        (values (make-local (- level home) slot by-reference?) type))
                      (cdr found))))))
    (else
     (let-values (((base type) (check-expression (cadr form) scope level)))
       (case (car form)
         ((follow) (require-kind 'pointer type) (values base (pointer-target type)))
         ((index)
          (require-kind 'array type)
          (values (make-element base (check-as 'integer (caddr form) scope level)) (caddr type)))
         ((field)
          (require-kind 'record type)
          (let ((index (or (position (caddr form) (cadr type)) (reject 'no-field (caddr form)))))
            (values (make-element base (make-literal index)) (list-ref (caddr type) index)))))))))

(define (check-place form scope level)
  (let-values (((node type) (check-expression form scope level)))
    (if (or (local? node) (element? node)) (values node type) (reject 'not-a-variable))))

;; A list of statements stands for their sequence.
(define (check-statement form scope level)
  (define (recur form) (check-statement form scope level))
  (define (as type form) (check-as type form scope level))
  (case (car form)
    ((block) (map-in-order recur (cdr form)))
    ((if) (make-choice (as 'boolean (cadr form)) (recur (caddr form)) (recur (cadddr form))))
    ((while) (make-iteration (as 'boolean (cadr form)) (recur (caddr form))))
    ((repeat) (recur `(block ,(cadr form)
                             (while (binary = (name false) ,(caddr form)) ,(cadr form)))))
    ((write) (make-printing (map (lambda (item) (as 'integer item)) (cdr form))))
    ((assign new for)
     (let-values (((place type) (check-place (cadr form) scope level)))
       (case (car form)
         ((assign)
          (when (memq (kind-of type) '(array record)) (reject 'whole-assignment))
          (make-assignment place (as type (caddr form))))
         ((new)
          (require-kind 'pointer type)
          (make-assignment place (make-allocation (pointer-target type))))
         (else
          (require-kind 'integer type)
          (apply (lambda (from to step body)
                   (make-counting place (as 'integer from) (as 'integer to) step (recur body)))
                 (cddr form))))))
    (else (let-values (((node type) (check-expression form scope level)))
            (if type (reject 'value-unused) node)))))

(define (check-routine! this block outer-scope)
  (define scope outer-scope)
  (define level (routine-level this))
  (define slots 1)
  (define variable-types '())
  (define (current-scope) scope)
  (define (declare! name . details)
    (let search ((rest scope))
      (cond ((eq? rest outer-scope) (set! scope (cons (cons name details) scope)))
            ((eq? (caar rest) name) (reject 'declared-twice name))
            (else (search (cdr rest))))))
  (define (declare-variable! name type by-reference?)
    (declare! name 'variable level slots type by-reference?)
    (set! slots (+ slots 1)))
  (define (typed entry) (list (car entry) (check-type (cadr entry) current-scope) (caddr entry)))
  (define (declare-routine! name parameters result block)
    (let ((inner (make-routine (+ level 1) (map typed parameters)
                               (and result (check-type result current-scope)) '() 0 '())))
      (declare! name 'routine inner)
      (check-routine! inner block scope)))
  (declare-variable! 'result (routine-result this) #f)
  (for-each (lambda (entry) (apply declare-variable! entry)) (routine-parameters this))
  (for-each (lambda (form)
              (case (car form)
                ((constant)
                 (declare! (cadr form) 'constant (constant-value (caddr form) scope) 'integer))
                ((type) (declare! (cadr form) 'type (check-type (caddr form) current-scope)))
                ((routine) (apply declare-routine! (cdr form)))
                ((variables)
                 (for-each (lambda (entry)
                             (apply declare-variable! entry)
                             (set! variable-types (cons (cadr entry) variable-types)))
                           (map typed (cdr form))))))
            (car block))
  (set-routine-variable-types! this (reverse variable-types))
  (set-routine-frame-size! this slots)
  (set-routine-body! this (check-statement (cdr block) scope level)))

;;; Running

(define printed '())

(define (initial-value type)
  (case (kind-of type)
    ((integer) 0)
    ((array) (let ((items (make-vector (cadr type))))
               (do ((i 0 (+ i 1))) ((= i (cadr type)) items)
                 (vector-set! items i (initial-value (caddr type))))))
    ((record) (list->vector (map initial-value (caddr type))))
    (else #f)))

(define (enclosing frame hops)
  (if (= hops 0) frame (enclosing (vector-ref frame 0) (- hops 1))))

;; Returns the vector and the index at which a variable or an element lies.
(define (locate place frame)
  (if (local? place)
      (let ((home (enclosing frame (local-hops place))))
        (if (local-indirect? place)
            (let ((reference (vector-ref home (local-slot place))))
              (values (car reference) (cdr reference)))
            (values home (local-slot place))))
      (let* ((base (or (evaluate (element-base place) frame) (reject 'nil-pointer)))
             (index (evaluate (element-index place) frame)))
        (unless (< -1 index (vector-length base)) (reject 'out-of-range index))
        (values base index))))

(define (operate operator a b)
  (case operator
    ((+) (+ a b))
    ((-) (- a b))
    ((=) (eqv? a b))
    ((<) (< a b))
    ((>) (> a b))
    ((<=) (<= a b))
    ((>=) (>= a b))
    ((<>) (not (eqv? a b)))
    ((*) (* a b))
    (else (cond ((= b 0) (reject 'division-by-zero))
                ((eq? operator 'div) (quotient a b))
                (else (modulo a b))))))

(define (invoke target link arguments caller)
  (let ((frame (make-vector (routine-frame-size target) #f)))
    (vector-set! frame 0 link)
    (let fill ((slot 2) (arguments arguments) (types (routine-variable-types target)))
      (cond ((pair? arguments)
             (vector-set! frame slot (evaluate (car arguments) caller))
             (fill (+ slot 1) (cdr arguments) types))
            ((pair? types)
             (vector-set! frame slot (initial-value (car types)))
             (fill (+ slot 1) '() (cdr types)))))
    (execute (routine-body target) frame)
    (vector-ref frame 1)))

(define (evaluate node frame)
  (cond ((or (local? node) (element? node))
         (let-values (((home index) (locate node frame)))
           (vector-ref home index)))
        ((literal? node) (literal-value node))
        ((operation? node)
         (let ((left (evaluate (operation-left node) frame)))
           (case (operation-operator node)
             ((and) (and left (evaluate (operation-right node) frame)))
             ((or) (or left (evaluate (operation-right node) frame)))
             (else
              (operate (operation-operator node) left (evaluate (operation-right node) frame))))))
        ((invocation? node)
         (invoke (invocation-target node)
                 (enclosing frame (invocation-hops node))
                 (invocation-arguments node)
                 frame))
        ((address? node) (call-with-values (lambda () (locate (address-place node) frame)) cons))
        (else (initial-value (allocation-type node)))))

(define (execute node frame)
  (cond ((assignment? node)
         (let-values (((home index) (locate (assignment-place node) frame)))
           (vector-set! home index (evaluate (assignment-value node) frame))))
        ((pair? node) (execute (car node) frame) (execute (cdr node) frame))
        ((null? node))
        ((choice? node)
         (execute (if (evaluate (choice-test node) frame) (choice-yes node) (choice-no node))
                  frame))
        ((iteration? node)
         (do () ((not (evaluate (iteration-test node) frame)))
           (execute (iteration-body node) frame)))
        ((counting? node)
         (let*-values (((home index) (locate (counting-counter node) frame))
                       ((from) (evaluate (counting-from node) frame))
                       ((to) (evaluate (counting-to node) frame)))
           (do ((i from (+ i (counting-step node))))
               ((if (> (counting-step node) 0) (> i to) (< i to)))
             (vector-set! home index i)
             (execute (counting-body node) frame))))
        ((printing? node)
         (set! printed (cons (map-in-order (lambda (item) (evaluate item frame))
                                           (printing-items node))
                             printed)))
        (else (evaluate node frame))))

(define (run text)
  (set! printed '())
  (guard (problem ((mistake? problem) (cons (mistake-reason problem) (mistake-details problem))))
    (let ((program (make-routine 0 '() #f '() 0 '())))
      (check-routine! program (parse (scan text)) standard-scope)
      (invoke program #f '() #f)
      (reverse printed))))

;;; The programs

(define sample "
  type link = ^node;
       node = record key, count: integer; left, right: link end;
       table = array [size] of integer;
  var seed, i: integer; numbers: table; root: link;

  function random(limit: integer): integer;
  begin seed := seed * 75 mod 65537; result := seed mod limit end;

  procedure sort(var items: table);
    procedure swap(var a, b: integer);
    var kept: integer;
    begin kept := a; a := b; b := kept end;
    procedure part(low, high: integer);
    var i, j, pivot: integer;
    begin
      i := low; j := high; pivot := items[(low + high) div 2];
      repeat
        while items[i] < pivot do i := i + 1;
        while items[j] > pivot do j := j - 1;
        if i <= j then begin swap(items[i], items[j]); i := i + 1; j := j - 1 end
      until i > j;
      if low < j then part(low, j);
      if i < high then part(i, high)
    end;
  begin part(0, size - 1) end;

  procedure insert(var tree: link; key: integer);
  begin
    if tree = nil then begin new(tree); tree^.key := key end;
    if key < tree^.key then insert(tree^.left, key)
    else if key > tree^.key then insert(tree^.right, key)
    else tree^.count := tree^.count + 1
  end;

  function weight(tree: link; depth: integer): integer;
  begin
    if tree = nil then result := 0
    else result := depth * tree^.count + weight(tree^.left, depth + 1)
                   + weight(tree^.right, depth + 1)
  end;

  { The most that a knapsack can be worth, given twenty random things. }
  function pack: integer;
  var best: table; thing, room, bulk, worth: integer;
  begin
    for thing := 1 to 20 do begin
      bulk := 1 + random(size div 4); worth := random(100);
      for room := size - 1 downto bulk do
        if not (best[room] >= best[room - bulk] + worth) and (worth > 0) then
          best[room] := best[room - bulk] + worth
    end;
    result := best[size - 1]
  end;

  begin
    seed := 1970;
    for i := 0 to size - 1 do begin numbers[i] := random(5000); insert(root, numbers[i]) end;
    sort(numbers);
    write(numbers[0], numbers[size div 2], numbers[size - 1]);
    write(weight(root, 1), pack)
  end.")

(define wrong-programs
  '("var a: integer; begin a := a < 1 end."
    "var a: array [3] of integer; i: integer; begin for i := 0 to 3 do a[i] := i end."
    "type p = ^r; r = record next: p end; var x: p; begin new(x); x := x^.next^.next end."
    "procedure p(var n: integer); begin end; begin p(-1) end."
    "begin if true write(1) end."))

(define (main size)
  (for-each (lambda (text) (write (run text)) (newline))
            (cons (string-append "const size = " (number->string size) ";" sample) wrong-programs)))

(main (string->number "3600"))

;; Output:
;; ((1 2442 4998) (46597 689))
;; (mismatch integer boolean)
;; (out-of-range 3)
;; (nil-pointer)
;; (not-a-variable)
;; (expected then)
