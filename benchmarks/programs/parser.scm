;;; A parser generator at work: builds SLR(1) tables for a small imperative language, then scans,
;;; parses and prints programs, and checks that the printed text parses to the same tree.
(import (scheme base) (scheme char) (scheme cxr) (scheme write))

;;; The grammar: (nonterminal (symbol ...) action), the start rule first

(define (binary left operator right) (list 'binary operator left right))
(define (only x) x)
(define (nothing) '())

(define grammar
  (vector
   `(start (definitions end-of-input) ,(lambda (all end) (reverse all)))
   `(definitions () ,nothing)
   `(definitions (definitions definition) ,(lambda (rest last) (cons last rest)))
   `(definition (function name open arguments close block)
      ,(lambda (keyword name open parameters close body) `(function ,name ,parameters ,body)))
   `(block (begin statements end) ,(lambda (open body close) (cons 'block (reverse body))))
   `(statements () ,nothing)
   `(statements (statements statement) ,(lambda (rest last) (cons last rest)))
   `(statement (postfix becomes comparison semicolon)
      ,(lambda (place sign value end) `(assign ,place ,value)))
   `(statement (return comparison semicolon) ,(lambda (keyword value end) `(return ,value)))
   `(statement (while comparison block) ,(lambda (keyword test body) `(while ,test ,body)))
   `(statement (if comparison block) ,(lambda (keyword test body) `(if ,test ,body #f)))
   `(statement (if comparison block else block)
      ,(lambda (keyword test body separator other) `(if ,test ,body ,other)))
   `(comparison (sum) ,only)
   `(comparison (sum relation sum) ,binary)
   `(sum (product) ,only)
   `(sum (sum additive product) ,binary)
   `(product (unary) ,only)
   `(product (product multiplicative unary) ,binary)
   `(unary (postfix) ,only)
   `(unary (not unary) ,(lambda (keyword operand) `(not ,operand)))
   `(postfix (primary) ,only)
   `(postfix (postfix open arguments close) ,(lambda (f open all close) `(call ,f ,all)))
   `(postfix (postfix open-index comparison close-index)
      ,(lambda (array open index close) `(index ,array ,index)))
   `(primary (name) ,only)
   `(primary (number) ,only)
   `(primary (text) ,only)
   `(primary (open comparison close) ,(lambda (open inner close) inner))
   `(arguments () ,nothing)
   `(arguments (some-arguments) ,reverse)
   `(some-arguments (comparison) ,list)
   `(some-arguments (some-arguments comma comparison) ,(lambda (rest comma last) (cons last rest)))))

(define (rule-head rule) (car (vector-ref grammar rule)))
(define (rule-body rule) (cadr (vector-ref grammar rule)))
(define (rule-action rule) (caddr (vector-ref grammar rule)))

(define (for-each-rule visit)
  (do ((rule 0 (+ rule 1))) ((= rule (vector-length grammar)))
    (visit rule)))

;;; FIRST and FOLLOW sets

(define-record-type nonterminal
  (make-nonterminal rules nullable? first follow)
  nonterminal?
  (rules nonterminal-rules set-nonterminal-rules!)
  (nullable? nonterminal-nullable? set-nonterminal-nullable?!)
  (first nonterminal-first set-nonterminal-first!)
  (follow nonterminal-follow set-nonterminal-follow!))

(define nonterminals '())

(define (find-nonterminal symbol)
  (let ((entry (assq symbol nonterminals)))
    (and entry (cdr entry))))

(define (analyse-grammar!)
  (define changed #t)
  (define (extend set additions)
    (cond ((null? additions) set)
          ((memq (car additions) set) (extend set (cdr additions)))
          (else (set! changed #t) (extend (cons (car additions) set) (cdr additions)))))
  (define (nullable? symbols)
    (or (null? symbols)
        (let ((this (find-nonterminal (car symbols))))
          (and this (nonterminal-nullable? this) (nullable? (cdr symbols))))))
  (define (first-of symbols after)
    (cond ((null? symbols) after)
          ((find-nonterminal (car symbols))
           => (lambda (this)
                (append (nonterminal-first this)
                        (if (nonterminal-nullable? this) (first-of (cdr symbols) after) '()))))
          (else (list (car symbols)))))
  (define (learn-from! rule)
    (let ((head (find-nonterminal (rule-head rule))))
      (when (and (not (nonterminal-nullable? head)) (nullable? (rule-body rule)))
        (set-nonterminal-nullable?! head #t)
        (set! changed #t))
      (set-nonterminal-first! head (extend (nonterminal-first head) (first-of (rule-body rule) '())))
      (do ((rest (rule-body rule) (cdr rest))) ((null? rest))
        (let ((this (find-nonterminal (car rest))))
          (when this
            (set-nonterminal-follow!
             this
             (extend (nonterminal-follow this) (first-of (cdr rest) (nonterminal-follow head)))))))))
  (set! nonterminals '())
  (for-each-rule
   (lambda (rule)
     (unless (find-nonterminal (rule-head rule))
       (set! nonterminals
             (cons (cons (rule-head rule) (make-nonterminal '() #f '() '())) nonterminals)))
     (let ((head (find-nonterminal (rule-head rule))))
       (set-nonterminal-rules! head (cons rule (nonterminal-rules head))))))
  (do () ((not changed))
    (set! changed #f)
    (for-each-rule learn-from!)))

;;; LR(0) states. An item is (rule . dot), and a state is a sorted list of items.

(define (symbol-after-dot item)
  (let ((rest (list-tail (rule-body (car item)) (cdr item))))
    (and (pair? rest) (car rest))))

(define (item<? a b)
  (or (< (car a) (car b))
      (and (= (car a) (car b)) (< (cdr a) (cdr b)))))

(define (insert-item item items)
  (if (or (null? items) (item<? item (car items)))
      (cons item items)
      (cons (car items) (insert-item item (cdr items)))))

(define (close-items kernel)
  (let loop ((pending kernel) (items '()))
    (cond ((null? pending) items)
          ((member (car pending) items) (loop (cdr pending) items))
          (else
           (let ((next (find-nonterminal (symbol-after-dot (car pending)))))
             (loop (if next
                       (append (map (lambda (rule) (cons rule 0)) (nonterminal-rules next))
                               (cdr pending))
                       (cdr pending))
                   (insert-item (car pending) items)))))))

(define (advance-over symbol items)
  (cond ((null? items) '())
        ((eq? (symbol-after-dot (car items)) symbol)
         (cons (cons (caar items) (+ (cdar items) 1)) (advance-over symbol (cdr items))))
        (else (advance-over symbol (cdr items)))))

;; Returns a vector of association lists from symbols to (shift . state) or (reduce . rule).
(define (build-table)
  (define numbers '())
  (define rows '())
  (define (state-for kernel)
    (cond ((assoc kernel numbers) => cdr)
          (else (let ((number (length numbers)))
                  (set! numbers (cons (cons kernel number) numbers))
                  (let ((row (build-row (close-items kernel))))
                    (set! rows (cons (cons number row) rows)))
                  number))))
  (define (build-row items)
    (let ((row '()))
      (define (enter! symbol kind make-operand)
        (let ((old (assq symbol row)))
          (cond ((not old) (set! row (cons (cons symbol (cons kind (make-operand))) row)))
                ((not (and (eq? kind 'shift) (eq? (cadr old) 'shift)))
                 (error "Conflict in the grammar" symbol items)))))
      (for-each (lambda (item)
                  (let ((symbol (symbol-after-dot item)))
                    (if symbol
                        (enter! symbol 'shift (lambda () (state-for (advance-over symbol items))))
                        (for-each (lambda (next) (enter! next 'reduce (lambda () (car item))))
                                  (nonterminal-follow (find-nonterminal (rule-head (car item))))))))
                items)
      row))
  (analyse-grammar!)
  (state-for '((0 . 0)))
  (let ((table (make-vector (length rows))))
    (for-each (lambda (row) (vector-set! table (car row) (cdr row))) rows)
    table))

;;; The scanner

(define keywords '(function return while if else not))

(define (make-scanner text)
  (define index 0)
  (define (peek)
    (if (< index (string-length text)) (string-ref text index) #\null))
  (define (take!)
    (let ((c (peek)))
      (set! index (+ index 1))
      c))
  (define (take-while! start wanted?)
    (do () ((not (wanted? (peek))) (substring text start index))
      (take!)))
  (define (name-character? c)
    (or (char-alphabetic? c) (char-numeric? c) (char=? c #\_)))
  (define (scan)
    (let* ((start index) (c (take!)))
      (case c
        ((#\space #\tab #\newline) (scan))
        ((#\null) (values 'end-of-input #f))
        ((#\#) (take-while! start (lambda (c) (not (char=? c #\newline)))) (scan))
        ((#\() (values 'open #f))
        ((#\)) (values 'close #f))
        ((#\[) (values 'open-index #f))
        ((#\]) (values 'close-index #f))
        ((#\{) (values 'begin #f))
        ((#\}) (values 'end #f))
        ((#\,) (values 'comma #f))
        ((#\;) (values 'semicolon #f))
        ((#\+ #\-) (values 'additive (string c)))
        ((#\* #\/ #\%) (values 'multiplicative (string c)))
        ((#\< #\> #\=) (values 'relation (take-while! start (lambda (c) (char=? c #\=)))))
        ((#\:) (take!) (values 'becomes #f))
        ((#\") (let ((contents (take-while! index (lambda (c) (not (char=? c #\"))))))
                 (take!)
                 (values 'text contents)))
        (else
         (cond ((char-numeric? c)
                (values 'number (string->number (take-while! start char-numeric?))))
               ((name-character? c)
                (let ((word (string->symbol (take-while! start name-character?))))
                  (values (if (memq word keywords) word 'name) word)))
               (else (error "Unexpected character" c start)))))))
  scan)

;;; The parser

(define (parse table text)
  (define scan (make-scanner text))
  (define (entry symbol states)
    (cdr (or (assq symbol (vector-ref table (car states)))
             (error "Syntax error at" symbol))))
  (define (next-token states stack)
    (call-with-values scan
      (lambda (kind value) (act kind value states stack))))
  (define (act kind value states stack)
    (let ((action (entry kind states)))
      (cond ((eq? (car action) 'reduce)
             (let pop ((body (rule-body (cdr action))) (states states) (stack stack) (parts '()))
               (if (pair? body)
                   (pop (cdr body) (cdr states) (cdr stack) (cons (car stack) parts))
                   (act kind value
                        (cons (cdr (entry (rule-head (cdr action)) states)) states)
                        (cons (apply (rule-action (cdr action)) parts) stack)))))
            ((eq? kind 'end-of-input) ((rule-action 0) (car stack) value))
            (else (next-token (cons (cdr action) states) (cons value stack))))))
  (next-token '(0) '()))

;;; The printer

(define (precedence operator)
  (case (string-ref operator 0)
    ((#\* #\/ #\%) 3)
    ((#\+ #\-) 2)
    (else 1)))

(define (unparse definitions)
  (define port (open-output-string))
  (define (put . pieces)
    (for-each (lambda (piece) (display piece port)) pieces))
  (define (put-list nodes)
    (put #\()
    (do ((rest nodes (cdr rest))) ((null? rest))
      (put-expression (car rest) 0)
      (if (pair? (cdr rest)) (put ", ")))
    (put #\)))
  (define (put-expression node level)
    (cond ((string? node) (put #\" node #\"))
          ((not (pair? node)) (put node))
          (else
           (case (car node)
             ((binary) (let ((own (precedence (cadr node))))
                         (if (< own level) (put #\())
                         (put-expression (caddr node) (max own 2))
                         (put #\space (cadr node) #\space)
                         (put-expression (cadddr node) (+ own 1))
                         (if (< own level) (put #\)))))
             ((not) (put "not ") (put-expression (cadr node) 4))
             ((call) (put-expression (cadr node) 4) (put-list (caddr node)))
             ((index) (put-expression (cadr node) 4)
                      (put #\[)
                      (put-expression (caddr node) 0)
                      (put #\]))))))
  (define (put-block block indent)
    (put " {\n")
    (for-each (lambda (node) (put-statement node (+ indent 2))) (cdr block))
    (put (make-string indent #\space) #\}))
  (define (put-statement node indent)
    (put (make-string indent #\space))
    (case (car node)
      ((assign) (put-expression (cadr node) 0) (put " := ") (put-expression (caddr node) 0) (put #\;))
      ((return) (put "return ") (put-expression (cadr node) 0) (put #\;))
      ((function) (put "function " (cadr node)) (put-list (caddr node)) (put-block (cadddr node) 0))
      ((while if) (put (car node) #\space)
                  (put-expression (cadr node) 0)
                  (put-block (caddr node) indent)
                  (when (and (eq? (car node) 'if) (cadddr node))
                    (put " else")
                    (put-block (cadddr node) indent))))
    (newline port))
  (for-each (lambda (node) (put-statement node 0)) definitions)
  (get-output-string port))

;;; The input

(define (sample-function i)
  (let ((n (number->string i)))
    (string-append
     "# Variant " n " of a search with bookkeeping.\n"
     "function search_" n "(table, size, wanted) {\n"
     "  low := 0; high := ((size) - 1); probes := " n ";\n"
     "  while low <= high { middle := (low + high) / 2;\n"
     "    if table[middle] == wanted { return report(\"found after\", probes * (1 + " n " % 7)); }\n"
     "    if not (table[middle] > wanted) { low := middle + 1; } else { high := middle - 1; }\n"
     "    history[probes % 16][0] := mix(low, high - (low - 1), clock());\n"
     "    probes := probes + 1; }\n"
     "  return 0 - 1; }\n")))

(define (sample-program functions)
  (do ((i 0 (+ i 1)) (parts '() (cons (sample-function i) parts)))
      ((= i functions) (apply string-append parts))))

(define (main rounds)
  (let loop ((i 1) (states 0) (characters 0))
    (if (> i rounds)
        (list states characters)
        (let* ((table (build-table))
               (tree (parse table (sample-program i)))
               (text (unparse tree)))
          (unless (equal? tree (parse table text))
            (error "Printing changed the program" text))
          (loop (+ i 1) (vector-length table) (+ characters (string-length text)))))))

(write (main (string->number "60")))
(newline)

;; Output:
;; (58 851115)
