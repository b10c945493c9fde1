;;; R7RS 6.13 on files, and 6.14, the system interface.
(include "support/check.scm")

(define name "files-test-é.txt")
(define (save bytes) (call-with-port (open-binary-output-file name) (lambda (port) (write-bytevector bytes port))))
(define (saved) (call-with-port (open-binary-input-file name) (lambda (port) (read-bytevector 100000 port))))
(define (lines)
  (with-input-from-file name (lambda () (unfold eof-object? values (lambda (line) (read-line)) (read-line)))))

(check #f (file-exists? name))
(with-output-to-file name (lambda () (write '(a "λ")) (newline)))
(check #t (file-exists? name))
(check '(a "λ") (call-with-input-file name read))
(call-with-output-file name (lambda (port) (write-char #\é port)))
(check #u8(#xC3 #xA9) (saved))
(check '("early") (call-with-output-file name (lambda (port) (display "early" port) (flush-output-port port) (lines))))

;; Text as people save it: a byte order mark, any line ends, and none at the end.
(for-each (lambda (text) (save (string->utf8 text)) (check '("a" "" "ñ") (lines)))
          '("a\n\nñ\n" "a\n\nñ" "a\r\n\r\nñ\r\n" "a\r\rñ\r" "\xFEFF;a\r\n\nñ"))
(check #xEF (bytevector-u8-ref (saved) 0))
(save (string->utf8 "\xFEFF;"))
(check '() (lines))

;; A character and a CRLF that the buffer's end divides.
(for-each (lambda (ending)
            (let ((start (make-string 16383 #\x)))
              (save (string->utf8 (string-append start ending "\r\nnext")))
              (check #t (equal? (list (string-append start ending) "next") (lines)))))
          '("語" ""))

;; Other encodings are refused by name, and reading can go on.
(save #u8(99 #xE9 33))
(check "\"files-test-é.txt\" is not UTF-8 text: it has a stray byte #xE9" (error-object-message (raised-by (lines))))
(check "!" (call-with-input-file name (lambda (port) (raised-by (read-line port)) (read-line port))))
(save #u8(#xFF #xFE 97 0))
(check (list "a") (lines))
(save #u8(#xFF #xFE 97 0 0 #xDC))
(check #t (read-error? (raised-by (lines))))
(save #u8(97 #xE8 #xAA))
(check #t (read-error? (raised-by (lines))))

(delete-file name)
(check #f (file-exists? name))
(check '(#t #t #t #t #t #t)
       (map file-error? (list (raised-by (delete-file name))
                              (raised-by (open-input-file name))
                              (raised-by (open-binary-input-file "."))
                              (raised-by (open-output-file "no such folder/file"))
                              (raised-by (open-output-file "cut\x0;short"))
                              (raised-by (call-with-output-file "/dev/full" newline)))))
(check-error (open-input-file 'name))

(check #t (and (pair? (command-line)) (every string? (command-line))))
(check (assoc "PATH" (get-environment-variables)) (cons "PATH" (get-environment-variable "PATH")))
(check #f (get-environment-variable "no such variable"))
(check '(#t #t #t) (list (inexact? (current-second)) (exact-integer? (current-jiffy)) (exact-integer? (jiffies-per-second))))
(check #t (let ((before (current-jiffy))) (<= before (current-jiffy))))

(check-report)
