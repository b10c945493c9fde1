;;; Usage: chezscheme --script compile.ss PRELUDE PROGRAM OUTPUT
;;; Compiles an R7RS program for Chez Scheme, which has no R7RS of its own. The program becomes one
;;; body inside the prelude's, so Chez sees it whole, with its type and bounds checks on.

(char-name 'null #\nul)

(define (read-file name)
  (with-input-from-file name
    (lambda ()
      (do ((form (read) (read)) (forms '() (cons form forms)))
          ((eof-object? form) (reverse forms))))))

;; A program's own macros count too, if their names say so.
(define (defining-keyword? head)
  (and (symbol? head)
       (let ((name (symbol->string head)))
         (and (>= (string-length name) 6) (string=? (substring name 0 6) "define")))))

;; A body's definitions must come before its expressions, so each expression becomes a definition.
(define (as-definition form)
  (if (and (pair? form) (defining-keyword? (car form)))
      form
      `(define ,(gensym) (begin ,form #f))))

(apply (lambda (prelude program output)
         (let ((body (remp (lambda (form) (and (pair? form) (eq? (car form) 'import)))
                           (read-file program))))
           (parameterize ((optimize-level 2) (generate-inspector-information #f))
             (compile-to-file
              `((let ()
                  (import (chezscheme))
                  (let () ,@(read-file prelude) (let () ,@(map as-definition body) #f))))
              output))))
       (command-line-arguments))
