;;; File ports: writes a text file, copies it a character at a time, and reads it back by lines and
;;; by characters.
(import (scheme base) (scheme char) (scheme file) (scheme write))

(define original "files-original.txt")
(define copy "files-copy.txt")

(define (write-log lines)
  (call-with-output-file original
    (lambda (port)
      (do ((i 0 (+ i 1))) ((= i lines))
        (display i port)
        (write-string " request served in " port)
        (display (modulo (* i 31) 977) port)
        (write-char #\space port)
        (display (if (even? i) 'quickly 'slowly) port)
        (newline port)))))

(define (copy-characters from to)
  (let ((in (open-input-file from)) (out (open-output-file to)))
    (do ((c (read-char in) (read-char in))) ((eof-object? c))
      (write-char c out))
    (close-input-port in)
    (close-output-port out)))

(define (longest-line name)
  (call-with-input-file name
    (lambda (port)
      (let loop ((longest 0))
        (let ((line (read-line port)))
          (if (eof-object? line) longest (loop (max longest (string-length line)))))))))

(define (count-words name)
  (with-input-from-file name
    (lambda ()
      (let loop ((words 0) (inside? #f))
        (cond ((eof-object? (peek-char)) words)
              ((char-whitespace? (read-char)) (loop words #f))
              (else (loop (if inside? words (+ words 1)) #t)))))))

(write-log (string->number "80000"))
(copy-characters original copy)
(write (list (longest-line copy) (count-words copy)))
(newline)
(delete-file original)
(delete-file copy)

;; Output:
;; (35 480000)
