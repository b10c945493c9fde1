;; What a C++ program that embeds the machine calls to define names (embed/machine.cpp).

(define (%define-host-value name value)
  (eval (list 'define name (list 'quote value)) (interaction-environment)))

(define (%define-host-function name number)
  (%define-host-value name (lambda arguments (%call-host number arguments))))
