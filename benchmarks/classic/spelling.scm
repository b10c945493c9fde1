;;; Strings, characters and symbols: splits a made-up text into words, counts them in a trie,
;;; corrects misspellings by trying edits and by edit distance, groups anagrams, and fills lines.
(import (scheme base) (scheme char) (scheme write))

(define seed (string->number "1755"))

(define (random-below limit)
  (set! seed (modulo (* seed 16807) 2147483647))
  (modulo seed limit))

(define (fold f result items)
  (if (null? items) result (fold f (f (car items) result) (cdr items))))

(define (sort-list less? items)
  (define (merge a b)
    (cond ((null? a) b)
          ((null? b) a)
          ((less? (car b) (car a)) (cons (car b) (merge a (cdr b))))
          (else (cons (car a) (merge (cdr a) b)))))
  (let take ((items items) (count (length items)))
    (case count
      ((0) '())
      ((1) (list (car items)))
      (else (let ((half (quotient count 2)))
              (merge (take items half) (take (list-tail items half) (- count half))))))))

;;; The text

(define syllables
  '#("an" "ter" "in" "ra" "to" "es" "con" "ly" "na" "ret" "se" "ot" "mi" "pre" "dus" "ble" "ar"))

(define (random-word)
  (do ((left (+ 1 (random-below 3)) (- left 1))
       (word "" (string-append word (vector-ref syllables (random-below (+ 1 (random-below 17)))))))
      ((= left 0) word)))

(define (capitalize word)
  (string-append (string (char-upcase (string-ref word 0)))
                 (substring word 1 (string-length word))))

(define (random-text words)
  (let ((port (open-output-string)))
    (let loop ((left words) (starting? #t))
      (when (> left 0)
        (let* ((word (random-word)) (pause (random-below 10)))
          (write-string (if starting? (capitalize word) word) port)
          (write-string (case pause ((0) ". ") ((1) ", ") (else " ")) port)
          (loop (- left 1) (= pause 0)))))
    (get-output-string port)))

(define (split-words text)
  (let loop ((i 0) (start #f) (words '()))
    (cond ((= i (string-length text)) (reverse words))
          ((char-alphabetic? (string-ref text i)) (loop (+ i 1) (or start i) words))
          (start (loop (+ i 1) #f (cons (string-downcase (substring text start i)) words)))
          (else (loop (+ i 1) #f words)))))

;;; A trie is (count (character . trie) ...).

(define (add-word! trie word)
  (let descend ((trie trie) (i 0))
    (if (= i (string-length word))
        (set-car! trie (+ (car trie) 1))
        (let ((branch (assv (string-ref word i) (cdr trie))))
          (cond (branch (descend (cdr branch) (+ i 1)))
                (else (set-cdr! trie (cons (list (string-ref word i) 0) (cdr trie)))
                      (descend trie i)))))))

(define (frequency trie word)
  (let descend ((trie trie) (i 0))
    (cond ((= i (string-length word)) (car trie))
          ((assv (string-ref word i) (cdr trie)) => (lambda (next) (descend (cdr next) (+ i 1))))
          (else 0))))

(define (trie-words trie)
  (let collect ((trie trie) (prefix '()) (words '()))
    (fold (lambda (branch words) (collect (cdr branch) (cons (car branch) prefix) words))
          (if (> (car trie) 0) (cons (list->string (reverse prefix)) words) words)
          (cdr trie))))

;;; Correction

(define letters (map string (string->list "abcdefghijklmnopqrstuvwxyz")))

;; All that one deletion, insertion, replacement or exchange of neighbours can make of the word.
(define (edits word)
  (let ((size (string-length word)) (found '()))
    (define (note! . pieces) (set! found (cons (apply string-append pieces) found)))
    (do ((i 0 (+ i 1))) ((> i size) found)
      (let ((before (substring word 0 i)) (after (substring word i size)))
        (for-each (lambda (letter) (note! before letter after)) letters)
        (when (< i size)
          (let ((rest (substring word (+ i 1) size)))
            (note! before rest)
            (for-each (lambda (letter) (note! before letter rest)) letters)))
        (when (< (+ i 1) size)
          (note! before
                 (string (string-ref after 1) (string-ref after 0))
                 (substring word (+ i 2) size)))))))

(define (best-by score items)
  (car (fold (lambda (item best)
               (let ((points (score item)))
                 (if (> points (cdr best)) (cons item points) best)))
             (cons (car items) (score (car items)))
             (cdr items))))

(define (edit-distance a b)
  (let ((row (make-vector (+ (string-length b) 1))))
    (do ((j 0 (+ j 1))) ((> j (string-length b)))
      (vector-set! row j j))
    (do ((i 0 (+ i 1))) ((= i (string-length a)) (vector-ref row (string-length b)))
      (vector-set! row 0 (+ i 1))
      (let next ((j 0) (diagonal i))
        (when (< j (string-length b))
          (let ((above (vector-ref row (+ j 1)))
                (cost (if (char=? (string-ref a i) (string-ref b j)) 0 1)))
            (vector-set! row (+ j 1) (min (+ above 1) (+ (vector-ref row j) 1) (+ diagonal cost)))
            (next (+ j 1) above)))))))

(define (misspell word)
  (let ((copy (string-copy word)) (place (random-below (string-length word))))
    (string-set! copy place (integer->char (+ (char->integer #\a) (random-below 26))))
    copy))

;; Of how many of the first words does correct undo a misspelling?
(define (count-corrected correct words count)
  (do ((rest words (cdr rest))
       (left count (- left 1))
       (right 0 (if (string=? (correct (misspell (car rest))) (car rest)) (+ right 1) right)))
      ((= left 0) right)))

;;; Anagrams and layout

(define (anagram-classes words)
  (fold (lambda (word classes)
          (let* ((key (string->symbol (list->string (sort-list char<? (string->list word)))))
                 (class (assq key classes)))
            (cond (class (set-cdr! class (cons word (cdr class))) classes)
                  (else (cons (list key word) classes)))))
        '()
        words))

(define (fill-lines words width)
  (let loop ((words (cdr words)) (line (car words)) (lines '()))
    (cond ((null? words) (reverse (cons line lines)))
          ((< (+ (string-length line) (string-length (car words))) width)
           (loop (cdr words) (string-append line " " (car words)) lines))
          (else (loop (cdr words) (car words) (cons line lines))))))

(define (show . results)
  (write results)
  (newline))

(define (main size)
  (let ((words (split-words (random-text size))) (trie (list 0)))
    (for-each (lambda (word) (add-word! trie word)) words)
    (let* ((vocabulary (sort-list string<? (trie-words trie)))
           (classes (anagram-classes vocabulary))
           (lines (fill-lines words 60)))
      (define (commonest candidates) (best-by (lambda (word) (frequency trie word)) candidates))
      (define (nearest word) (best-by (lambda (known) (- (edit-distance word known))) vocabulary))
      (show (length vocabulary) (commonest vocabulary))
      (show (count-corrected (lambda (word) (commonest (edits word))) words (quotient size 100)))
      (show (count-corrected nearest words 12))
      (show (length classes) (car (best-by length classes)))
      (show (length lines) (car lines)))))

(main (string->number "40000"))

;; Output:
;; (2887 "an")
;; (335)
;; (10)
;; (401 aenost)
;; (3793 "ra inter anretin ter esinin anterra conan na toanes")
