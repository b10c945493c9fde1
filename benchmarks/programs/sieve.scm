;;; Bytevectors and integer loops: a prime sieve, a checksum and run-length coding.
(import (scheme base) (scheme write))

(define (sieve limit)
  (let ((flags (make-bytevector limit 1)))
    (bytevector-u8-set! flags 0 0)
    (bytevector-u8-set! flags 1 0)
    (do ((p 2 (+ p 1))) ((>= (* p p) limit) flags)
      (when (= (bytevector-u8-ref flags p) 1)
        (do ((multiple (* p p) (+ multiple p))) ((>= multiple limit))
          (bytevector-u8-set! flags multiple 0))))))

(define (checksum bytes)
  (let loop ((i 0) (low 1) (high 0))
    (if (= i (bytevector-length bytes))
        (+ (* high 65536) low)
        (let ((low (remainder (+ low (bytevector-u8-ref bytes i)) 65521)))
          (loop (+ i 1) low (remainder (+ high low) 65521))))))

(define (run-length-encode bytes)
  (let* ((size (bytevector-length bytes))
         (coded (make-bytevector (* 2 size) 0)))
    (let next-run ((start 0) (out 0))
      (if (= start size)
          (bytevector-copy coded 0 out)
          (let ((byte (bytevector-u8-ref bytes start)))
            (let extend ((end (+ start 1)))
              (cond ((and (< end size)
                          (< (- end start) 255)
                          (= (bytevector-u8-ref bytes end) byte))
                     (extend (+ end 1)))
                    (else
                     (bytevector-u8-set! coded out (- end start))
                     (bytevector-u8-set! coded (+ out 1) byte)
                     (next-run end (+ out 2))))))))))

(define flags (sieve (string->number "6000000")))
(define coded (run-length-encode flags))
(write (list (checksum flags) (bytevector-length coded) (checksum coded)))
(newline)

;; Output:
;; (4117974284 1651394 1401348064)
