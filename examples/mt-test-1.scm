;;; Test 1 of the MT papers: build a list of 10,000 random numbers by plain recursion, and walk it
;;; once. To see its paging on a machine like the original:
;;;
;;;   mtvm run --gc off --policy fifo --frames 10 --page-size 4K --stats examples/mt-test-1.scm
;;;
;;; Building writes each of the 20,000 heap cells and walking reads each, so the heap sees 40,000
;;; accesses. The stack grows to 10,000 activation records and shrinks again.
(import (scheme base) (scheme write) (mt extras))

(define (random-list count)
  (if (= count 0)
      '()
      (cons (random 1000) (random-list (- count 1)))))

(define (largest numbers so-far)
  (if (null? numbers)
      so-far
      (largest (cdr numbers) (max so-far (car numbers)))))

(display (largest (random-list 10000) 0))
(newline)

;; Output:
;; 999
