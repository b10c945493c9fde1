;;; Trees under garbage collection: pictures as quadtrees that are drawn, overlaid and turned while
;;; a gallery of them stays alive, and a tree of points that is rebuilt to find near neighbours.
(import (scheme base) (scheme write))

(define seed (string->number "1974"))

(define (random-below limit)
  (set! seed (modulo (* seed 16807) 2147483647))
  (modulo seed limit))

;;; A picture is a square: a colour, in which 0 is clear, or four pictures of half the size.

(define-record-type quad
  (make-quad north-west north-east south-west south-east)
  quad?
  (north-west north-west)
  (north-east north-east)
  (south-west south-west)
  (south-east south-east))

(define (join a b c d)
  (if (and (not (quad? a)) (eqv? a b) (eqv? a c) (eqv? a d)) a (make-quad a b c d)))

(define (quarters picture)
  (if (quad? picture)
      (values (north-west picture) (north-east picture) (south-west picture) (south-east picture))
      (values picture picture picture picture)))

(define (disc colour centre-x centre-y radius size)
  (define (nearest centre low high) (max 0 (- low centre) (- centre high)))
  (define (farthest centre low high) (max (- centre low) (- high centre)))
  (let draw ((x 0) (y 0) (size size))
    (define (within? distance)
      (<= (+ (square (distance centre-x x (+ x size -1)))
             (square (distance centre-y y (+ y size -1))))
          (square radius)))
    (cond ((not (within? nearest)) 0)
          ((within? farthest) colour)
          (else (let ((half (quotient size 2)))
                  (join (draw x y half) (draw (+ x half) y half)
                        (draw x (+ y half) half) (draw (+ x half) (+ y half) half)))))))

(define (blend mix p q)
  (if (or (quad? p) (quad? q))
      (let-values (((a b c d) (quarters p)) ((e f g h) (quarters q)))
        (join (blend mix a e) (blend mix b f) (blend mix c g) (blend mix d h)))
      (mix p q)))

(define (turn picture)
  (if (quad? picture)
      (make-quad (turn (south-west picture)) (turn (north-west picture))
                 (turn (south-east picture)) (turn (north-east picture)))
      picture))

(define (fold-picture leaf combine picture size)
  (let walk ((picture picture) (size size))
    (if (quad? picture)
        (let ((half (quotient size 2)))
          (combine (walk (north-west picture) half) (walk (north-east picture) half)
                   (walk (south-west picture) half) (walk (south-east picture) half)))
        (leaf picture size))))

(define (ink picture size)
  (fold-picture (lambda (colour size) (* colour size size)) + picture size))

(define (leaf-count picture size)
  (fold-picture (lambda (colour size) 1) + picture size))

;; Each step puts a disc over or into one picture of the gallery, turned, and replaces another.
(define (paint steps size)
  (let ((gallery (make-vector 12 0)))
    (do ((step 0 (+ step 1))) ((= step steps) (vector->list gallery))
      (let* ((x (random-below size))
             (y (random-below size))
             (shape (disc (+ 1 (random-below 7)) x y (quotient size (+ 3 (remainder step 5))) size))
             (old (vector-ref gallery (remainder (* step 5) 12))))
        (vector-set! gallery
                     (remainder step 12)
                     (blend (if (even? (quotient step 12))
                                (lambda (above below) (if (= above 0) below above))
                                (lambda (above below) (remainder (+ above below) 8)))
                            shape
                            (turn old)))))))

;;; A tree of points is () or (point low . high), split by x and by y at alternate levels.

(define (other-axis axis) (if (eq? axis car) cdr car))

(define (build-tree points axis)
  (if (null? points)
      '()
      (let ((pivot (axis (car points))))
        (let split ((rest (cdr points)) (low '()) (high '()))
          (cond ((null? rest)
                 (cons (car points)
                       (cons (build-tree low (other-axis axis))
                             (build-tree high (other-axis axis)))))
                ((< (axis (car rest)) pivot) (split (cdr rest) (cons (car rest) low) high))
                (else (split (cdr rest) low (cons (car rest) high))))))))

(define (distance-squared p q)
  (+ (square (- (car p) (car q))) (square (- (cdr p) (cdr q)))))

;; The nearest point but the target itself.
(define (neighbour tree target)
  (define (search tree axis best)
    (if (null? tree)
        best
        (let* ((point (car tree))
               (offset (- (axis target) (axis point)))
               (best (search (if (< offset 0) (cadr tree) (cddr tree))
                             (other-axis axis)
                             (if (and (not (eq? point target))
                                      (< (distance-squared point target)
                                         (distance-squared best target)))
                                 point
                                 best))))
          (if (< (square offset) (distance-squared best target))
              (search (if (< offset 0) (cddr tree) (cadr tree)) (other-axis axis) best)
              best))))
  (search tree car '(-1000000 . -1000000)))

;; Each point moves away from its nearest neighbour, by a quarter of the distance between them.
(define (spread points)
  (let ((tree (build-tree points car)))
    (map (lambda (point)
           (let ((near (neighbour tree point)))
             (cons (+ (car point) (quotient (- (car point) (car near)) 4))
                   (+ (cdr point) (quotient (- (cdr point) (cdr near)) 4)))))
         points)))

(define (random-points count)
  (if (= count 0)
      '()
      (let* ((x (random-below 100000)) (y (random-below 100000)))
        (cons (cons x y) (random-points (- count 1))))))

(define (show . results)
  (write results)
  (newline))

(define (main steps)
  (let ((gallery (paint steps 512)))
    (show (apply + (map (lambda (picture) (leaf-count picture 512)) gallery))
          (apply max (map (lambda (picture) (ink picture 512)) gallery))))
  (do ((left 3 (- left 1))
       (points (random-points (* steps 40)) (spread points)))
      ((= left 0) (show (car points) (apply + (map car points))))))

(main (string->number "96"))

;; Output:
;; (128034 1161463)
;; ((6719 . 64591) 191056995)
