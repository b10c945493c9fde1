(import (scheme base) (scheme lazy) (scheme time) (scheme write))
(include "support.scm")

(define nothing (opaque (lambda () 0)))
(define setting (make-parameter 1))

(define (chain length) (if (= length 0) (delay 0) (delay-force (chain (- length 1)))))

(time-case "call/cc, escaping" 1 (call/cc (lambda (return) (return (nothing)))))
(time-case "dynamic-wind" 1 (dynamic-wind nothing nothing nothing))
(time-case "reading a parameter" 1 (setting))
(time-case "parameterize" 1 (parameterize ((setting 2)) (nothing)))
(time-case "guard, nothing raised" 1 (guard (object (#t 1)) (nothing)))
(time-case "guard and raise" 1 (guard (object ((symbol? object) 1)) (raise 'trouble)))
(time-case "guard and error" 1 (guard (object (#t 1)) (error "trouble" 1)))
(time-case "guard and a failing primitive" 1 (guard (object (#t 1)) (car (nothing))))
(time-case "raise-continuable" 1
           (with-exception-handler values (lambda () (raise-continuable 1))))
(time-case "delay and force" 1 (force (opaque (delay (nothing)))))
(time-case "delay-force" 10000 (force (chain 10000)))
