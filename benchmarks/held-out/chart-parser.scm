;; Counts the parses of ambiguous sentences with memo tables, closures as objects, and rest lists.
(import (scheme base) (scheme write))

(define (make-table)
  (let ((entries '()))
    (lambda (message . arguments)
      (cond ((eq? message 'get)
             (let ((entry (assv (car arguments) entries)))
               (if entry (cdr entry) (cadr arguments))))
            ((eq? message 'add!)
             (let ((entry (assv (car arguments) entries)))
               (if entry
                   (set-cdr! entry (+ (cdr entry) (cadr arguments)))
                   (set! entries (cons (apply cons arguments) entries)))))
            ((eq? message 'each)
             (for-each (lambda (entry) ((car arguments) (car entry) (cdr entry))) entries))
            (else (error "unknown message" message))))))

(define lexicon
  '(("the" article) ("a" article) ("old" adjective noun) ("man" noun verb) ("saw" verb noun)
    ("boats" noun phrase) ("hill" noun) ("with" preposition) ("on" preposition) ("and" joiner)))

(define rules
  '((phrase (predicate . sentence) (modifier . phrase) (joined . phrase))
    (article (noun . phrase))
    (adjective (noun . noun))
    (verb (phrase . predicate))
    (predicate (modifier . predicate))
    (preposition (phrase . modifier))
    (joiner (phrase . joined) (sentence . clause))
    (sentence (clause . sentence))))

(define (split text)
  (let loop ((characters (reverse (string->list text))) (word '()) (words '()))
    (cond ((null? characters) (cons (list->string word) words))
          ((eqv? (car characters) #\space)
           (loop (cdr characters) '() (cons (list->string word) words)))
          (else (loop (cdr characters) (cons (car characters) word) words)))))

(define (count-parses text)
  (let* ((words (list->vector (split text)))
         (n (vector-length words))
         (chart (make-vector (* (+ n 1) (+ n 1)) #f)))
    (letrec ((span (lambda (from to)
                     (let ((index (+ (* from (+ n 1)) to)))
                       (or (vector-ref chart index)
                           (let ((table (make-table)))
                             (fill! table from to)
                             (vector-set! chart index table)
                             table)))))
             (fill! (lambda (table from to)
                      (if (= to (+ from 1))
                          (for-each (lambda (category) (table 'add! category 1))
                                    (cdr (assoc (vector-ref words from) lexicon)))
                          (do ((middle (+ from 1) (+ middle 1))) ((= middle to))
                            (join! table (span from middle) (span middle to))))))
             (join! (lambda (table left right)
                      (left 'each
                            (lambda (category ways)
                              (for-each (lambda (rule)
                                          (let ((more (right 'get (car rule) #f)))
                                            (if more (table 'add! (cdr rule) (* ways more)))))
                                        (cond ((assq category rules) => cdr) (else '()))))))))
      ((span 0 n) 'get 'sentence 0))))

(define (sentence n)
  (if (= n 0)
      "the old man saw a hill"
      (string-append (sentence (- n 1))
                     (vector-ref '#(" with a saw" " on the old hill" " and the old man boats")
                                 (modulo n 3)))))

(write (do ((n 0 (+ n 1)) (sum 0 (+ sum (count-parses (sentence n))))) ((= n 30) sum)))
(newline)

;; Output:
;; 97898675179
