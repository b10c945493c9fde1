(import (scheme base) (scheme file) (scheme time) (scheme write) (only (srfi 1) iota))
(include "support.scm")

(define-syntax repeat
  (syntax-rules ()
    ((_ count form) (do ((left count (- left 1))) ((= left 0)) form))))

(define (collected writer)
  (let ((port (open-output-string)))
    (writer port)
    (get-output-string port)))

(define (drain reader port)
  (do () ((eof-object? (reader port)) (close-port port))))

(define (cases size)
  (let ((data (map (lambda (number) (list 'name number "text" 1.5)) (iota size)))
        (lines (collected (lambda (port) (repeat size (write-string "a line of some text\n" port)))))
        (sink (open-output-file "/dev/null")))
    (call-with-output-file "lines.txt" (lambda (port) (write-string lines port)))
    (time-case "write-char to a string" size (collected (lambda (port) (repeat size (write-char #\a port)))))
    (time-case "write-string to a string" size (collected (lambda (port) (repeat size (write-string "word" port)))))
    (time-case "write to a string" size (collected (lambda (port) (write data port))))
    (time-case "write-char to a file" size (repeat size (write-char #\a sink)))
    (time-case "display numbers to a file" size (repeat size (display size sink)))
    (time-case "display a list to a file" size (display data sink))
    (time-case "read-char from a string" size (drain read-char (open-input-string lines)))
    (time-case "read-line from a string" size (drain read-line (open-input-string lines)))
    (time-case "read-char from a file" size (drain read-char (open-input-file "lines.txt")))
    (time-case "read-line from a file" size (drain read-line (open-input-file "lines.txt")))
    (time-case "read-u8 from a file" size (drain read-u8 (open-binary-input-file "lines.txt")))))

(for-each cases '(4 10000))
