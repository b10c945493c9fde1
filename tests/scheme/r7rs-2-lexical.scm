;;; R7RS 2 and 7.1: lexical conventions, in source text and through `read`.

(include "support/check.scm")

(define (parse text) (read (open-input-string text)))
(define (parse-all text)
  (let ((port (open-input-string text)))
    (do ((datum (read port) (read port)) (data '() (cons datum data)))
        ((eof-object? datum) (reverse data)))))
(define (refused? text)
  (guard (raised (#t (read-error? raised)))
    (parse-all text)
    #f))

;; Identifiers.
(check '("..." "+" "-" "+soup+" "<=?" "->string" "a34kTMNs" "V17a" "+.a" ".." "-@" "1+" "λ")
       (map symbol->string '(... + - +soup+ <=? ->string a34kTMNs V17a +.a .. -@ 1+ λ)))
(check '("two words" "two words" "" "a|b" "\t" "1" ".")
       (map symbol->string '(|two words| |two\x20;words| || |a\|b| |\t| |1| |.|)))
(check #t (eq? 'Hello '|H\x65;llo|))
(check #f (eq? 'abc 'ABC))
(check '(a b c) (parse-all "a|b|c"))
(check '(#t #t #t #t) (map number? '(+i -i +inf.0 -nan.0)))

;; Case folding lasts until it is turned off, from one datum to the next.
#!fold-case
(CHECK '(strasse #\space #\A |Kept| "Kept") (LIST 'Straße #\SPACE #\A '|Kept| "Kept"))
#!no-fold-case
(check "ABC" (symbol->string 'ABC))
(check '(A b c D) (parse-all "A #!fold-case B C #!no-fold-case D"))

;; Comments and white space.
(check '(1 4) '(1 #| 2 #| nested |# 3 |# 4))
(check '(1 4) '(1 #;2 #; (3 #;x) 4))
(check '(a d) '(a #;#;b c d))
(check '(a . c) '(a . #;b c #;d))
(check ''b (parse "'#;a b"))
(check '(a b c) (parse-all "a ; one\rb ; two\r\nc ; three"))
(check '(a b c) (parse-all "\xFEFF;a\xA0;b\xC;c"))
(check '() (parse-all "#;a #||# ;"))
(check '(x) (parse-all "#!/usr/bin/env mtvm\nx"))

;; Booleans, characters and strings.
(check '(#t #t #f #f #t) '(#t #true #f #false #T))
(check '(7 8 127 27 10 0 13 32 9 955 120 40 59 32 955)
       (map char->integer
            '(#\alarm #\backspace #\delete #\escape #\newline #\null #\return #\space #\tab #\x3bb
              #\x #\( #\; #\  #\λ)))
(check '(#\space #\A) '(#\Space #\X41))
(check '(#\a (#\))) (parse-all "#\\a(#\\))"))
(check '(7 8 9 10 13 34 92 124 955) (map char->integer (string->list "\a\b\t\n\r\"\\\|\x3bb;")))
(check "onetwo" "one\
                 two")
(check '("mn" "mn" "m\nn") (parse-all "\"m\\\r\n  n\" \"m\\ \t\rn\" \"m\r\nn\""))

;; Numbers' prefixes come in either order and either case.
(check '(255 5 8 10 3/2 .5 16 16.) '(#xFF #b101 #o10 #d10 #e1.5 #i1/2 #E#X10 #x#i10))

;; Lists, vectors and abbreviations.
(check '(a b c) '(a . (b . (c . ()))))
(check '(let ((a 1)) a) '(let ([a 1]) a))
(check (list (vector) (vector 1 '(2) (vector 3)) (bytevector) (bytevector 0 255 16))
       (parse-all "#() #(1 (2) #(3)) #u8() #u8(0 255 #;x #x10)"))
(check '((quote a) (quasiquote a) (unquote a) (unquote-splicing a) (unquote @a))
       (parse-all "'a `a ,a ,@a , @a"))

;; `read` takes nothing after its datum.
(check '((a) " b") (let* ((port (open-input-string "(a) b")) (datum (read port)))
                     (list datum (read-line port))))

;; Datum labels.
(define (both test text datum) (and (test (parse text)) (test datum)))
(check #t (both (lambda (x) (eq? x (cddr x))) "#0=(a b . #0#)" '#0=(a b . #0#)))
(check #t (both (lambda (x) (eq? (car x) (cadr x))) "(#1=(a) #1#)" '(#1=(a) #1#)))
(check #t (both (lambda (x) (eq? (car x) (cadr x))) "(#1=\"a\" #1#)" '(#1="a" #1#)))
(check #t (both (lambda (x) (eq? x (vector-ref x 1))) "#7=#(a #7#)" '#7=#(a #7#)))
(check #t (both (lambda (x) (eq? x (cadr x))) "#0='#0#" '#0='#0#))
(check #t (let ((x (parse "(#0=(#1=#0#) #1#)"))) (and (eq? (car x) (cadr x)) (eq? (car x) (caar x)))))
(check #t (refused? "#0=a #0#"))

;; Long tokens cross the port's buffer, and deep data leave the reader's own.
(check 3000 (string-length (symbol->string (parse (make-string 3000 #\λ)))))
(check 3000 (string-length (parse (string-append "\"" (make-string 3000 #\é) "\""))))
(check 200 (do ((datum (parse (string-append (make-string 200 #\() "x" (make-string 200 #\))))
                       (car datum))
                (depth 0 (+ depth 1)))
               ((symbol? datum) depth)))

(for-each (lambda (text) (check text (and (refused? text) text)))
          '("(" ")" "(a" "(a]" "[a)" "(. a)" "(a .)" "(a . b c)" "(a . . b)" "#(a . b)" "." "'" "(')"
            "#;" "(#;)" "#|" "#| #| |#" "\"a" "|a" "\"\\q\"" "\"\\x41\"" "\"\\xD800;\"" "\"\\x;\""
            "#\\" "#\\nope" "#\\x110000" "#" "#tru" "#q" "#xZ" "#u8(256)" "#u8(a)" "#u8(1.)" "#u8 ()"
            "#0#" "#0=#0#" "#0" "#99999999999999999999=a" "#!nope" "a\x0;b"))

(check-report)
