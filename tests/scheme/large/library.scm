;;; Data too long and too deep for anything that recurses in C++, or that takes quadratic time.
(include "../support/check.scm")

(define size 1000000)
(define (nested depth) (do ((level 0 (+ level 1)) (inner '() (list inner level))) ((= level depth) inner)))
(define (written object) (call-with-output-string (lambda (port) (write object port))))

(check #t (equal? (nested size) (nested size)))
(check #t (exact-integer? (hash (nested size))))
(check #t (let ((s (string-append (make-string size #\() (make-string size #\)))))
            (string=? s (written (read (open-input-string s))))))
(check '(leaf leaf)
       (let* ((last (delay 'leaf))
              (top (let hop ((n size)) (if (= n 0) last (delay-force (hop (- n 1))))))
              (a (force top)))
         (list a (force last))))

(define numbers (iota 200000))
(check #t (equal? (apply circular-list numbers) (apply circular-list (append numbers numbers))))
(check (+ (string-length (written numbers)) 9) (string-length (written (apply circular-list numbers))))
(check #t (equal? numbers (sort (map values (reverse numbers)) <)))
(check #t (equal? numbers (delete-duplicates (fold-right cons numbers numbers))))
(check #t (let ((table (make-hash-table eq?)) (keys (map (lambda (number) (make-vector 4 number)) numbers)))
            (for-each (lambda (key) (hash-table-set! table (list key) 0) (hash-table-set! table key key)) keys)
            (every (lambda (key) (eq? key (hash-table-ref table key))) keys)))

;; Ports that are dropped are closed, and what they were given is written.
(do ((count 0 (+ count 1))) ((= count 3000))
  (open-input-file "/dev/null"))
(write 'kept (open-output-file "dropped.txt"))
(collect-garbage)
(check 'kept (call-with-input-file "dropped.txt" read))
(delete-file "dropped.txt")

(check-report)
