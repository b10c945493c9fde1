;;; Strings: appending and slicing, short and long, searching, comparing and converting.
(import (scheme base) (scheme char) (scheme write))

(define (shuffle-halves text)
  (let* ((size (string-length text)) (middle (quotient size 2)))
    (string-append (substring text middle size) "<" (substring text 1 middle) ">")))

(define (grow-to limit)
  (do ((text "seed" (shuffle-halves text))) ((>= (string-length text) limit) text)))

(define (split text separator)
  (let loop ((end (string-length text)) (i (- (string-length text) 1)) (parts '()))
    (cond ((< i 0) (cons (substring text 0 end) parts))
          ((char=? (string-ref text i) separator)
           (loop i (- i 1) (cons (substring text (+ i 1) end) parts)))
          (else (loop end (- i 1) parts)))))

(define (join parts separator)
  (apply string-append (car parts)
         (map (lambda (part) (string-append separator part)) (cdr parts))))

(define (occurrences pattern text)
  (define (match-at? start)
    (let loop ((i 0))
      (or (= i (string-length pattern))
          (and (char=? (string-ref pattern i) (string-ref text (+ start i)))
               (loop (+ i 1))))))
  (do ((start (- (string-length text) (string-length pattern)) (- start 1))
       (count 0 (if (match-at? start) (+ count 1) count)))
      ((< start 0) count)))

(define (mirror text)
  (list->string (reverse (string->list text))))

(define (edit-record i)
  (let* ((record (string-append "item," (number->string i) ",blue,"
                                (number->string (* i 37) 16) ",level"))
         (fields (split record #\,))
         (shouted (string-upcase (join (reverse fields) "; "))))
    (+ (string->number (cadr fields))
       (occurrences "E" shouted)
       (if (string<? (cadr fields) (mirror (cadr fields))) 1 0)
       (if (string=? (list-ref fields 4) (mirror (list-ref fields 4))) 1 0))))

(define (main size)
  (write (list (occurrences "><" (grow-to (quotient size 4)))
               (do ((i 0 (+ i 1)) (sum 0 (+ sum (edit-record i)))) ((= i size) sum))))
  (newline))

(main (string->number "80000"))

;; Output:
;; (1 3200426072)
