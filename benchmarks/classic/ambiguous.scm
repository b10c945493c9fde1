;;; Nondeterministic choice by re-entering continuations: Pythagorean triples, a sum in letters,
;;; and ambiguous sentences. Also early exits from loops, by continuations that only escape.
(import (scheme base) (scheme write))

;;; Choice

(define choice-points '())
(define failures 0)

(define (fail)
  (let ((resume (car choice-points)))
    (set! choice-points (cdr choice-points))
    (set! failures (+ failures 1))
    (resume #f)))

;; Returns #t, and returns again with #f when what follows fails.
(define (fork)
  (call-with-current-continuation
   (lambda (resume)
     (set! choice-points (cons resume choice-points))
     #t)))

(define-syntax either
  (syntax-rules ()
    ((_ only) only)
    ((_ first rest ...) (if (fork) first (either rest ...)))))

(define (require true?) (unless true? (fail)))

(define (one-of items)
  (require (pair? items))
  (either (car items) (one-of (cdr items))))

(define (between low high)
  (require (<= low high))
  (either low (between (+ low 1) high)))

(define (all-results search)
  (let ((results '()))
    (when (fork)
      (let ((result (search)))
        (set! results (cons result results))
        (fail)))
    (reverse results)))

;;; Puzzles

(define (triple limit)
  (let* ((a (between 1 limit)) (b (between a limit)) (c (between b (min limit (+ a b)))))
    (require (= (+ (* a a) (* b b)) (* c c)))
    (list a b c)))

(define (without item items)
  (if (eqv? item (car items)) (cdr items) (cons (car items) (without item (cdr items)))))

;; Gives digits to the letters, column by column from the right, so that the words add up to total.
(define (solve-sum total . words)
  (define (backwards word) (reverse (string->list word)))
  (define initials (map (lambda (word) (string-ref word 0)) (cons total words)))
  (define (with-digit letter key free continue)
    (let ((known (assv letter key)))
      (if known
          (continue (cdr known) key free)
          (let ((digit (one-of free)))
            (require (not (and (= digit 0) (memv letter initials))))
            (continue digit (cons (cons letter digit) key) (without digit free))))))
  (let column ((rows (map backwards words)) (later '()) (goal (backwards total))
               (sum 0) (key '()) (free '(0 1 2 3 4 5 6 7 8 9)))
    (cond ((null? goal)
           (require (= sum 0))
           (map (lambda (letter) (cdr (assv letter key))) (string->list total)))
          ((null? rows)
           (with-digit (car goal) key free
                       (lambda (digit key free)
                         (require (= digit (remainder sum 10)))
                         (column later '() (cdr goal) (quotient sum 10) key free))))
          ((null? (car rows)) (column (cdr rows) later goal sum key free))
          (else
           (with-digit (caar rows) key free
                       (lambda (digit key free)
                         (column (cdr rows) (cons (cdar rows) later) goal
                                 (+ sum digit) key free)))))))

;;; Sentences. Each parser returns a tree and the words that are left.

(define lexicon
  '((article the a) (noun sailor dog telescope hill harbour boat) (verb saw followed)
    (preposition with on near in)))

(define (parse-word kind words)
  (require (and (pair? words) (memq (car words) (cdr (assq kind lexicon)))))
  (values (car words) (cdr words)))

(define (parse-modifiers tree words)
  (either (values tree words)
          (let*-values (((preposition words) (parse-word 'preposition words))
                        ((object words) (parse-noun-phrase words)))
            (parse-modifiers (list tree preposition object) words))))

(define (parse-noun-phrase words)
  (let*-values (((article words) (parse-word 'article words))
                ((noun words) (parse-word 'noun words)))
    (parse-modifiers noun words)))

(define (parse-sentence words)
  (let*-values (((subject words) (parse-noun-phrase words))
                ((verb words) (parse-word 'verb words))
                ((object words) (parse-noun-phrase words))
                ((action words) (parse-modifiers (list verb object) words)))
    (require (null? words))
    (list subject action)))

;;; Escapes

;; Does any phrase of the tree modify this noun?
(define (modified? tree noun)
  (call-with-current-continuation
   (lambda (return)
     (let walk ((tree tree))
       (when (pair? tree)
         (if (eq? (car tree) noun) (return #t) (for-each walk tree))))
     #f)))

(define (count-primes limit)
  (let ((primes (list 2)))
    (do ((n 3 (+ n 2))
         (last primes
               (if (call-with-current-continuation
                    (lambda (return)
                      (do ((rest primes (cdr rest)))
                          ((> (square (car rest)) n) #t)
                        (when (= (remainder n (car rest)) 0) (return #f)))))
                   (begin (set-cdr! last (list n)) (cdr last))
                   last)))
        ((> n limit) (length primes)))))

(define (show . results)
  (write results)
  (newline))

(define (main size)
  (show (length (all-results (lambda () (triple size)))))
  (show (all-results (lambda () (solve-sum "money" "send" "more")))
        (all-results (lambda () (solve-sum "sixty" "forty" "ten" "ten"))))
  (let ((trees (all-results
                (lambda ()
                  (parse-sentence
                   '(the sailor in a boat saw a dog with a telescope on the hill near the harbour
                     with a sailor in the boat near a hill with the dog on a boat))))))
    (show (length trees)
          (apply + (map (lambda (tree) (if (modified? tree 'harbour) 1 0)) trees))))
  (show (count-primes (* size 500)) failures))

(main (string->number "170"))

;; Output:
;; (103)
;; (((1 0 6 5 2)) ((3 1 4 8 6)))
;; (4862 2529)
;; (8277 481690)
