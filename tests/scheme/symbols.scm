;;; R7RS 6.3 and 6.5: booleans and symbols.
(include "support/check.scm")

(check '(#t #f #f #f) (map not '(#f #t 0 ())))
(check '(#t #t #f #f) (map boolean? '(#f #t 0 ())))
(check '(#t #f #t) (list (boolean=? #f #f) (boolean=? #t #t #f) (boolean=? #t #t #t)))
(check-error (boolean=? #t #f 0))

(check '(#t #f #f) (map symbol? '(a "a" ())))
(check '(#t #f) (list (symbol=? 'a 'a 'a) (symbol=? 'a 'a 'A)))
(for-each (lambda (name) (check name (symbol->string (string->symbol name))))
          (list "" "Mixed Case" "é" "λ語" "a\x0;b" (make-string 700 #\z)))
(check #t (eq? 'λx (string->symbol (string #\λ #\x))))
(check #f (eq? 'a (string->uninterned-symbol "a")))
(check #f (eq? (generate-uninterned-symbol) (generate-uninterned-symbol)))
(check '(#t #f ab) (list (symbol<? 'a 'ab 'é 'λ) (symbol<? 'b 'a) (symbol-append 'a 'b)))
(check-error (symbol=? 'a "a"))
(check-error (symbol->string "a"))
(check-error (string->symbol 'a))

(check-report)
