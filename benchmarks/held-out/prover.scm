;; A tautology checker that rewrites by lemmas kept on property lists, and matches through a global.
(import (scheme base) (scheme cxr) (scheme write))

(define *plists* '())

(define (get symbol key)
  (let ((entry (assq symbol *plists*)))
    (and entry
         (let ((property (assq key (cdr entry))))
           (and property (cdr property))))))

(define (put symbol key value)
  (let ((entry (assq symbol *plists*)))
    (if entry
        (set-cdr! entry (cons (cons key value) (cdr entry)))
        (set! *plists* (cons (list symbol (cons key value)) *plists*)))))

(define (atom? x) (not (pair? x)))

(define (add-lemma lemma)
  (put (caar lemma) 'lemmas (append (or (get (caar lemma) 'lemmas) '()) (list lemma))))

(for-each add-lemma
          '(((not p) (if p (f) (t)))
            ((and p q) (if p q (f)))
            ((or p q) (if p (t) q))
            ((implies p q) (if p q (t)))
            ((iff p q) (if p q (not q)))
            ((xor p q) (not (iff p q)))
            ((if (t) a b) a)
            ((if (f) a b) b)
            ((if (if p q r) a b) (if p (if q a b) (if r a b)))
            ((plus (zero) y) y)
            ((plus (s x) y) (s (plus x y)))
            ((times (zero) y) (zero))
            ((times (s x) y) (plus y (times x y)))
            ((same x x) (t))
            ((same (s x) (s y)) (same x y))
            ((less x (zero)) (f))
            ((less (zero) (s y)) (t))
            ((less (s x) (s y)) (less x y))
            ((app (nil) y) y)
            ((app (kons a x) y) (kons a (app x y)))
            ((rev (nil)) (nil))
            ((rev (kons a x)) (app (rev x) (kons a (nil))))
            ((len (nil)) (zero))
            ((len (kons a x)) (s (len x)))))

(define *bindings* '())
(define *rewrites* 0)

(define (match term pattern)
  (cond ((atom? pattern)
         (let ((seen (assq pattern *bindings*)))
           (cond (seen (equal? term (cdr seen)))
                 (else (set! *bindings* (cons (cons pattern term) *bindings*)) #t))))
        ((atom? term) #f)
        ((eq? (car term) (car pattern)) (match-all (cdr term) (cdr pattern)))
        (else #f)))

(define (match-all terms patterns)
  (or (null? terms)
      (and (match (car terms) (car patterns))
           (match-all (cdr terms) (cdr patterns)))))

(define (instantiate bindings term)
  (if (atom? term)
      (cond ((assq term bindings) => cdr) (else term))
      (cons (car term) (map (lambda (part) (instantiate bindings part)) (cdr term)))))

(define (rewrite term)
  (set! *rewrites* (+ *rewrites* 1))
  (if (atom? term)
      term
      (try-lemmas (cons (car term) (rewrite-all (cdr term))) (or (get (car term) 'lemmas) '()))))

(define (rewrite-all terms)
  (if (null? terms) '() (cons (rewrite (car terms)) (rewrite-all (cdr terms)))))

(define (try-lemmas term lemmas)
  (set! *bindings* '())
  (cond ((null? lemmas) term)
        ((match term (caar lemmas)) (rewrite (instantiate *bindings* (cadar lemmas))))
        (else (try-lemmas term (cdr lemmas)))))

(define (tautology? term true false)
  (cond ((member term true) #t)
        ((or (atom? term) (not (eq? (car term) 'if))) #f)
        ((member (cadr term) true) (tautology? (caddr term) true false))
        ((member (cadr term) false) (tautology? (cadddr term) true false))
        (else (and (tautology? (caddr term) (cons (cadr term) true) false)
                   (tautology? (cadddr term) true (cons (cadr term) false))))))

(define (numeral n) (if (= n 0) '(zero) (list 's (numeral (- n 1)))))
(define (quoted l) (if (null? l) '(nil) (list 'kons (car l) (quoted (cdr l)))))

(define conjectures
  (let ((three (numeral 3)) (five (numeral 5)) (letters (quoted '(a b c d e g h))))
    `((implies (and (implies a b) (and (implies b c) (implies c d))) (implies a d))
      (iff (xor a (xor b c)) (xor (xor c a) b))
      (implies (or a b) (and a b))
      (and (same (times ,three ,five) (times ,five ,three))
           (less (len (rev ,letters)) (times ,three ,three)))
      (or (not (same (rev (rev ,letters)) ,letters)) (iff (not (and a b)) (or (not a) (not b)))))))

(define (prove-all)
  (map (lambda (conjecture) (tautology? (rewrite conjecture) '((t)) '((f)))) conjectures))

(do ((i 0 (+ i 1))) ((= i 300)) (prove-all))
(write (prove-all))
(write *rewrites*)
(newline)

;; Output:
;; (#t #t #f #t #t)1244334
