;; Copies a text file by lines, by lines in reverse, and by characters, and then counts its words.
(import (scheme base) (scheme char) (scheme file) (scheme write))

(define (write-line line port)
  (write-string line port)
  (newline port))

(define (create file lines)
  (with-output-to-file file
    (lambda ()
      (do ((i 0 (+ i 1))) ((= i lines))
        (display i)
        (do ((j (modulo i 11) (- j 1))) ((< j 0))
          (write-char #\space)
          (display (vector-ref '#("every" "page" "comes" "back" "as" "written") (modulo (* i j) 6))))
        (newline)))))

(define (copy from to transfer)
  (if (file-exists? to) (delete-file to))
  (let ((in (open-input-file from)) (out (open-output-file to)))
    (transfer in out)
    (close-input-port in)
    (close-output-port out)))

(define (by-lines in out)
  (do ((line (read-line in) (read-line in))) ((eof-object? line))
    (write-line line out)))

(define (backwards in out)
  (let ((line (read-line in)))
    (unless (eof-object? line)
      (backwards in out)
      (write-line line out))))

(define (by-characters in out)
  (let ((c (read-char in)))
    (if (not (eof-object? c))
        (begin (write-char c out) (by-characters in out)))))

(define (count port)
  (let loop ((lines 0) (words 0) (characters 0) (inside? #f))
    (let ((c (read-char port)))
      (cond ((eof-object? c) (list lines words characters))
            ((char=? c #\newline) (loop (+ lines 1) words (+ characters 1) #f))
            ((char-whitespace? c) (loop lines words (+ characters 1) #f))
            (else (loop lines (if inside? words (+ words 1)) (+ characters 1) #t))))))

(create "lines-a.txt" 30000)
(copy "lines-a.txt" "lines-b.txt" by-lines)
(copy "lines-b.txt" "lines-a.txt" backwards)
(copy "lines-a.txt" "lines-b.txt" by-characters)
(copy "lines-b.txt" "lines-a.txt" by-lines)
(write (call-with-input-file "lines-a.txt" read-line))
(write (call-with-input-file "lines-a.txt" count))
(newline)
(for-each delete-file '("lines-a.txt" "lines-b.txt"))

;; Output:
;; "29999 as written every"(30000 209988 1153369)
