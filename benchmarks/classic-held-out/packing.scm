;;; Strings, characters and symbols: makes a text from a grammar, and packs and unpacks it by a
;;; Huffman code, by a growing dictionary, and by sorting its rotations and counting runs.
(import (scheme base) (scheme write))

(define seed (string->number "1952"))

(define (random-below limit)
  (set! seed (modulo (* seed 16807) 2147483647))
  (modulo seed limit))

(define (fold f result items)
  (if (null? items) result (fold f (f (car items) result) (cdr items))))

(define (merge-lists less? a b)
  (cond ((null? a) b)
        ((null? b) a)
        ((less? (car b) (car a)) (cons (car b) (merge-lists less? a (cdr b))))
        (else (cons (car a) (merge-lists less? (cdr a) b)))))

(define (sort-list less? items)
  (define (merge-pairs runs)
    (if (or (null? runs) (null? (cdr runs)))
        runs
        (cons (merge-lists less? (car runs) (cadr runs)) (merge-pairs (cddr runs)))))
  (do ((runs (map list items) (merge-pairs runs)))
      ((null? (cdr runs)) (car runs))))

;;; The text

(define grammar
  '((sentence (thing deed) (thing deed) (thing deed but sentence))
    (thing (the noun) (a quality noun) (every noun that deed) (the quality quality noun))
    (deed (verb thing) (sleeps) (verb thing quietly) (waits for thing))
    (noun (miller) (fox) (judge) (kettle) (village) (queen) (bridge))
    (quality (old) (lazy) (crooked) (wise) (yellow))
    (verb (watches) (forgets) (paints) (envies))))

(define (generate symbol)
  (let ((rule (assq symbol grammar)))
    (if rule
        (fold (lambda (part text) (string-append text (generate part)))
              ""
              (list-ref (cdr rule) (random-below (length (cdr rule)))))
        (string-append " " (symbol->string symbol)))))

(define (make-text sentences)
  (do ((left sentences (- left 1))
       (pieces '() (cons (generate 'sentence) (cons "." pieces))))
      ((= left 0) (apply string-append pieces))))

;;; Huffman's code. A tree is a character or a pair of trees, and bits are a string of 0 and 1.

(define (huffman-tree text)
  (define (lighter? a b) (< (cdr a) (cdr b)))
  (let ((counts '()))
    (string-for-each (lambda (c)
                       (let ((entry (assv c counts)))
                         (if entry
                             (set-cdr! entry (+ (cdr entry) 1))
                             (set! counts (cons (cons c 1) counts)))))
                     text)
    (let combine ((forest (sort-list lighter? counts)))
      (if (null? (cdr forest))
          (caar forest)
          (let ((a (car forest)) (b (cadr forest)))
            (combine (merge-lists lighter?
                                  (cddr forest)
                                  (list (cons (cons (car a) (car b)) (+ (cdr a) (cdr b)))))))))))

(define (huffman-encode tree text)
  (let ((codes (let walk ((tree tree) (code ""))
                 (if (char? tree)
                     (list (cons tree code))
                     (append (walk (car tree) (string-append code "0"))
                             (walk (cdr tree) (string-append code "1"))))))
        (port (open-output-string)))
    (string-for-each (lambda (c) (write-string (cdr (assv c codes)) port)) text)
    (get-output-string port)))

(define (huffman-decode tree bits)
  (let loop ((i 0) (here tree) (characters '()))
    (cond ((char? here) (loop i tree (cons here characters)))
          ((= i (string-length bits)) (list->string (reverse characters)))
          ((char=? (string-ref bits i) #\0) (loop (+ i 1) (car here) characters))
          (else (loop (+ i 1) (cdr here) characters)))))

;;; A dictionary of phrases, in a hash table of strings. Codes below 128 are single characters.

(define (hash-text text size)
  (do ((i 0 (+ i 1))
       (sum 0 (modulo (+ (* sum 33) (char->integer (string-ref text i))) size)))
      ((= i (string-length text)) sum)))

(define (dictionary-encode text)
  (let ((table (make-vector 4093 '())) (size (string-length text)))
    (let loop ((start 0) (end 2) (code (char->integer (string-ref text 0))) (next 128) (codes '()))
      (if (> end size)
          (reverse (cons code codes))
          (let* ((phrase (substring text start end))
                 (index (hash-text phrase 4093))
                 (known (assoc phrase (vector-ref table index))))
            (cond (known (loop start (+ end 1) (cdr known) next codes))
                  (else
                   (vector-set! table index (cons (cons phrase next) (vector-ref table index)))
                   (loop (- end 1) (+ end 1) (char->integer (string-ref text (- end 1)))
                         (+ next 1) (cons code codes)))))))))

(define (dictionary-decode codes)
  (let ((phrases (make-vector (+ 128 (length codes)) #f)))
    (do ((code 0 (+ code 1))) ((= code 128))
      (vector-set! phrases code (string (integer->char code))))
    (let loop ((codes (cdr codes)) (next 128) (pieces (list (vector-ref phrases (car codes)))))
      (if (null? codes)
          (apply string-append (reverse pieces))
          (let ((following (or (vector-ref phrases (car codes)) (car pieces))))
            (vector-set! phrases next (string-append (car pieces) (substring following 0 1)))
            (loop (cdr codes) (+ next 1) (cons (vector-ref phrases (car codes)) pieces)))))))

;;; The Burrows-Wheeler transform

(define (indices text)
  (do ((i (- (string-length text) 1) (- i 1))
       (all '() (cons i all)))
      ((< i 0) all)))

;; Returns the last characters of the sorted rotations, and the row of the text itself.
(define (transform text)
  (let* ((size (string-length text))
         (twice (string-append text text))
         (rows (sort-list (lambda (a b)
                            (let compare ((i a) (j b))
                              (if (char=? (string-ref twice i) (string-ref twice j))
                                  (and (< (- i a) size) (compare (+ i 1) (+ j 1)))
                                  (char<? (string-ref twice i) (string-ref twice j)))))
                          (indices text))))
    (values (list->string (map (lambda (start) (string-ref twice (+ start size -1))) rows))
            (- size (length (memv 0 rows))))))

(define (untransform column row)
  (let ((links (list->vector
                (sort-list (lambda (a b) (char<? (string-ref column a) (string-ref column b)))
                           (indices column))))
        (text (make-string (string-length column))))
    (do ((i 0 (+ i 1))
         (row (vector-ref links row) (vector-ref links row)))
        ((= i (string-length text)) text)
      (string-set! text i (string-ref column row)))))

(define (shorten-runs text)
  (let loop ((start 0) (end 1) (pieces '()))
    (cond ((= start (string-length text)) (apply string-append (reverse pieces)))
          ((and (< end (string-length text)) (char=? (string-ref text start) (string-ref text end)))
           (loop start (+ end 1) pieces))
          (else
           (let ((count (if (> (- end start) 1) (number->string (- end start)) "")))
             (loop end
                   (+ end 1)
                   (cons (string-append count (string (string-ref text start))) pieces)))))))

(define (show . results)
  (write results)
  (newline))

(define (main sentences)
  (let* ((text (make-text sentences))
         (tree (huffman-tree text))
         (bits (huffman-encode tree text))
         (codes (dictionary-encode text)))
    (show (string-length text) (substring text 0 40))
    (show (string-length bits) (string=? (huffman-decode tree bits) text))
    (show (length codes) (string=? (dictionary-decode codes) text))
    (let ((part (substring text 0 (quotient (string-length text) 5))))
      (let-values (((column row) (transform part)))
        (show (string-length (shorten-runs column)) (string=? (untransform column row) part))))))

(main (string->number "1600"))

;; Output:
;; (121054 " the bridge sleeps. the bridge paints th")
;; (510647 #t)
;; (12624 #t)
;; (5806 #t)
