;;; A Scheme evaluator in Scheme. It is written in continuation-passing style: each procedure takes
;;; `k`, what to do with the value. That gives the evaluated language tail calls and call/cc.
(import (scheme base) (scheme cxr) (scheme write))

;;; An environment is a list of frames, and a frame is a list of (name . value)

(define (binding-of name environment)
  (cond ((null? environment) (error "Unbound variable" name))
        ((assq name (car environment)))
        (else (binding-of name (cdr environment)))))

(define (define! name value environment)
  (set-car! environment (cons (cons name value) (car environment))))

(define (make-frame parameters arguments)
  (cond ((symbol? parameters) (list (cons parameters arguments)))
        ((and (null? parameters) (null? arguments)) '())
        ((or (null? parameters) (null? arguments)) (error "Wrong number of arguments"))
        (else (cons (cons (car parameters) (car arguments))
                    (make-frame (cdr parameters) (cdr arguments))))))

;;; The evaluator. Its procedures are host procedures of an argument list and a continuation.

(define (evaluate form environment k)
  (define (part subform k) (evaluate subform environment k))
  (cond ((symbol? form) (k (cdr (binding-of form environment))))
        ((not (pair? form)) (k form))
        (else
         (case (car form)
           ((quote) (k (cadr form)))
           ((if) (part (cadr form) (lambda (true?) (part (if true? (caddr form) (cadddr form)) k))))
           ((begin) (evaluate-body (cdr form) environment k))
           ((lambda)
            (k (lambda (arguments return)
                 (evaluate-body (cddr form)
                                (cons (make-frame (cadr form) arguments) environment)
                                return))))
           ((let) (part `((lambda ,(map car (cadr form)) ,@(cddr form)) ,@(map cadr (cadr form))) k))
           ((set!)
            (part (caddr form)
                  (lambda (value) (k (set-cdr! (binding-of (cadr form) environment) value)))))
           ((define)
            (if (pair? (cadr form))
                (part `(define ,(caadr form) (lambda ,(cdadr form) ,@(cddr form))) k)
                (part (caddr form) (lambda (value) (k (define! (cadr form) value environment))))))
           (else (evaluate-list form environment (lambda (all) ((car all) (cdr all) k))))))))

(define (evaluate-body forms environment k)
  (evaluate (car forms) environment
            (if (null? (cdr forms))
                k                       ; A tail call: the continuation does not grow.
                (lambda (ignored) (evaluate-body (cdr forms) environment k)))))

(define (evaluate-list forms environment k)
  (if (null? forms)
      (k '())
      (evaluate (car forms) environment
                (lambda (first)
                  (evaluate-list (cdr forms) environment (lambda (rest) (k (cons first rest))))))))

(define (primitive name procedure)
  (cons name (lambda (arguments k) (k (apply procedure arguments)))))

;; The continuation is already at hand, so call/cc only has to dress it as a procedure.
(define (guest-call/cc arguments k)
  ((car arguments) (list (lambda (results abandoned) (k (car results)))) k))

(define global-environment
  (list (cons (cons 'call/cc guest-call/cc)
              (map primitive
                   '(+ - * = < cons car cdr null? list)
                   (list + - * = < cons car cdr null? list)))))

(define (run . forms)
  (evaluate-body forms global-environment (lambda (value) (write value) (newline))))

;; Recursion
(run '(define (factorial n) (if (= n 0) 1 (* n (factorial (- n 1)))))
     '(factorial 25))

;; Closures with state
(run '(define (make-counter) (let ((count 0)) (lambda () (set! count (+ count 1)) count)))
     '(let ((a (make-counter)) (b (make-counter))) (list (a) (a) (b) (a))))

;; A loop made by calling a continuation again and again
(run '(let ((again #f) (powers '()))
        (let ((n (call/cc (lambda (k) (set! again k) 1))))
          (set! powers (cons n powers))
          (if (< n 100) (again (* n 2)) powers))))

;; Output:
;; 15511210043330985984000000
;; (1 2 1 3)
;; (128 64 32 16 8 4 2 1)
