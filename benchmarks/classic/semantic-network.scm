;;; A knowledge base on property lists: frames with multiple inheritance and computed slots, marker
;;; passing, and retrieval by patterns with segment variables, whose bindings are association lists.
(import (scheme base) (scheme cxr) (scheme write))

(define seed (string->number "1968"))

(define (random-below limit)
  (set! seed (modulo (* seed 16807) 2147483647))
  (modulo seed limit))

(define (random-item items) (list-ref items (random-below (length items))))

(define (fold f result items)
  (if (null? items) result (fold f (f (car items) result) (cdr items))))

(define (any f items)
  (and (pair? items) (or (f (car items)) (any f (cdr items)))))

(define (count wanted? items)
  (fold (lambda (item total) (if (wanted? item) (+ total 1) total)) 0 items))

;;; A frame is (name key value key value ...).

(define (get frame key . default)
  (let search ((rest (cdr frame)))
    (cond ((null? rest) (and (pair? default) (car default)))
          ((eq? (car rest) key) (cadr rest))
          (else (search (cddr rest))))))

(define (put! frame key value)
  (let search ((rest (cdr frame)))
    (cond ((null? rest) (set-cdr! frame (cons key (cons value (cdr frame)))))
          ((eq? (car rest) key) (set-car! (cdr rest) value))
          (else (search (cddr rest))))))

(define (remove-property! frame key)
  (let search ((before frame))
    (cond ((null? (cdr before)))
          ((eq? (cadr before) key) (set-cdr! before (cdddr before)))
          (else (search (cddr before))))))

(define frames '())

(define (add-frame! name parent-names . properties)
  (let ((frame (cons name (list-copy properties)))
        (parents (map (lambda (name) (assq name frames)) parent-names)))
    (put! frame 'parents parents)
    (for-each (lambda (above) (put! above 'children (cons frame (get above 'children '()))))
              parents)
    (set! frames (cons frame frames))
    frame))

;; Searches the frame and then its ancestors. A procedure found there computes the value.
(define (ask frame key)
  (let ((found (let search ((frame frame))
                 (or (get frame key) (any search (get frame 'parents))))))
    (if (procedure? found) (found frame) found)))

;; Counts the frames that lie below all of these, by spreading a mark down from each.
(define (count-common-descendants . names)
  (define marked '())
  (define (spread! frame mark)
    (let ((marks (get frame 'marks '())))
      (unless (memq mark marks)
        (when (null? marks) (set! marked (cons frame marked)))
        (put! frame 'marks (cons mark marks))
        (for-each (lambda (child) (spread! child mark)) (get frame 'children '())))))
  (for-each (lambda (name) (spread! (assq name frames) name)) names)
  (let ((total (count (lambda (frame) (= (length (get frame 'marks)) (length names))) marked)))
    (for-each (lambda (frame) (remove-property! frame 'marks)) marked)
    total))

;;; Patterns. (? name) matches one item, (?? name) any run of items, and (one-of item ...) any of
;;; those. A match gives its bindings to succeed, which returns #f to ask for another.

(define (match pattern subject bindings succeed)
  (cond ((not (pair? pattern)) (and (eqv? pattern subject) (succeed bindings)))
        ((eq? (car pattern) '?) (match-variable (cadr pattern) subject bindings succeed))
        ((eq? (car pattern) 'one-of) (and (memq subject (cdr pattern)) (succeed bindings)))
        ((and (pair? (car pattern)) (eq? (caar pattern) '??))
         (let extend ((taken '()) (rest subject))
           (or (match-variable (cadar pattern) (reverse taken) bindings
                               (lambda (bindings) (match (cdr pattern) rest bindings succeed)))
               (and (pair? rest) (extend (cons (car rest) taken) (cdr rest))))))
        (else (and (pair? subject)
                   (match (car pattern) (car subject) bindings
                          (lambda (bindings)
                            (match (cdr pattern) (cdr subject) bindings succeed)))))))

(define (match-variable name value bindings succeed)
  (let ((known (assq name bindings)))
    (if known
        (and (equal? (cdr known) value) (succeed bindings))
        (succeed (cons (cons name value) bindings)))))

;; Counts the frames whose slots match, given keys and patterns alternately.
(define (count-matching . query)
  (count (lambda (frame)
           (let next ((query query) (bindings '()))
             (or (null? query)
                 (match (cadr query) (ask frame (car query)) bindings
                        (lambda (bindings) (next (cddr query) bindings))))))
         frames))

;;; A bestiary

(define places '(marsh forest shore desert meadow cave river))
(define foods '(seeds fish insects fruit leaves))

(add-frame! 'creature '() 'legs 0 'size 1 'home 'meadow 'food 'leaves 'journey '()
            'appetite (lambda (self) (* (ask self 'size) (+ 1 (ask self 'legs)))))
(add-frame! 'flier '() 'wings 2 'range (lambda (self) (* 10 (ask self 'wings) (ask self 'size))))
(add-frame! 'swimmer '() 'home 'river 'food 'fish 'range (lambda (self) (ask self 'appetite)))
(add-frame! 'bird '(flier creature) 'legs 2 'food 'seeds)
(add-frame! 'beast '(creature) 'legs 4 'size 20)
(add-frame! 'insect '(creature) 'legs 6)
(add-frame! 'duck '(swimmer bird) 'size 3)
(add-frame! 'bat '(flier beast) 'home 'cave 'size 1)
(add-frame! 'otter '(swimmer beast))
(add-frame! 'moth '(insect flier) 'wings 4)

(define (invent-creature! number)
  (let* ((first (car (random-item frames)))
         (parents (if (= (random-below 3) 0) (list first (car (random-item frames))) (list first)))
         (frame (add-frame! (string->symbol (string-append "kind-" (number->string number)))
                            (append parents '(creature)))))
    (do ((i 0 (+ i 1))) ((= i 2))
      (case (random-below 4)
        ((0) (put! frame 'size (+ 1 (random-below 50))))
        ((1) (put! frame 'home (random-item places)))
        ((2) (put! frame 'food (random-item foods)))
        (else (put! frame 'journey
                    (do ((left (+ 4 (random-below 8)) (- left 1))
                         (stops '() (cons (random-item places) stops)))
                        ((= left 0) stops))))))))

;; An association list from each value of one slot to the total of another.
(define (totals group-key value-key)
  (fold (lambda (frame table)
          (let* ((group (ask frame group-key))
                 (value (or (and group (ask frame 'legs) (ask frame value-key)) 0))
                 (entry (assq group table)))
            (cond (entry (set-cdr! entry (+ (cdr entry) value)) table)
                  (else (cons (cons group value) table)))))
        '()
        frames))

(define (survey)
  (list (map cdr (totals 'home 'appetite))
        (map cdr (totals 'food 'range))
        (map (lambda (names) (apply count-common-descendants names))
             '((flier swimmer) (bird beast) (insect swimmer beast) (duck moth) (creature flier)))
        (list (count-matching 'home '(? place) 'journey '((?? before) (? place) (?? after)))
              (count-matching 'journey '((?? a) (? x) (? y) (?? b) (? y) (? x) (?? c)))
              (count-matching 'food '(one-of fish fruit)
                              'journey '((? start) (?? middle) (? start))))))

(define (main size)
  (let grow ((number 1) (results '()))
    (cond ((<= number size)
           (invent-creature! number)
           (grow (+ number 1) (if (= (remainder number 100) 0) (survey) results)))
          (else (for-each (lambda (result) (write result) (newline)) results)))))

(main (string->number "1500"))

;; Output:
;; (0 19263 24495 17336 16789 24475 22093 19524)
;; (0 104900 74596 80052 84064 90675)
;; (573 732 150 14 1213)
;; (947 285 47)
