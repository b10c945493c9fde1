;;; A small Forth, indirect-threaded and direct-threaded, that counts its reads of main memory.
;;;
;;;   mtvm run examples/forth.scm            reads for each word, and the ceiling that they set
;;;   mtvm run examples/forth.scm measure    also what mtvm spends to interpret a word
;;;
;;; A compiled word is a thread: a row of cells, each naming another word. With indirect threading a
;;; cell holds the address of the word's code field, which holds the address of machine code. With
;;; direct threading a cell holds the address of machine code itself, and each compiled word starts
;;; with one instruction, which has to be fetched.
;;;
;;; The machine code (here, Scheme procedures) and the two stacks count as on the chip, and free.
(import (scheme base) (scheme process-context) (scheme write) (mt paging))

;;; The machine

(define memory (make-vector 4096 0))
(define reads 0)
(define (fetch address)
  (set! reads (+ reads 1))
  (vector-ref memory address))
(define (store! address value) (vector-set! memory address value))

(define data-stack (make-vector 64 0))
(define data-depth 0)
(define (push! value)
  (vector-set! data-stack data-depth value)
  (set! data-depth (+ data-depth 1)))
(define (pop!)
  (set! data-depth (- data-depth 1))
  (vector-ref data-stack data-depth))
(define (peek depth) (vector-ref data-stack (- data-depth depth 1)))

(define return-stack '())
(define ip 0) ; The thread's next cell; #f stops the machine.

(define (next-cell!)
  (set! ip (+ ip 1))
  (fetch (- ip 1)))

(define (binary operation)
  (lambda (word)
    (let* ((right (pop!)) (left (pop!)))
      (push! (operation left right)))))

;; Each routine gets the address of the word that it runs for.
(define routines
  `((enter . ,(lambda (word)
                (set! return-stack (cons ip return-stack))
                (set! ip (+ word 1))))
    (exit . ,(lambda (word)
               (set! ip (car return-stack))
               (set! return-stack (cdr return-stack))))
    (literal . ,(lambda (word) (push! (next-cell!))))
    (branch . ,(lambda (word) (set! ip (next-cell!))))
    (branch-if-zero . ,(lambda (word) (set! ip (if (= (pop!) 0) (next-cell!) (+ ip 1)))))
    (dup . ,(lambda (word) (push! (peek 0))))
    (over . ,(lambda (word) (push! (peek 1))))
    (drop . ,(lambda (word) (pop!)))
    (swap . ,(lambda (word) (let* ((b (pop!)) (a (pop!))) (push! b) (push! a))))
    (rot . ,(lambda (word) (let* ((c (pop!)) (b (pop!)) (a (pop!))) (push! b) (push! c) (push! a))))
    (get . ,(lambda (word) (push! (fetch (pop!)))))
    (put . ,(lambda (word) (let ((address (pop!))) (store! address (pop!)))))
    (+ . ,(binary +))
    (- . ,(binary -))
    (mod . ,(binary modulo))
    (< . ,(binary (lambda (a b) (if (< a b) -1 0))))))

;; Machine code has the lowest addresses, and main memory the rest.
(define machine-code (list->vector (map cdr routines)))
(define code-size (vector-length machine-code))

;; These two are NEXT, the inner interpreter.
(define (step-indirect!)
  (let ((word (next-cell!)))
    ((vector-ref machine-code (fetch word)) word)))

(define (step-direct!)
  (let ((word (next-cell!)))
    ((vector-ref machine-code (if (< word code-size) word (fetch word))) word)))

;;; The compiler

(define here 0)
(define (emit! value)
  (store! here value)
  (set! here (+ here 1))
  (- here 1))

;; Returns the dictionary, which gives what a thread's cell holds for each name.
(define (compile! definitions direct?)
  (define dictionary '())
  (define (name! name word) (set! dictionary (cons (cons name word) dictionary)))
  (define (emit-word! name)
    (emit! (cdr (or (assq name dictionary) (error "unknown word" name)))))
  (define (emit-branch! name target) ; Returns the target's cell.
    (emit-word! name)
    (emit! target))
  (define (compile-token! token open) ; `open` holds the places of unfinished control structures.
    (case token
      ((if while) (cons (emit-branch! 'branch-if-zero 0) open))
      ((then) (store! (car open) here) (cdr open))
      ((begin) (cons here open))
      ((repeat) (emit-branch! 'branch (cadr open)) (store! (car open) here) (cddr open))
      (else (cond ((number? token) (emit-word! 'literal) (emit! token))
                  (else (emit-word! token)))
            open)))
  (set! here code-size)
  (do ((rest routines (cdr rest)) (address 0 (+ address 1))) ((null? rest))
    (name! (caar rest) (if direct? address (emit! address))))
  (for-each (lambda (definition)
              (name! (car definition) (emit! 0)) ; The address of `enter`.
              (do ((tokens (cdr definition) (cdr tokens))
                   (open '() (compile-token! (car tokens) open)))
                  ((null? tokens) (emit-word! 'exit))))
            definitions)
  dictionary)

;;; Three programs. (name token ...) stands for `: name token ... ;`, and get and put for @ and !.

(define source
  '((fib dup 2 < if exit then dup 1 - fib swap 2 - fib +)
    (fibonacci 18 fib)

    (gcd begin dup while swap over mod repeat drop)
    (divisors 0 1000 begin dup while dup 5040 gcd rot + swap 1 - repeat drop)

    (flag 1000 +)
    (clear 3000 begin dup while 1 over flag put 1 - repeat drop)
    (strike dup begin over + dup 3000 < while 0 over flag put repeat drop drop)
    (sieve clear 0 2 begin dup 3000 < while
                       dup flag get if dup strike swap 1 + swap then 1 +
                     repeat drop)))

;;; The measurements

;; PropellerForth's memory gives one read each 16 cycles of 80 MHz.
(define reads-a-second (/ 80000000 16))

(define (two-places number)
  (let ((hundredths (round (* 100 number))))
    (string-append (number->string (quotient hundredths 100)) "."
                   (substring (number->string (+ 100 (remainder hundredths 100))) 1 3))))

(define (host-accesses)
  (let ((statistics (paging-stats)))
    (apply + (map (lambda (space) (cdr (assq 'accesses (cdr (assq space statistics)))))
                  '(heap stack symbol code)))))

(define (run name direct? measure?)
  (let ((dictionary (compile! source direct?))
        (step! (if direct? step-direct! step-indirect!)))
    (set! ip (+ (cdr (assq name dictionary)) 1))
    (set! return-stack '(#f))
    (set! reads 0)
    (let* ((accesses-before (host-accesses))
           (words (do ((count 0 (+ count 1))) ((not ip) count) (step!)))
           (accesses (- (host-accesses) accesses-before)))
      (for-each display
                (list name (if direct? ", direct: " ", indirect: ") (pop!) " in " words " words, "
                      (two-places (/ reads words)) " reads a word, at most "
                      (two-places (/ (* reads-a-second words) reads 1000000))
                      " million words a second"))
      (when measure?
        (for-each display (list "; mtvm: " (two-places (/ accesses words)) " accesses a word")))
      (newline))))

(let ((measure? (member "measure" (cdr (command-line)))))
  (for-each (lambda (name)
              (run name #f measure?)
              (run name #t measure?))
            '(fibonacci divisors sieve)))

;; Output:
;; fibonacci, indirect: 2584 in 79428 words, 2.26 reads a word, at most 2.21 million words a second
;; fibonacci, direct: 2584 in 79428 words, 1.37 reads a word, at most 3.65 million words a second
;; divisors, indirect: 20840 in 50904 words, 2.20 reads a word, at most 2.28 million words a second
;; divisors, direct: 20840 in 50904 words, 1.22 reads a word, at most 4.11 million words a second
;; sieve, indirect: 430 in 174648 words, 2.32 reads a word, at most 2.15 million words a second
;; sieve, direct: 430 in 174648 words, 1.40 reads a word, at most 3.58 million words a second
