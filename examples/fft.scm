;;; Four ways to do the same arithmetic, which page very differently: the fast Fourier transform in
;;; radix 2 and in radix 4, and convolution with and without bit reversal.
;;;
;;;   mtvm run examples/fft.scm                             checks that the results are equal
;;;   mtvm run --heap-frames 32 examples/fft.scm measure    also prints what each costs
;;;   mtvm sweep examples/fft.scm radix-4                   runs one method alone
(import (scheme base) (scheme inexact) (scheme process-context) (scheme write) (mt paging))

;; A signal is one vector of alternating real and imaginary parts. Its length is a power of 4.
(define (signal-length signal) (quotient (vector-length signal) 2))
(define (re signal i) (vector-ref signal (* 2 i)))
(define (im signal i) (vector-ref signal (+ (* 2 i) 1)))
(define (put! signal i real imaginary)
  (vector-set! signal (* 2 i) real)
  (vector-set! signal (+ (* 2 i) 1) imaginary))

(define-syntax let-complex
  (syntax-rules (at times)
    ((_ () body ...) (let () body ...))
    ((_ ((r i (at signal index)) more ...) body ...)
     (let ((r (re signal index)) (i (im signal index)))
       (let-complex (more ...) body ...)))
    ((_ ((r i (times ar ai br bi)) more ...) body ...)
     (let ((r (- (* ar br) (* ai bi))) (i (+ (* ar bi) (* ai br))))
       (let-complex (more ...) body ...)))))

(define (make-signal size seed)
  (let ((signal (make-vector (* 2 size) 0.0)))
    (do ((i 0 (+ i 1))
         (state seed (modulo (* state 48271) 2147483647)))
        ((= i size) signal)
      (put! signal i (inexact (modulo state 10)) 0.0))))

;; Swaps each element with the one whose index has the same digits backwards.
(define (reverse-digits! signal radix)
  (let ((size (signal-length signal)))
    (define (reversed i)
      (do ((rest i (quotient rest radix))
           (result 0 (+ (* result radix) (remainder rest radix)))
           (place 1 (* place radix)))
          ((= place size) result)))
    (do ((i 0 (+ i 1))) ((= i size))
      (let ((j (reversed i)))
        (when (< i j)
          (let-complex ((ar ai (at signal i)) (br bi (at signal j)))
            (put! signal i br bi)
            (put! signal j ar ai)))))))

;; One pass over the signal. In each block of `span` elements it calls (butterfly! i wr wi) for the
;; first `count`, where w is the next power of the block's root of unity. The powers are multiplied
;; out, not looked up, so that the signal is all that is paged.
(define (pass! signal span count sign butterfly!)
  (let* ((angle (/ (* sign 8 (atan 1)) span))
         (step-r (cos angle))
         (step-i (sin angle))
         (size (signal-length signal)))
    (do ((block 0 (+ block span))) ((= block size))
      (let next ((i block) (wr 1.0) (wi 0.0))
        (when (< i (+ block count))
          (butterfly! i wr wi)
          (let-complex ((nr ni (times wr wi step-r step-i)))
            (next (+ i 1) nr ni)))))))

;; Takes its input in bit-reversed order. `sign` is -1 forwards and 1 backwards.
(define (decimate-in-time! signal sign)
  (do ((half 1 (* half 2))) ((= half (signal-length signal)))
    (pass! signal (* 2 half) half sign
           (lambda (i wr wi)
             (let-complex ((ar ai (at signal i))
                           (br bi (at signal (+ i half)))
                           (tr ti (times br bi wr wi)))
               (put! signal i (+ ar tr) (+ ai ti))
               (put! signal (+ i half) (- ar tr) (- ai ti)))))))

;; Leaves its output in bit-reversed order.
(define (decimate-in-frequency! signal)
  (do ((half (quotient (signal-length signal) 2) (quotient half 2))) ((= half 0))
    (pass! signal (* 2 half) half -1
           (lambda (i wr wi)
             (let-complex ((ar ai (at signal i))
                           (br bi (at signal (+ i half)))
                           (tr ti (times (- ar br) (- ai bi) wr wi)))
               (put! signal i (+ ar br) (+ ai bi))
               (put! signal (+ i half) tr ti))))))

(define (radix-2! signal sign)
  (reverse-digits! signal 2)
  (decimate-in-time! signal sign))

;; Half as many passes, each working at four places at once.
(define (radix-4! signal)
  (reverse-digits! signal 4)
  (do ((quarter 1 (* quarter 4))) ((= quarter (signal-length signal)))
    (pass! signal (* 4 quarter) quarter -1
           (lambda (i wr wi)
             (let* ((j (+ i quarter)) (k (+ j quarter)) (l (+ k quarter)))
               (let-complex ((w2r w2i (times wr wi wr wi))
                             (w3r w3i (times w2r w2i wr wi))
                             (ar ai (at signal i))
                             (br bi (at signal j)) (br bi (times br bi wr wi))
                             (cr ci (at signal k)) (cr ci (times cr ci w2r w2i))
                             (dr di (at signal l)) (dr di (times dr di w3r w3i)))
                 (put! signal i (+ (+ ar cr) (+ br dr)) (+ (+ ai ci) (+ bi di)))
                 (put! signal j (+ (- ar cr) (- bi di)) (- (- ai ci) (- br dr)))
                 (put! signal k (- (+ ar cr) (+ br dr)) (- (+ ai ci) (+ bi di)))
                 (put! signal l (- (- ar cr) (- bi di)) (+ (- ai ci) (- br dr)))))))))

;; Includes the inverse transform's division by the length.
(define (multiply! a b)
  (let ((size (signal-length a)))
    (do ((i 0 (+ i 1))) ((= i size))
      (let-complex ((ar ai (at a i)) (br bi (at b i)) (pr pi (times ar ai br bi)))
        (put! a i (/ pr size) (/ pi size))))))

(define (convolve-with-reversal! a b)
  (radix-2! a -1)
  (radix-2! b -1)
  (multiply! a b)
  (radix-2! a 1))

;; A pointwise product does not care what order the spectra are in.
(define (convolve-without-reversal! a b)
  (decimate-in-frequency! a)
  (decimate-in-frequency! b)
  (multiply! a b)
  (decimate-in-time! a 1))

;; Each leaves its result in `a`.
(define methods
  `(("radix-2" . ,(lambda (a b) (radix-2! a -1)))
    ("radix-4" . ,(lambda (a b) (radix-4! a)))
    ("with-reversal" . ,convolve-with-reversal!)
    ("without-reversal" . ,convolve-without-reversal!)))

(define (show . items)
  (for-each display items)
  (newline))

(define (run name size measure?)
  (let ((a (make-signal size 1))
        (b (make-signal size 2)))
    (when measure?
      (collect-garbage) ; So that moving the signals is not counted.
      (reset-paging-stats!))
    ((cdr (assoc name methods)) a b)
    (when measure?
      (let* ((heap (cdr (assq 'heap (paging-stats))))
             (figure (lambda (key) (cdr (assq key heap)))))
        (show name ": " (figure 'accesses) " accesses, " (figure 'faults) " faults, "
              (exact (round (* 1000 (figure 'stall-seconds)))) " ms stalled")))
    a))

(define (compare one other size measure?)
  (let* ((a (run one size measure?))
         (b (run other size measure?))
         (largest-difference
          (do ((i 0 (+ i 1))
               (largest 0 (max largest (abs (- (vector-ref a i) (vector-ref b i))))))
              ((= i (vector-length a)) largest))))
    (show one " and " other (if (< largest-difference 1e-4) " agree" " DIFFER")
          "; the first value is " (exact (round (re a 0))))))

(define (compare-all size measure?)
  (compare "radix-2" "radix-4" size measure?)
  (compare "with-reversal" "without-reversal" size measure?))

(let ((arguments (cdr (command-line))))
  (cond ((null? arguments) (compare-all 1024 #f))
        ((string=? (car arguments) "measure") (compare-all 65536 #t))
        ((assoc (car arguments) methods) (run (car arguments) 65536 #f))
        (else (error "expected measure, or one of" (map car methods)))))

;; Output:
;; radix-2 and radix-4 agree; the first value is 4580
;; with-reversal and without-reversal agree; the first value is 20233
