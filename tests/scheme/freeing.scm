;; Each check leaves one kind of reference as the only way to some code, symbol or record type, makes
;; enough garbage for its space to be used again if it had been freed, and then uses it.

(include "support/check.scm")

;; The first code to need a part of the standard library is never freed, so this gives a second copy.
(define (fresh expression)
  (eval expression (environment '(scheme base)))
  (eval expression (environment '(scheme base))))

(define counter 0)
(define (new-name prefix)
  (set! counter (+ counter 1))
  (string-append prefix (number->string counter)))

;; The first few thousand names that the expander meets last for good, so they are used up first.
(fresh (list 'quote (map (lambda (n) (string->symbol (new-name "early"))) (iota 4500))))

;; The long names make a sweep of symbols due.
(define (churn)
  (fresh ''nothing)
  (do ((round 0 (+ round 1))) ((= round 2))
    (do ((i 0 (+ i 1))) ((= i 3))
      (string->symbol (new-name (make-string 400000 #\x))))
    (collect-garbage)
    (do ((i 0 (+ i 1))) ((= i 12))
      (string->symbol (new-name "filler"))
      (fresh `(let () (define-record-type filler (make a) filler? (a a)) (lambda () '(,i)))))))

(define (symbol name) (string->symbol (string-append "unseen-" name)))

;; Symbols: in a pair, a list of immediates, a long vector, a global, a register and a hash table.
(define global-symbol (symbol "global"))
(let ((in-list (list 1 2 (symbol "list") 4))
      (in-vector (make-vector 500 0))
      (in-register (symbol "register"))
      (uninterned (generate-uninterned-symbol))
      (table (make-hash-table eq?))
      (forgotten-hash (hash (symbol "hashed"))))
  (vector-set! in-vector 300 (symbol "vector"))
  (hash-table-set! table (symbol "key") 'found)
  (let ((spelling (symbol->string uninterned)))
    (churn)
    (check spelling (symbol->string uninterned)))
  (check #t (eq? (caddr in-list) (symbol "list")))
  (check #t (eq? (vector-ref in-vector 300) (symbol "vector")))
  (check #t (eq? in-register (symbol "register")))
  (check #t (eq? global-symbol (symbol "global")))
  (check 'found (hash-table-ref/default table (symbol "key") #f))
  (check forgotten-hash (hash (symbol "hashed"))))

;; A closure keeps its code, with its literals, its symbols, its name and its variables.
(let ((literal (fresh '(lambda () '("text" #(1 2)))))
      (quoted (fresh `(lambda () ',(symbol "quoted"))))
      (compares (fresh `(lambda (x) (case x ((,(symbol "case")) 'same) (else 'other)))))
      (named (fresh `(let () (define (,(symbol "name") x) x) ,(symbol "name"))))
      (counts (fresh '(begin (define state (list 0))
                             (lambda () (set! state (cons (+ (car state) 1) state)) state)))))
  (counts)
  (churn)
  (check '("text" #(1 2)) (literal))
  (check "unseen-quoted" (symbol->string (quoted)))
  (check 'same (compares (symbol "case")))
  (check "unseen-name: expected 1 argument, got 0"
         (guard (error (#t (error-object-message error))) (named)))
  (check '(2 1 0) (counts)))

;; Code keeps the code that it calls directly, after their environment has gone.
(let ((caller (let ((home (environment '(scheme base))))
                (eval '(define (countdown n) (if (= n 0) '(lift off) (cons n (countdown (- n 1))))) home)
                (eval '(lambda () (countdown 2)) home))))
  (churn)
  (check '(2 1 lift off) (caller)))

;; A return word keeps its code, on the stack and in a continuation. These procedures have no literal
;; in the heap, since that would keep their closures, and so their code, alive.
(check '(before . after) ((fresh '(lambda (work) (work) (cons 'before 'after))) churn))
(check '(0 resumed 1 resumed)
       (let* ((resume #f)
              (results '())
              (capture (lambda () (call/cc (lambda (k) (set! resume k) 0))))
              (result ((fresh '(lambda (capture) (list (capture) 'resumed))) capture)))
         (set! results (append results result))
         (when (= (car result) 0) (churn) (resume 1))
         results))

;; Code that is only running keeps itself, even in a tail call, which leaves no return word. Each
;; procedure is too large to inline, and has a call that keeps it from becoming a loop.
(let ((bounce (lambda (self other)
                `(lambda (i)
                   (string->symbol (make-string i #\y))
                   (cond ((> i 3000) 'done)
                         ,@(map (lambda (n) `((= i ,(- -1 n)) (cons (,self ,n) (,other ,n)))) (iota 9))
                         (else (,other (+ i 1))))))))
  (check 'done (fresh `(letrec ((ping ,(bounce 'ping 'pong)) (pong ,(bounce 'pong 'ping))) (ping 0)))))

;; A record keeps its type, and the type its names.
(define (text-of value)
  (let ((port (open-output-string))) (write value port) (get-output-string port)))
(let* ((record (fresh `(begin (define-record-type ,(symbol "type") (make ,(symbol "field")) is?
                                (,(symbol "field") get))
                              (make 7))))
       (text (text-of record)))
  (churn)
  (check text (text-of record)))

;; A macro keeps its literals, and the compiler what it may inline later.
(let ((home (environment '(scheme base))))
  (eval `(define-syntax literal (syntax-rules () ((_) (list "kept" ',(symbol "macro"))))) home)
  (eval `(define (small) (car '(,(symbol "inlined")))) home)
  (churn)
  (check (list "kept" (symbol "macro")) (eval '(literal) home))
  (check (symbol "inlined") (eval '(small) home)))

;; Redefinition reaches the code that is left, when other code that relied on the name has gone.
(let ((home (environment '(scheme base))))
  (eval '(define (answer) 1) home)
  (let ((users (map (lambda (i) (let ((user (eval '(lambda () (answer)) home))) (and (odd? i) user)))
                    (iota 7))))
    (churn)
    (eval '(define (answer) 2) home)
    (check '(#f 2 #f 2 #f 2 #f) (map (lambda (user) (and user (user))) users))))

;; An environment keeps its variables, even those that no code names any longer.
(let ((home (environment '(scheme base))))
  (eval `(define self (list ,home ',(symbol "variable"))) home)
  (churn)
  (check (list home (symbol "variable")) (eval 'self home)))

;; It keeps the code of its procedures too, which later code calls directly.
(let ((home (environment '(scheme base))))
  (eval '(define (count n) (if (= n 0) '() (cons n (count (- n 1))))) home)
  (churn)
  (check '(2 1) (eval '(count 2) home)))

;; A library that a macro wrote keeps the macro's environment, and so does whatever imports it.
(define (write-library-elsewhere)
  (let ((home (environment '(scheme base))))
    (eval `(define secret ',(symbol "host")) home)
    (eval '(define-syntax write-library
             (syntax-rules ()
               ((_ name) (define-library (written) (export name) (import (scheme base))
                           (begin (define-syntax name (syntax-rules () ((_) secret))))))))
          home)
    (eval '(write-library reveal) home)))
(write-library-elsewhere)
(churn)
(fresh '(define-library (between) (export reveal) (import (written))))
(write-library-elsewhere)
(churn)
(let ((user (environment '(between))))
  (fresh '(define-library (between) (export) (import)))
  (churn)
  (check (symbol "host") (eval '(reveal) user)))

(check-report)
