;;; R7RS 6.2.7 and the syntax of numbers in 7.1.1.
(include "support/check.scm")

(define (read-all . texts) (map string->number texts))
(define (write-all . numbers) (map number->string numbers))

(check (list 7 7 -7 0 (expt 2 63) (expt 2 64) (- (expt 10 25)))
       (read-all "7" "+007" "-7" "-0" "9223372036854775808" "18446744073709551616"
                 "-10000000000000000000000000"))
(check '(5 15 255 255 10 -26 1/2) (read-all "#b101" "#o17" "#xff" "#XFF" "#d10" "#x-1A" "#x8/10"))
(check '(256 10 35 482) (map string->number '("100" "#d10" "z" "1e2") '(16 16 36 16)))
(check (list (/ 3 2) 2 0) (read-all "6/4" "+4/2" "0/5"))
(check (list (/ 1. 2) 5. 100. 100. (/ 1. 100) 150. 150. 150. (- 0.))
       (read-all ".5" "5." "1e2" "1E+2" "1e-2" "1.5d2" "1.5f2" "15.s1" "-0.0"))
(check (list 3/2 1/1000 (expt 10 30) 0 (inexact 1/4) 16. 16 (- 0.))
       (read-all "#e1.5" "#e1e-3" "#e1e30" "#e0e999999999" "#i1/4" "#x#i10" "#e#x10" "#i-0"))
(check (list (/ 0.) (/ -1 0.) (/ 0.) (/ 0.) 0. (- 0.) (/ 0.) 0.)
       (read-all "+inf.0" "-INF.0" "#i1/0" "1e999" "1e-999" "-1e-99999999999999999999999"
                 "0.001e99999999999999999999999" "1000e-400"))
(check '(#t #t) (map nan? (read-all "+nan.0" "-NaN.0")))
(check (map make-rectangular '(0 0 1 0 1/2 1. 0. 100. 3/2) (list 1 -1 -1 2 3/4 2.5 (/ 0.) .01 2))
       (read-all "+i" "-I" "1-i" "+2i" "1/2+3/4i" "1+2.5i" "+inf.0i" "1e+2+1e-2i" "#e1.5+2.i"))
(check (list 2 (make-polar 2 1)) (read-all "2@0" "2@1"))

(for-each (lambda (text) (check (list text #f) (list text (string->number text))))
          '("" "+" "-" "." "..." "+." "2e" "e2" "1e+" ".e1" "1/" "/2" "1/0" "1/2/3" "1/-2" "1.5/2"
            "1/2e3" "--1" "1+" "1-" "1+2" "i" "2i" "1+2i3" "1+2j" "1@" "@1" "1@2i" "#" "#x" "#q1"
            "#x#x1" "#e#i1" "#b2" "#e+inf.0" "inf.0" "+inf" "+inf.00" "nan" " 1" "1 " "1_000"
            "0x10" "\x0663;" "1\x0;"))
(check-error (string->number "#e1e999999999"))
(check-error (string->number "#e1e-999999999"))
(check-error (string->number "1" 37))
(check-error (string->number 1))

(check '("0" "-12" "1/3" "-100000000000000000000") (write-all 0 -12 1/3 (- (expt 10 20))))
(check '("0.0" "-0.0" "1.0" "0.1" "-123.456" "100000.0" "0.000001" "1.0e-7" "1.5e-10")
       (write-all 0. -0. 1. .1 -123.456 1e5 1e-6 1e-7 15e-11))
(check '("100000000000000000000.0" "1.0e21" "1.7976931348623157e308" "5.0e-324" "0.7999999999999999")
       (write-all 1e20 1e21 1.7976931348623157e308 5e-324 (+ .1 .7)))
(check '("+inf.0" "-inf.0" "+nan.0") (write-all +inf.0 -inf.0 (- +inf.0 +inf.0)))
(check '("+i" "-i" "1+i" "-2i" "1/2-3/4i" "0.0+1.0i" "1.0-0.0i" "1.0+inf.0i" "+nan.0+nan.0i")
       (write-all +i -i 1+i -2i 1/2-3/4i +1.i 1-0.i 1+inf.0i +nan.0+nan.0i))
(check '("101/1000" "-ff" "z" "10000000000000000000000000" "0.101" "-ff.8" "a+bi" "0.1")
       (map number->string (list 5/8 -255 35 (expt 2 100) .625 -255.5 10+11i (/ 3.))
            '(2 16 36 16 2 16 16 3)))
(check-error (number->string 1 1))
(check-error (number->string "1"))

;; Whatever is written reads back as the same number.
(define (random-double) (* (- (random 2.) 1) (expt 2. (- (random 2090) 1070))))
(define (random-exact) (/ (- (random (expt 2 200)) (expt 2 199)) (+ 1 (random (expt 4 (random 50))))))
(do ((trial 0 (+ trial 1)))
    ((= trial 40))
  (for-each (lambda (z)
              (for-each (lambda (radix) (check z (string->number (number->string z radix) radix)))
                        '(2 7 10 16)))
            (list (random-double) (random 1000.) (random-exact)
                  (make-rectangular (random-exact) (random-exact))
                  (make-rectangular (random-double) (random 1.)))))

(check-report)
