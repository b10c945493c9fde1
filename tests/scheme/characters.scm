;;; R7RS 6.6, characters.
(include "support/check.scm")

(check '(#t #f #f) (map char? '(#\a "a" 97)))
(check '(7 8 127 27 10 0 13 32 9 955)
       (map char->integer '(#\alarm #\backspace #\delete #\escape #\newline #\null #\return #\space
                            #\tab #\x3bb)))
(check '(#xD7FF #xE000 #x10FFFF) (map char->integer (map integer->char '(#xD7FF #xE000 #x10FFFF))))
(for-each (lambda (code) (check-error (integer->char code))) '(-1 #xD800 #xDFFF #x110000 97. #\a))

(define (against a b tests) (map (lambda (test) (test a b)) tests))
(define exact-tests (list char=? char<? char>? char<=? char>=?))
(define folding-tests (list char-ci=? char-ci<? char-ci>? char-ci<=? char-ci>=?))
(check '(#f #f #t #f #t) (against #\a #\B exact-tests))
(check '(#f #t #f #t #f) (against #\a #\B folding-tests))
(check '(#t #f #f #t #t) (against #\λ #\λ exact-tests))
(check '(#t #f #f #t #t) (against #\ς #\Σ folding-tests))
(check '(#t #f) (list (char<? #\a #\b #\c) (char<? #\a #\c #\b)))
(check-error (char=? #\a #\b "c"))

(define (those test text) (list->string (filter test (string->list text))))
(define ascii (list->string (map integer->char (iota 128))))
(check "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz" (those char-alphabetic? ascii))
(check "ABCDEFGHIJKLMNOPQRSTUVWXYZ" (those char-upper-case? ascii))
(check "abcdefghijklmnopqrstuvwxyz" (those char-lower-case? ascii))
(check "0123456789" (those char-numeric? ascii))
(check "\t\n\xB;\xC;\r " (those char-whitespace? ascii))
(define beyond "éΛ語٤½×\xA0;\x2003;\x200B;")
(check '("éΛ語" "Λ" "é" "٤" "\xA0;\x2003;")
       (map (lambda (test) (those test beyond))
            (list char-alphabetic? char-upper-case? char-lower-case? char-numeric? char-whitespace?)))
(check '(0 9 4 #f #f #f #f) (map digit-value '(#\0 #\9 #\٤ #\a #\/ #\: #\½)))

(check "@AZ[`AZ{ÉŸßΣΣ" (string-map char-upcase "@AZ[`az{éÿßσς"))
(check "@az[`az{éσς" (string-map char-downcase "@AZ[`az{ÉΣς"))
(check "aσσßßİıμ" (string-map char-foldcase "AΣςßẞİıµ"))
(check-error (char-upcase "a"))

(check-report)
