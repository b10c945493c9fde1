"""A benchmark program, and what it must print."""

import sys

from benchmarks.harness.process import Failure


class Program:
    def __init__(self, path):
        self.path = path
        self.name = path.stem
        comments = path.read_text().partition("\n;; Output:\n")[2]
        self.expected = [line[3:] for line in comments.splitlines()]
        if not self.expected:
            sys.exit(f"{path} does not end with its expected output")

    def check(self, output, is_repl=False):
        lines = output.splitlines()
        if is_repl:  # It also prints the values of top-level expressions.
            lines = [line for line in lines if line in self.expected]
        if lines != self.expected:
            raise Failure(f"printed {lines[:8]}, expected {self.expected}")


def generate_program(path, lines):
    """Writes a program of about this many lines that runs each of its procedures once."""
    parts = ["(import (scheme base) (scheme write))\n(define total 0)\n"
             "(define data (list 1 (string->symbol \"other\") 2))\n"]
    total = 0
    for i in range(lines // 10):
        label = f"label {i}"
        parts.append(f"""\
(define (step-{i} start items)
  (let loop ((rest items) (sum start))
    (cond ((null? rest) (modulo (+ sum {i}) 1000003))
          ((pair? (car rest)) (loop (cdr rest) (step-{i // 2} sum (car rest))))
          ((symbol? (car rest))
           (case (car rest)
             ((tag-{i}) (loop (cdr rest) (* sum 2)))
             (else (loop (cdr rest) (+ sum (string-length "{label}"))))))
          (else (loop (cdr rest) (apply + sum (map (lambda (n) (* n (car rest))) '(1 2))))))))
(set! total (step-{i} total data))
""")
        total = (total + 3 + len(label) + 6 + i) % 1000003
    path.write_text("".join(parts) + f"(display total)\n;; Output:\n;; {total}\n")
    return Program(path)
