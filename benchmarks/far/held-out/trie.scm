;;; Loads a sorted dictionary into a trie, and checks the spelling of a text against it.
(include "../common.scm")

(define-record-type trie (make-trie frequency children) trie?
  (frequency trie-frequency set-trie-frequency!) (children trie-children set-trie-children!))

(define (empty-trie) (make-trie #f '()))

(define (trie-insert! trie word frequency)
  (let walk ((node trie) (letters (string->list word)))
    (cond ((null? letters) (set-trie-frequency! node frequency))
          ((assv (car letters) (trie-children node))
           => (lambda (edge) (walk (cdr edge) (cdr letters))))
          (else
           (let ((child (empty-trie)))
             (set-trie-children! node (alist-cons (car letters) child (trie-children node)))
             (walk child (cdr letters)))))))

(define (trie-ref trie word)
  (let walk ((node trie) (index 0))
    (if (= index (string-length word))
        (trie-frequency node)
        (let ((edge (assv (string-ref word index) (trie-children node))))
          (and edge (walk (cdr edge) (+ index 1)))))))

(define word-count (quotient data-bytes 260))
(define endings '#("ed" "ing" "ly" "ness" "s" "tion" "er"))

;; The words are in alphabetical order of their stems, which are numbers in base 8.
(define (nth-word n)
  (string-append (string-map (lambda (digit) (string-ref "aeilnost" (digit-value digit)))
                             (number->string (+ n (expt 8 8)) 8))
                 (vector-ref endings (modulo n 7))))

(define dictionary (empty-trie))
(do ((n 0 (+ n 1))) ((= n word-count))
  (trie-insert! dictionary (nth-word n) (modulo (* n 7919) 1000)))

(define choose (make-chooser 8))
(define text
  (list-tabulate (quotient word-count 8)
                 (lambda (position)
                   (let ((word (nth-word (choose word-count))))
                     (if (= (choose 10) 0) (string-append word "e") word)))))

(define (frequency-or-word word) (or (trie-ref dictionary word) word))

(let-values (((known unknown) (partition number? (map frequency-or-word text))))
  (report (length unknown) (fold-left add-to-checksum 0 known)))
