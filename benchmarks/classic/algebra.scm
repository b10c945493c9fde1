;;; Computer algebra: a simplifier to canonical form, expansion, differentiation, integration by
;;; heuristics, series, limits, equations, determinants and common divisors of polynomials, and
;;; infix reading and printing. What is known of each operator is kept on its property list.
(import (scheme base) (scheme cxr) (scheme write))

;;; Lists and properties

(define (fold f result items)
  (if (null? items) result (fold f (f (car items) result) (cdr items))))

(define (any f items)
  (and (pair? items) (or (f (car items)) (any f (cdr items)))))

(define (partition wanted? items)
  (let loop ((rest items) (in '()) (out '()))
    (cond ((null? rest) (values (reverse in) (reverse out)))
          ((wanted? (car rest)) (loop (cdr rest) (cons (car rest) in) out))
          (else (loop (cdr rest) in (cons (car rest) out))))))

(define (remove-first item items)
  (if (eq? item (car items)) (cdr items) (cons (car items) (remove-first item (cdr items)))))

(define (range from to)
  (if (>= from to) '() (cons from (range (+ from 1) to))))

(define property-lists '())

(define (get symbol key)
  (let ((entry (assq symbol property-lists)))
    (let search ((rest (if entry (cdr entry) '())))
      (cond ((null? rest) #f)
            ((eq? (car rest) key) (cadr rest))
            (else (search (cddr rest)))))))

(define (put! symbol . keys-and-values)
  (let ((entry (assq symbol property-lists)))
    (if entry
        (set-cdr! entry (append keys-and-values (cdr entry)))
        (set! property-lists (cons (cons symbol keys-and-values) property-lists)))))

;;; Constants: an integer, or (fraction top bottom) in lowest terms

(define (headed? operator e) (and (pair? e) (eq? (car e) operator)))
(define (constant? e) (or (number? e) (headed? 'fraction e)))
(define (top c) (if (number? c) c (cadr c)))
(define (bottom c) (if (number? c) 1 (caddr c)))

(define (fraction n d)
  (when (= d 0) (error "Division by zero" n))
  (let ((common (if (< d 0) (- (gcd n d)) (gcd n d))))
    (if (= d common)
        (quotient n common)
        (list 'fraction (quotient n common) (quotient d common)))))

(define (constant+ a b)
  (if (and (number? a) (number? b))
      (+ a b)
      (fraction (+ (* (top a) (bottom b)) (* (top b) (bottom a))) (* (bottom a) (bottom b)))))

(define (constant* a b)
  (if (and (number? a) (number? b))
      (* a b)
      (fraction (* (top a) (top b)) (* (bottom a) (bottom b)))))

(define (constant-power c n)
  (if (< n 0)
      (fraction (expt (bottom c) (- n)) (expt (top c) (- n)))
      (fraction (expt (top c) n) (expt (bottom c) n))))

;;; Expressions: a constant, a symbol, (+ term ...), (* factor ...), (^ base exponent) or
;;; (function argument). Terms and factors are sorted, and a constant comes first.

(define (sum? e) (headed? '+ e))
(define (product? e) (headed? '* e))
(define (power? e) (headed? '^ e))
(define (atomic? e) (or (symbol? e) (constant? e)))
(define (base-of e) (if (power? e) (cadr e) e))
(define (exponent-of e) (if (power? e) (caddr e) 1))
(define (terms-of e) (cond ((sum? e) (cdr e)) ((eqv? e 0) '()) (else (list e))))
(define (factors-of e) (cond ((product? e) (cdr e)) ((eqv? e 1) '()) (else (list e))))

(define (coefficient-of term)
  (cond ((constant? term) term)
        ((and (product? term) (constant? (cadr term))) (cadr term))
        (else 1)))

(define (variable-factors term)
  (let ((factors (factors-of term)))
    (if (and (pair? factors) (constant? (car factors))) (cdr factors) factors)))

(define (free-of? variable e)
  (if (atomic? e)
      (not (eq? e variable))
      (not (any (lambda (part) (not (free-of? variable part))) (cdr e)))))

(define (size-of e)
  (if (atomic? e) 1 (apply + 1 (map size-of (cdr e)))))

;; The comparisons return a number that is negative, zero or positive.
(define (compare-symbols a b)
  (cond ((eq? a b) 0)
        ((string<? (symbol->string a) (symbol->string b)) -1)
        (else 1)))

(define (compare a b)
  (cond ((constant? a) (if (constant? b) (- (* (top a) (bottom b)) (* (top b) (bottom a))) -1))
        ((constant? b) 1)
        ((or (power? a) (power? b))
         (let ((order (compare (base-of a) (base-of b))))
           (if (= order 0) (compare (exponent-of a) (exponent-of b)) order)))
        ((symbol? a) (if (symbol? b) (compare-symbols a b) -1))
        ((symbol? b) 1)
        ((eq? (car a) (car b)) (compare-lists (cdr a) (cdr b)))
        (else (compare-symbols (car a) (car b)))))

(define (compare-lists a b)
  (cond ((null? a) (if (null? b) 0 -1))
        ((null? b) 1)
        (else (let ((order (compare (car a) (car b))))
                (if (= order 0) (compare-lists (cdr a) (cdr b)) order)))))

;;; Simplification. These constructors take and return expressions in canonical form.

(define (assemble operator identity parts)
  (cond ((null? parts) identity)
        ((null? (cdr parts)) (car parts))
        (else (cons operator parts))))

(define (scaled coefficient factors)
  (cond ((eqv? coefficient 0) 0)
        ((eqv? coefficient 1) (assemble '* 1 factors))
        (else (assemble '* 1 (cons coefficient factors)))))

(define (merge-terms a b)
  (cond ((null? a) b)
        ((null? b) a)
        (else
         (let* ((factors (variable-factors (car a)))
                (order (compare-lists factors (variable-factors (car b)))))
           (cond ((< order 0) (cons (car a) (merge-terms (cdr a) b)))
                 ((> order 0) (cons (car b) (merge-terms a (cdr b))))
                 (else
                  (let ((total (constant+ (coefficient-of (car a)) (coefficient-of (car b))))
                        (rest (merge-terms (cdr a) (cdr b))))
                    (if (eqv? total 0) rest (cons (scaled total factors) rest)))))))))

(define (add . addends)
  (assemble '+ 0 (fold (lambda (e terms) (merge-terms (terms-of e) terms)) '() addends)))

(define (merge-factors a b)
  (cond ((null? a) b)
        ((null? b) a)
        (else
         (let ((order (compare (base-of (car a)) (base-of (car b)))))
           (cond ((< order 0) (cons (car a) (merge-factors (cdr a) b)))
                 ((> order 0) (cons (car b) (merge-factors a (cdr b))))
                 (else
                  (let ((both (power (base-of (car a))
                                     (add (exponent-of (car a)) (exponent-of (car b)))))
                        (rest (merge-factors (cdr a) (cdr b))))
                    (if (eqv? both 1) rest (cons both rest)))))))))

(define (multiply . multiplicands)
  (let loop ((rest multiplicands) (coefficient 1) (factors '()))
    (if (null? rest)
        (scaled coefficient factors)
        (loop (cdr rest)
              (constant* coefficient (coefficient-of (car rest)))
              (merge-factors (variable-factors (car rest)) factors)))))

(define (power base exponent)
  (cond ((or (eqv? exponent 0) (eqv? base 1)) 1)
        ((eqv? exponent 1) base)
        ((not (number? exponent)) (list '^ base exponent))
        ((constant? base) (constant-power base exponent))
        ((power? base) (power (cadr base) (multiply (caddr base) exponent)))
        ((product? base) (apply multiply (map (lambda (e) (power e exponent)) (cdr base))))
        (else (list '^ base exponent))))

(define (negate e) (multiply -1 e))
(define (subtract a b) (add a (negate b)))
(define (divide a b) (multiply a (power b -1)))

(define (call function argument)
  (cond ((assv argument (or (get function 'values) '())) => cdr)
        ((and (pair? argument) (eq? (car argument) (get function 'inverse))) (cadr argument))
        ((and (get function 'parity) (< (top (coefficient-of argument)) 0))
         (multiply (get function 'parity) (call function (negate argument))))
        (else (list function argument))))

(define (build operator operands)
  (let ((builder (get operator 'builder)))
    (if builder (apply builder operands) (call operator (car operands)))))

(define (substitute new old e)
  (cond ((equal? e old) new)
        ((atomic? e) e)
        (else (build (car e) (map (lambda (part) (substitute new old part)) (cdr e))))))

;;; Expansion

(define (distribute a b)
  (apply add (map (lambda (left)
                    (apply add (map (lambda (right) (multiply left right)) (terms-of b))))
                  (terms-of a))))

(define (expand-all e)
  (cond ((atomic? e) e)
        ((product? e) (fold distribute 1 (map expand-all (cdr e))))
        ((and (power? e) (sum? (cadr e)) (number? (caddr e)) (> (caddr e) 0))
         (fold distribute 1 (make-list (caddr e) (expand-all (cadr e)))))
        (else (build (car e) (map expand-all (cdr e))))))

;; Writes even powers of cosines in terms of sines.
(define (prefer-sines e)
  (cond ((atomic? e) e)
        ((and (power? e) (headed? 'cos (cadr e)) (number? (caddr e)) (> (caddr e) 1))
         (multiply (power (subtract 1 (power (call 'sin (cadadr e)) 2)) (quotient (caddr e) 2))
                   (power (cadr e) (remainder (caddr e) 2))))
        (else (build (car e) (map prefer-sines (cdr e))))))

(define (same-value? a b)
  (eqv? 0 (expand-all (prefer-sines (expand-all (subtract a b))))))

;;; Reading infix: a list of operands and operators, in which a sublist is in parentheses

(define (read-operand tokens)
  (let ((first (car tokens)))
    (cond ((pair? first) (values (infix first) (cdr tokens)))
          ((eq? first '-)
           (let-values (((operand rest) (read-operation (cdr tokens) 2)))
             (values (negate operand) rest)))
          ((get first 'derivative) (values (call first (infix (cadr tokens))) (cddr tokens)))
          (else (values first (cdr tokens))))))

(define (read-operation tokens weakest)
  (define (continue left tokens)
    (let ((strength (and (pair? tokens) (get (car tokens) 'strength))))
      (if (and strength (>= strength weakest))
          (let-values (((right rest)
                        (read-operation (cdr tokens)
                                        (if (eq? (car tokens) '^) strength (+ strength 1)))))
            (continue (build (car tokens) (list left right)) rest))
          (values left tokens))))
  (call-with-values (lambda () (read-operand tokens)) continue))

(define (infix tokens)
  (let-values (((e rest) (read-operation tokens 0)))
    (if (null? rest) e (error "Operator expected" rest))))

;;; Printing

(define (join separator texts)
  (fold (lambda (text result) (string-append result separator text)) (car texts) (cdr texts)))

(define (expression->string e)
  (define (text e context)
    (define (enclosed strength body)
      (if (< strength context) (string-append "(" body ")") body))
    (cond ((symbol? e) (symbol->string e))
          ((number? e) (enclosed (if (< e 0) 2 4) (number->string e)))
          ((constant? e) (enclosed 2 (join "/" (map number->string (cdr e)))))
          ((get (car e) 'strength)
           => (lambda (strength)
                (enclosed strength
                          (join (get (car e) 'spelling)
                                (map (lambda (part) (text part strength)) (cdr e))))))
          (else (string-append (symbol->string (car e)) "(" (text (cadr e) 0) ")"))))
  (text e 0))

;;; Differentiation

(define (differentiate e x)
  (cond ((atomic? e) (if (eq? e x) 1 0))
        ((get (car e) 'differentiator) => (lambda (rule) (rule (cdr e) x)))
        (else (multiply (substitute (cadr e) 'u (get (car e) 'derivative))
                        (differentiate (cadr e) x)))))

(define (differentiate-sum terms x)
  (apply add (map (lambda (term) (differentiate term x)) terms)))

(define (differentiate-product factors x)
  (apply add (map (lambda (factor)
                    (apply multiply (differentiate factor x) (remove-first factor factors)))
                  factors)))

(define (differentiate-power operands x)
  (let ((base (car operands)) (exponent (cadr operands)))
    (if (free-of? x exponent)
        (multiply exponent (power base (subtract exponent 1)) (differentiate base x))
        (multiply (power base exponent) (differentiate (multiply exponent (call 'log base)) x)))))

(define (taylor-series e x order)
  (let loop ((n 0) (derivative e) (factorial 1) (series 0))
    (let ((series (add series
                       (multiply (substitute 0 x derivative) (fraction 1 factorial) (power x n)))))
      (if (= n order)
          series
          (loop (+ n 1) (expand-all (differentiate derivative x)) (* factorial (+ n 1)) series)))))

;; L'Hopital's rule
(define (limit-of-ratio above below x point)
  (let ((top-value (substitute point x above))
        (bottom-value (substitute point x below)))
    (cond ((not (eqv? bottom-value 0)) (divide top-value bottom-value))
          ((not (eqv? top-value 0)) 'infinity)
          (else (limit-of-ratio (differentiate above x) (differentiate below x) x point)))))

;;; Equations

(define (square-root e)
  (define (whole-root n)
    (let search ((root 0))
      (cond ((< (* root root) n) (search (+ root 1)))
            (else (and (= (* root root) n) root)))))
  (if (and (constant? e) (whole-root (top e)) (whole-root (bottom e)))
      (fraction (whole-root (top e)) (whole-root (bottom e)))
      (power e (fraction 1 2))))

;; Returns the values of x at which e is zero, or #f if e is neither linear nor quadratic in x.
(define (solve-quadratic e x)
  (let* ((slope (expand-all (differentiate e x)))
         (a (distribute (fraction 1 2) (differentiate slope x))))
    (and (free-of? x a)
         (let ((b (substitute 0 x slope)) (c (substitute 0 x e)))
           (if (eqv? a 0)
               (list (divide (negate c) b))
               (let ((root (square-root (expand-all (subtract (power b 2) (multiply 4 a c))))))
                 (map (lambda (signed) (divide (subtract signed b) (multiply 2 a)))
                      (list root (negate root)))))))))

;; Peels operators off the left side for as long as only one operand holds the unknown.
(define (solve left right x)
  (if (eq? left x)
      (list right)
      (let-values (((fixed varying) (partition (lambda (e) (free-of? x e)) (cdr left))))
        (define (isolate value) (solve (car varying) value x))
        (cond ((pair? (cdr varying)) (solve-quadratic (subtract left right) x))
              ((sum? left) (isolate (apply add right (map negate fixed))))
              ((product? left) (isolate (divide right (apply multiply fixed))))
              ((get (car left) 'inverse) => (lambda (inverse) (isolate (call inverse right))))
              ((not (power? left)) #f)
              ((free-of? x (cadr left))
               (isolate (divide (call 'log right) (call 'log (cadr left)))))
              (else (isolate (power right (divide 1 (caddr left)))))))))

;;; Integration. Each method returns #f if it does not apply.

(define (integrate e x)
  (call-with-current-continuation
   (lambda (give-up)
     (let attempt ((e e) (depth 0))
       (define (recur part) (attempt part (+ depth 1)))
       (cond ((> depth 16) (give-up #f))
             ((free-of? x e) (multiply e x))
             ((sum? e) (apply add (map recur (cdr e))))
             (else
              (let-values (((fixed varying)
                            (partition (lambda (factor) (free-of? x factor)) (factors-of e))))
                (apply multiply
                       (or (by-substitution varying x)
                           (by-expansion varying recur)
                           (by-parts varying x recur)
                           (give-up #f))
                       fixed))))))))

;; Looks for a factor f(u) such that the others are a constant multiple of u's derivative.
(define (by-substitution factors x)
  (any (lambda (factor)
         (define (try inner antiderivative)
           (let ((ratio (divide (apply multiply (remove-first factor factors))
                                (differentiate inner x))))
             (and (free-of? x ratio) (multiply ratio antiderivative))))
         (let ((base (base-of factor)) (exponent (exponent-of factor)))
           (or (and (free-of? x exponent)
                    (try base (if (eqv? exponent -1)
                                  (call 'log base)
                                  (divide (power base (add exponent 1)) (add exponent 1)))))
               (and (pair? factor)
                    (get (car factor) 'integral)
                    (try (cadr factor)
                         (substitute (cadr factor) 'u (get (car factor) 'integral)))))))
       factors))

(define (by-expansion factors recur)
  (let ((expanded (expand-all (apply multiply factors))))
    (and (sum? expanded) (recur expanded))))

;; Differentiates a logarithm if there is one, and otherwise a positive power of the variable.
(define (by-parts factors x recur)
  (define (power-of wanted?)
    (any (lambda (factor)
           (and (wanted? (base-of factor))
                (number? (exponent-of factor))
                (> (exponent-of factor) 0)
                factor))
         factors))
  (let ((u (or (power-of (lambda (base) (headed? 'log base)))
               (power-of (lambda (base) (eq? base x))))))
    (and u
         (let ((v (recur (apply multiply (remove-first u factors)))))
           (subtract (multiply u v) (recur (multiply v (differentiate u x))))))))

;;; Polynomials in recursive form: an integer, or (variable (degree . coefficient) ...) with falling
;;; degrees, whose coefficients are polynomials in variables later in the alphabet

(define (make-polynomial variable terms)
  (cond ((null? terms) 0)
        ((= (caar terms) 0) (cdar terms))
        (else (cons variable terms))))

(define (adjoin-term degree coefficient terms)
  (if (eqv? coefficient 0) terms (cons (cons degree coefficient) terms)))

(define (main-variable p q)
  (cond ((number? p) (car q))
        ((or (number? q) (<= (compare-symbols (car p) (car q)) 0)) (car p))
        (else (car q))))

(define (terms-in variable p)
  (if (headed? variable p) (cdr p) (adjoin-term 0 p '())))

(define (add-term-lists a b)
  (cond ((null? a) b)
        ((null? b) a)
        ((> (caar a) (caar b)) (cons (car a) (add-term-lists (cdr a) b)))
        ((< (caar a) (caar b)) (cons (car b) (add-term-lists a (cdr b))))
        (else (adjoin-term (caar a)
                           (polynomial+ (cdar a) (cdar b))
                           (add-term-lists (cdr a) (cdr b))))))

(define (scale-term-list degree coefficient terms)
  (map (lambda (term) (cons (+ degree (car term)) (polynomial* coefficient (cdr term)))) terms))

(define (polynomial+ p q)
  (if (and (number? p) (number? q))
      (+ p q)
      (let ((x (main-variable p q)))
        (make-polynomial x (add-term-lists (terms-in x p) (terms-in x q))))))

(define (polynomial* p q)
  (if (and (number? p) (number? q))
      (* p q)
      (let* ((x (main-variable p q)) (right (terms-in x q)))
        (make-polynomial x (fold (lambda (term total)
                                   (add-term-lists (scale-term-list (car term) (cdr term) right)
                                                   total))
                                 '()
                                 (terms-in x p))))))

(define (polynomial- p q) (polynomial+ p (polynomial* -1 q)))

;; The division must be exact.
(define (polynomial/ p q)
  (if (and (number? p) (number? q))
      (if (= (remainder p q) 0) (quotient p q) (error "Inexact division" p q))
      (let* ((x (main-variable p q)) (divisor (terms-in x q)))
        (make-polynomial
         x
         (let loop ((rest (terms-in x p)))
           (cond ((null? rest) '())
                 ((< (caar rest) (caar divisor)) (error "Inexact division" p q))
                 (else
                  (let* ((degree (- (caar rest) (caar divisor)))
                         (coefficient (polynomial/ (cdar rest) (cdar divisor)))
                         (taken (scale-term-list degree (polynomial* -1 coefficient) divisor)))
                    (cons (cons degree coefficient) (loop (add-term-lists rest taken)))))))))))

(define (expression->polynomial e)
  (cond ((number? e) e)
        ((symbol? e) (list e (cons 1 1)))
        ((sum? e) (fold polynomial+ 0 (map expression->polynomial (cdr e))))
        ((product? e) (fold polynomial* 1 (map expression->polynomial (cdr e))))
        ((power? e) (fold polynomial* 1 (make-list (caddr e) (expression->polynomial (cadr e)))))
        (else (error "Not a polynomial" e))))

(define (polynomial->expression p)
  (if (number? p)
      p
      (apply add (map (lambda (term)
                        (distribute (power (car p) (car term)) (polynomial->expression (cdr term))))
                      (cdr p)))))

;; Fraction-free elimination, on a list of rows of expressions.
(define (determinant matrix)
  (let loop ((rows (map (lambda (row) (map expression->polynomial row)) matrix))
             (previous 1))
    (cond ((null? rows) (polynomial->expression previous))
          ((not (eqv? (caar rows) 0))
           (loop (map (lambda (row)
                        (map (lambda (entry above)
                               (polynomial/ (polynomial- (polynomial* (caar rows) entry)
                                                         (polynomial* (car row) above))
                                            previous))
                             (cdr row)
                             (cdar rows)))
                      (cdr rows))
                 (caar rows)))
          ((any (lambda (row) (and (not (eqv? (car row) 0)) row)) rows)
           => (lambda (row) (loop (cons (map polynomial+ (car rows) row) (cdr rows)) previous)))
          (else 0))))

;;; Common divisors, by remainder sequences from which the contents are removed

(define (leading-number p)
  (if (number? p) p (leading-number (cdadr p))))

(define (made-positive p)
  (if (< (leading-number p) 0) (polynomial* -1 p) p))

(define (content terms)
  (fold (lambda (term common) (polynomial-gcd (cdr term) common)) 0 terms))

(define (primitive-part terms)
  (let ((common (content terms)))
    (map (lambda (term) (cons (car term) (polynomial/ (cdr term) common))) terms)))

(define (pseudo-remainder a b)
  (if (or (null? a) (< (caar a) (caar b)))
      a
      (pseudo-remainder
       (add-term-lists (scale-term-list 0 (cdar b) a)
                       (scale-term-list (- (caar a) (caar b)) (polynomial* -1 (cdar a)) b))
       b)))

(define (polynomial-gcd p q)
  (cond ((and (number? p) (number? q)) (gcd p q))
        ((eqv? p 0) (made-positive q))
        ((eqv? q 0) (made-positive p))
        (else
         (let* ((x (main-variable p q))
                (common (polynomial-gcd (content (terms-in x p)) (content (terms-in x q)))))
           (let loop ((a (primitive-part (terms-in x p))) (b (primitive-part (terms-in x q))))
             (if (null? b)
                 (made-positive (polynomial* common (make-polynomial x a)))
                 (loop b (primitive-part (pseudo-remainder a b)))))))))

(define (cancel above below)
  (let* ((p (expression->polynomial above))
         (q (expression->polynomial below))
         (common (polynomial-gcd p q)))
    (divide (polynomial->expression (polynomial/ p common))
            (polynomial->expression (polynomial/ q common)))))

;; Writes a polynomial in x as a product of powers of polynomials that have no repeated factors.
(define (separate-powers e x)
  (let* ((p (expression->polynomial e))
         (repeated (polynomial-gcd p (expression->polynomial (differentiate e x)))))
    (let loop ((distinct (polynomial/ p repeated)) (repeated repeated) (exponent 1) (result 1))
      (if (number? distinct)
          (multiply result distinct (polynomial->expression repeated))
          (let* ((later (polynomial-gcd distinct repeated))
                 (factor (polynomial->expression (polynomial/ distinct later))))
            (loop later
                  (polynomial/ repeated later)
                  (+ exponent 1)
                  (multiply result (power factor exponent))))))))

;;; What is known of the operators. The rules for a function call its argument u.

(put! '+ 'builder add 'strength 1 'spelling " + " 'differentiator differentiate-sum)
(put! '- 'builder subtract 'strength 1)
(put! '* 'builder multiply 'strength 2 'spelling " " 'differentiator differentiate-product)
(put! '/ 'builder divide 'strength 2)
(put! '^ 'builder power 'strength 3 'spelling "^" 'differentiator differentiate-power)
(put! 'sin 'derivative '(cos u) 'values '((0 . 0)) 'parity -1)
(put! 'cos 'derivative '(* -1 (sin u)) 'values '((0 . 1)) 'parity 1)
(put! 'exp 'derivative '(exp u) 'values '((0 . 1)) 'inverse 'log)
(put! 'log 'derivative '(^ u -1) 'values '((1 . 0)) 'inverse 'exp)
(put! 'atan 'derivative (infix '(1 / (1 + u ^ 2))) 'values '((0 . 0)) 'parity -1)
(put! 'sin 'integral (infix '(- cos (u))))
(put! 'cos 'integral (infix '(sin (u))))
(put! 'exp 'integral (infix '(exp (u))))
(put! 'log 'integral (infix '(u * log (u) - u)))

;;; Problems

(define integrands
  '((x * sin (x ^ 2))
    (x ^ 2 * log (x))
    (sin (x) ^ 3 * cos (x))
    (x ^ 2 / (x ^ 3 + a))
    (x ^ 5 * exp (2 * x))
    ((x + a) ^ 3 * cos (b * x))
    (x * log (x) ^ 4)
    ((x ^ 2 + a * x + 1) ^ 4)
    (atan (x) ^ 2 / (1 + x ^ 2))
    (exp (x ^ 2))
    (exp (sin (x)) * cos (x) + 1 / (x * log (x)))))

;; Says of each integral whether it was found, and has the right derivative.
(define (check-integrals)
  (map (lambda (tokens)
         (let* ((e (infix tokens)) (integral (integrate e 'x)))
           (and integral (same-value? (differentiate integral 'x) e))))
       integrands))

(define (check-vandermonde variables)
  (define (differences rest)
    (if (null? rest)
        '()
        (append (map (lambda (later) (subtract later (car rest))) (cdr rest))
                (differences (cdr rest)))))
  (let ((found (determinant (map (lambda (x)
                                   (map (lambda (n) (power x n)) (range 0 (length variables))))
                                 variables))))
    (list (length (terms-of found)) (same-value? found (apply multiply (differences variables))))))

;; Rodrigues' formula
(define (legendre-polynomial n)
  (fold (lambda (k e) (distribute (fraction 1 (* 2 k)) (expand-all (differentiate e 'x))))
        (infix `((x ^ 2 - 1) ^ ,n))
        (range 1 (+ n 1))))

(define (solve-problems)
  (list (check-integrals)
        (expression->string (expand-all (integrate (infix '(x ^ 2 * sin (a * x))) 'x)))
        (expression->string (taylor-series (infix '(exp (sin (x)))) 'x 8))
        (expression->string (taylor-series (infix '(atan (x) / cos (x))) 'x 7))
        (expression->string (legendre-polynomial 7))
        (expression->string
         (limit-of-ratio (infix '(sin (x) - atan (x))) (infix '(x ^ 2 * log (1 + x))) 'x 0))
        (map (lambda (tokens) (map expression->string (solve (infix tokens) 0 'x)))
             '((3 * exp (2 * x + a) - b)
               (log (6 * x ^ 2 - x - 1))
               (2 ^ (x ^ 3) - a)))
        (expression->string (cancel (infix '((x ^ 3 - y ^ 3) * (x + y + z) ^ 2))
                                    (infix '((x ^ 2 - y ^ 2) * (x + y + z) ^ 3))))
        (expression->string
         (separate-powers (expand-all (infix '((x ^ 2 - 1) ^ 2 * (x ^ 3 + 1) * (x + 2)))) 'x))
        (check-vandermonde '(a b c d e))
        (size-of (expand-all (infix '((1 + x + y + z) ^ 6))))
        (same-value? (infix '((sin (x) + cos (x)) ^ 6))
                     (infix '((1 + 2 * sin (x) * cos (x)) ^ 3)))))

(define (main repeats)
  (do ((left repeats (- left 1))
       (results '() (solve-problems)))
      ((= left 0) (for-each (lambda (result) (display result) (newline)) results))))

(main (string->number "9"))

;; Output:
;; (#t #t #t #t #t #t #t #t #t #f #t)
;; 2 a^(-3) cos(a x) + 2 a^(-2) x sin(a x) + -1 a^(-1) x^2 cos(a x)
;; 1 + x + 1/2 x^2 + -1/8 x^4 + -1/15 x^5 + -1/240 x^6 + 1/90 x^7 + 31/5760 x^8
;; x + 1/6 x^3 + 29/120 x^5 + -139/5040 x^7
;; -35/16 x + 315/16 x^3 + -693/16 x^5 + 429/16 x^7
;; 1/6
;; ((1/2 (-1 a + log(1/3 b))) (2/3 -1/2) ((log(2)^(-1) log(a))^(1/3)))
;; (2 x y + x z + x^2 + y z + y^2)^(-1) (x y + x^2 + y^2)
;; (-1 + x)^2 (1 + x)^3 (2 + -1 x + x^2 + x^3)
;; (120 #t)
;; 540
;; #t
