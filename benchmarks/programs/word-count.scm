;;; Characters, symbols and hash tables: counts the words and word pairs of a made-up text, and
;;; remembers Collatz chains.
(import (scheme base) (scheme char) (scheme write) (srfi 69))

(define syllables '#("ka" "To" "mi" "ra" "su" "Ne" "lo" "pe" "di" "an" "or" "ul"))
(define state (string->number "7"))

(define (random-below n)
  (set! state (remainder (* state 16807) 2147483647))
  (remainder (quotient state 16) n))

(define (make-text words)
  (let ((port (open-output-string)))
    (do ((i 0 (+ i 1))) ((= i words) (get-output-string port))
      (do ((left (random-below 4) (- left 1))) ((< left 0))
        (write-string (vector-ref syllables (random-below 12)) port))
      (write-string (if (= (random-below 9) 0) ". " " ") port))))

(define (for-each-word visit text)
  (let ((letters '()))
    (string-for-each (lambda (c)
                       (cond ((char-alphabetic? c) (set! letters (cons (char-downcase c) letters)))
                             ((pair? letters)
                              (visit (list->string (reverse letters)))
                              (set! letters '()))))
                     text)))

(define (count! table key)
  (hash-table-update!/default table key (lambda (n) (+ n 1)) 0))

(define (largest-value table)
  (hash-table-fold table (lambda (key value best) (max value best)) 0))

(define chain-lengths (make-hash-table eqv?))

(define (chain-length n)
  (cond ((= n 1) 1)
        ((hash-table-ref/default chain-lengths n #f))
        (else (let ((steps (+ 1 (chain-length (if (even? n) (quotient n 2) (+ (* 3 n) 1))))))
                (hash-table-set! chain-lengths n steps)
                steps))))

(define (main size)
  (let ((by-string (make-hash-table string=?))
        (by-symbol (make-hash-table eq?))
        (by-pair (make-hash-table equal?))
        (previous 'start))
    (for-each-word (lambda (word)
                     (let ((symbol (string->symbol word)))
                       (count! by-string word)
                       (count! by-symbol symbol)
                       (count! by-pair (cons previous (string-length word)))
                       (set! previous symbol)))
                   (make-text size))
    (do ((n 1 (+ n 1))) ((> n size)) (chain-length n))
    (for-each (lambda (table)
                (write (list (hash-table-size table) (largest-value table)))
                (newline))
              (list by-string by-symbol by-pair chain-lengths))))

(main (string->number "80000"))

;; Output:
;; (14662 1762)
;; (14662 1762)
;; (24932 452)
;; (173586 351)
