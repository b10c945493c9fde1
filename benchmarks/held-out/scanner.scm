;; A table-driven scanner: character classes, a transition table, and tokens cut from a string.
(import (scheme base) (scheme char) (scheme write))

(define (classify c)
  (cond ((or (char-alphabetic? c) (char=? c #\_)) 0)
        ((char-numeric? c) 1)
        ((char-whitespace? c) (if (char=? c #\newline) 3 2))
        (else (case c
                ((#\.) 4)
                ((#\") 5)
                ((#\\) 6)
                ((#\#) 7)
                ((#\+ #\- #\* #\/ #\< #\> #\= #\!) 8)
                (else 9)))))

;; A row for each state, and a column for each class.
(define transitions
  '#(#(1  2  4  4  10 5  10 8  9  10)
     #(1  1  #f #f #f #f #f #f #f #f)
     #(#f 2  #f #f 3  #f #f #f #f #f)
     #(#f 3  #f #f #f #f #f #f #f #f)
     #(#f #f 4  4  #f #f #f #f #f #f)
     #(5  5  5  5  5  7  6  5  5  5)
     #(5  5  5  5  5  5  5  5  5  5)
     #(#f #f #f #f #f #f #f #f #f #f)
     #(8  8  8  #f 8  8  8  8  8  8)
     #(#f #f #f #f #f #f #f #f 9  #f)
     #(#f #f #f #f #f #f #f #f #f #f)))

(define (name-token text)
  (let ((name (string->symbol (string-downcase text))))
    (cons (if (memq name '(if else while return for let)) 'keyword 'name) name)))
(define (number-token text) (cons 'number (string->number text)))
(define (token kind) (lambda (text) (cons kind text)))

(define actions
  (vector #f name-token number-token number-token #f #f #f (token 'string) #f
          (token 'operator) (token 'mark)))

(define (scan text)
  (let ((end (string-length text)))
    (let next ((start 0) (i 0) (state 0) (tokens '()))
      (let ((successor (and (< i end)
                            (vector-ref (vector-ref transitions state)
                                        (classify (string-ref text i))))))
        (cond (successor (next start (+ i 1) successor tokens))
              ((= start end) (reverse tokens))
              ((vector-ref actions state)
               => (lambda (action) (next i i 0 (cons (action (substring text start i)) tokens))))
              (else (next i i 0 tokens)))))))

(define (source n)
  (let ((port (open-output-string)))
    (do ((i 0 (+ i 1))) ((= i n) (get-output-string port))
      (for-each (lambda (part) (display part port))
                (list "let Total_" (modulo i 97) " = rate * " i ".25; # running sum\n"
                      "WHILE (count <= " (* i 13) ") { print(\"a \\\"row\\\" of text\", items[k]); }\n"
                      "    if (left != right) return left->next; else depth += 1;\n")))))

(define tally (map (lambda (kind) (cons kind 0)) '(keyword name number string operator mark)))
(define text (source 500))

(do ((pass 0 (+ pass 1))) ((= pass 20))
  (for-each (lambda (token)
              (let ((entry (assq (car token) tally)))
                (set-cdr! entry (+ (cdr entry) 1))))
            (scan text)))
(write tally)
(newline)

;; Output:
;; ((keyword . 50000) (name . 110000) (number . 30000) (string . 10000) (operator . 60000) (mark . 150000))
