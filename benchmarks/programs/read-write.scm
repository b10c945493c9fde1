;;; read and write: data of every common type go out to a string port and come back.
(import (scheme base) (scheme read) (scheme write))

(define (make-entry i)
  `(entry (id . ,i)
          (name ,(string-append "part \"" (number->string (* i i)) "\""))
          (kind ,(string->symbol (string-append "kind-" (number->string (modulo i 50)))))
          (size ,(+ i .25) ,(- i))
          ,(vector (integer->char (+ 97 (modulo i 26))) (even? i) '())
          (define (scale x) (if (< x ,i) (* x 2) (list 'too 'large x)))))

(define (write-all data)
  (let ((port (open-output-string)))
    (for-each (lambda (datum) (write datum port) (newline port)) data)
    (get-output-string port)))

(define (read-all text)
  (let ((port (open-input-string text)))
    (let loop ((data '()))
      (let ((datum (read port)))
        (if (eof-object? datum) (reverse data) (loop (cons datum data)))))))

(define (main count rounds)
  (let ((data (do ((i 0 (+ i 1)) (data '() (cons (make-entry i) data))) ((= i count) data))))
    (do ((pass 0 (+ pass 1))
         (copy data (read-all (write-all copy))))
        ((= pass rounds)
         (write (list (length copy) (equal? data copy) (assq 'name (cdar copy))))
         (newline)))))

(main (string->number "2000") 5)

;; Output:
;; (2000 #t (name "part \"3996001\""))
