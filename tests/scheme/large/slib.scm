;;; Modules of the portable library SLIB, loaded unchanged from Debian's package slib.
(include "../support/check.scm")

;;; What SLIB asks of the system that hosts it.

(define slib-files
  '((alist . "alist") (array . "array") (byte . "byte") (chapter-order . "chap")
    (common-list-functions . "comlist") (crc . "crc") (determinant . "determ") (diff . "differ")
    (factor . "factor") (format . "format") (generic-write . "genwrite") (hash . "hash")
    (hash-table . "hashtab") (logical . "logical") (macros-that-work . "macwork")
    (modular . "modular") (pretty-print . "pp") (primes . "factor") (printf . "printf")
    (priority-queue . "priorque") (queue . "queue") (random . "random") (record . "record")
    (rev2-procedures . "sc2") (root . "root") (scanf . "scanf") (sort . "sort") (soundex . "soundex")
    (string-case . "strcase") (string-search . "strsrch") (topological-sort . "tsort")
    (wt-tree . "wttree") (xml-parse . "xml-parse")))
(define slib-loaded
  '(multiarg-apply multiarg/and- rev4-optional-procedures string-port values let-values srfi-1
    inexact real complex rational bignum))

(define (program-vicinity) "/usr/share/slib/")
(define in-vicinity string-append)
(define (slib:load name) (load (string-append name ".scm")))
(define (provided? feature) (and (memq feature slib-loaded) #t))
(define (provide feature) (set! slib-loaded (cons feature slib-loaded)))
(define (require feature)
  (unless (provided? feature)
    (provide feature)
    (slib:load (in-vicinity (program-vicinity) (cdr (assq feature slib-files))))))
(define (require-if condition feature) (when (provided? condition) (require feature)))
(define slib:error error)
(define slib:warn error)
(define slib:tab #\tab)
(define slib:form-feed #\xC)
(define (slib:eval expression) (eval expression (interaction-environment)))
(define char-code-limit 256)
(define most-positive-fixnum (- (expt 2 60) 1))
(define force-output flush-output-port)
(define (output-port-width . port) 40)
(define (software-type) 'unix)
;; No check uses the macros that modules define this way.
(define-syntax defmacro (syntax-rules () ((_ . definition) #f)))

;; Loads the module, and then evaluates the expression.
(define-syntax check-module
  (syntax-rules ()
    ((_ feature expected expression)
     (check expected (begin (require 'feature) (slib:eval 'expression))))))

(check-module format "0042|ff|1,234,567|  3.14|forty-two|a, b|XIV"
              (format #f "~4,'0d|~x|~:d|~6,2f|~r|~{~a~^, ~}|~@r" 42 255 1234567 3.14159 42 '(a b) 14))
(check-module printf "  3.142|ff  |1.50e+10|text" (sprintf #f "%7.3f|%-4x|%.2e|%s" 3.14159 255 1.5e10 "text"))
(check-module scanf '(12 "ab" 2.5) (scanf-read-list "%d %s %f" "12 ab 2.5"))
(check-module pretty-print "(define (f x)\n  (if (zero? x)\n    'nothing-at-all\n    (list x x x x)))\n"
              (pretty-print->string '(define (f x) (if (zero? x) 'nothing-at-all (list x x x x))) 30))
(check-module soundex '("R163" "T522") (map SOUNDEX '("Robert" "Tymczak")))
(check-module chapter-order #t (chap:string<? "4.9" "4.10"))
(check-module string-search '(2 "a-b") (list (substring? "cd" "abcd") (string-subst "a+b" "+" "-")))
(check-module modular '(445 4) (list (modular:expt 497 4 13) (modular:invert 11 3)))
(check-module root 1234567890123456789 (newton:find-integer-root
                                        (lambda (x) (- (* x x) (square 1234567890123456789)))
                                        (lambda (x) (* 2 x))
                                        (expt 2 61)))
(check-module macros-that-work 5
              (slib:eval (macwork:expand '(let-syntax ((either (syntax-rules () ((either a b) (let ((t a)) (if t t b))))))
                                            (let ((t 5)) (either #f t))))))
(check-module xml-parse '(*TOP* (a (@ (x "1")) "b&" (c)))
              (ssax:xml->sxml (open-input-string "<a x='1'>b&amp;<c/></a>") '()))
(check-module wt-tree '(2 (1 2 3))
              (let ((tree (alist->wt-tree number-wt-type '((3 . c) (1 . a) (2 . b)))))
                (list (wt-tree/index tree 1) (wt-tree/fold (lambda (key value keys) (cons key keys)) '() tree))))

;; These redefine vector?, equal?, sort, random and other built-in names.
(check-module queue '(a b) (let ((queue (make-queue))) (enqueue! queue 'a) (enqueue! queue 'b) (dequeue-all! queue)))
(check-module priority-queue 9 (let ((heap (make-heap <)))
                                 (for-each (lambda (item) (heap-insert! heap item)) '(3 9 4))
                                 (heap-extract-max! heap)))
(check-module determinant '(-2 ((-2 1) (3/2 -1/2))) (list (determinant '((1 2) (3 4))) (matrix:inverse '((1 2) (3 4)))))
(check-module diff 5 (diff:edit-length (string->vector "abcabba") (string->vector "cbabac")))
(check-module sort '(1 -2 3) (sort '(3 1 -2) < abs))
(check-module factor '(641 6700417) (sort (factor (+ (expt 2 32) 1)) <))
(check-module topological-sort '(socks shoes laces) (tsort '((shoes laces) (socks shoes)) eq?))

(check-report)
