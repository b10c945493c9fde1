;;; Numbers, strings and vectors of many pages.
(include "../support/check.scm" "../support/messages.scm")

(define million 1000000)

(check million (string-length (make-string million #\w)))
(check million (string-length (apply string (make-list million #\k))))
(check million (apply + (make-list million 1)))

(let ((s (make-string million #\a)))
  (string-set! s (- million 1) #\λ)
  (check (- million 2) (string-contains s "aλ"))
  (check #t (string=? s (list->string (string->list s)) (utf8->string (string->utf8 s))))
  (check #t (string<? (string-upcase s) s)))

(let ((v (list->vector (map list (iota million)))))
  (collect-garbage)
  (check (/ (* million (- million 1)) 2) (apply + (vector->list (vector-map car (vector-append v #()))))))

;; Cases and encodings are converted in blocks, whose ends must not show.
(define (repeated text) (apply string-append (make-list 12000 text)))
(for-each (lambda (lead)
            (define (long text) (string-append lead (repeated text)))
            (check #t (string=? (long "α.ς. σα ") (string-downcase (long "Α.Σ. ΣΑ "))))
            (check #t (string=? (long "SSÉ") (string-upcase (long "ßé"))))
            (check #t (string-ci=? (long "ßé") (long "SSÉ")))
            (check #t (string-ci<? (long "ß") (string-append (long "SS") "a")))
            (check #t (string=? (long "a語𝄞") (utf8->string (string->utf8 (long "a語𝄞"))))))
          (map (lambda (count) (make-string count #\1)) (iota 8)))
(for-each (lambda (index)
            (let ((bytes (make-bytevector 9000 97)))
              (bytevector-u8-set! bytes index #xE8)
              (check (format "utf8->string: expected UTF-8, got a malformed sequence at index ~a" index)
                     (message-of (utf8->string bytes)))))
          '(4092 4093 4095 4096 8999))

;; Copies are made in blocks too, in the order that an overlap needs.
(let* ((numbers (list->vector (iota 300000))) (v (vector-copy numbers)))
  (vector-copy! v 3 v 0 299997)
  (check #t (equal? (vector-copy v 3) (vector-copy numbers 0 299997)))
  (vector-copy! v 0 v 3)
  (check #t (equal? (vector-copy v 0 299997) (vector-copy numbers 0 299997))))

;; Large enough that GMP runs on a thread of its own.
(let* ((a (expt 3 (* 2 million))) (b (+ (expt 7 million) 1)) (product (* a b)))
  (check #t (= a (quotient (+ product 5) b)))
  (check 5 (remainder (+ product 5) a))
  (check #t (= a (sqrt (square a))))
  (check 954243 (string-length (number->string a)))
  (check #t (= a (string->number (number->string a)))))

(check-report)
