#include <array>
#include <catch2/catch.hpp>
#include <csignal>
#include <thread>

#include "tests/frontend/repl/terminal.h"
#include "tests/support/node_process.h"

namespace mtvm::testing {
namespace {

// Presses Ctrl-C once `expression` has begun, and has run for `delay`.
void interrupt(Terminal& terminal, const std::string& expression,
               std::chrono::milliseconds delay = {}) {
  terminal.type("(begin (display (* 11 11)) (newline) " + expression + ")\r");
  terminal.await("121\n");
  std::this_thread::sleep_for(delay);
  terminal.type("\003");
  terminal.await("interrupted");
  terminal.await("\n> ");
}

TEST_CASE("the REPL recovers from Ctrl-C and from errors, and keeps its definitions") {
  const TemporaryDirectory home;
  Terminal terminal(home, {"--nursery", "64K"});
  CHECK(terminal.enter("(define mine 4)").empty());
  interrupt(terminal, "(do () (#f))");
  interrupt(terminal,
            "(let ((call (list apply 0))) (set-car! (cdr call) call) (apply apply call))");
  interrupt(terminal, "(read)");
  interrupt(terminal, "(display \"name: \") (read-line)");
  interrupt(terminal, "(let ((kept (iota 50000))) (do () (#f) (collect-garbage) (length kept)))");
  interrupt(terminal, "(number->string (expt 7 200000000))");
  interrupt(terminal, "(do () (#f) (guard (e (#t #f)) (do () (#f))))");
  CHECK_THAT(terminal.enter("(with-output-to-file \"o.txt\" (lambda () (car 0)))"),
             Catch::Contains("car: expected a pair, got 0"));
  terminal.type("(define mine\r5");
  terminal.await("5");
  terminal.type("\003");
  terminal.await("\n> ");
  CHECK(terminal.enter("(display mine)") == "4\n");
  terminal.type("\004");
  CHECK(terminal.exit_status() == 0);
}

TEST_CASE("Ctrl-C says where the program was") {
  const TemporaryDirectory home;
  Terminal terminal(home);
  terminal.enter("(define (spin n) (when (= n 0) (display 'started) (newline)) (spin 1))");
  terminal.type("(+ 1 (spin 0))\r");
  terminal.await("started\n");
  terminal.type("\003");
  terminal.await("interrupted\n  in spin, <repl>:1:");
}

TEST_CASE("the REPL outlives runaway recursion and failing after thunks") {
  const TemporaryDirectory home;
  Terminal terminal(home, {"--max-stack", "64M"});
  terminal.enter("(define (down n) (if (= n 0) 0 (+ 2 (down (- n 1)))))");
  CHECK_THAT(terminal.enter("(down -1)"), Catch::Contains("stack overflow"));
  CHECK_THAT(terminal.enter("(dynamic-wind list (lambda () (car 1)) (lambda () (cdr 2)))"),
             Catch::Contains("car: expected") && Catch::Contains("cdr: expected"));
  CHECK(terminal.enter("(down 1000000)") == "2000000\n");
}

TEST_CASE("Ctrl-C breaks off a long mark, and the data is as it was") {
  const bool on_nodes = GENERATE(false, true);
  const std::vector<std::string> slow{"--delay", "0.01"};
  const std::array nodes{NodeProcess(slow), NodeProcess(slow)};
  const TemporaryDirectory home;
  Terminal terminal(home, {"--memory", on_nodes ? "16M" : "1M", "--nursery", "64K", "--heap-store",
                           on_nodes ? nodes[0].address() + "," + nodes[1].address() : "file"});
  terminal.enter("(define filler (make-bytevector 10000000 1))");
  // Each pair of the ring leads to one far away, but the links are made in the order of the pages.
  terminal.enter("(define ring (iota 400000))");
  terminal.enter("(define (figure name) (cdr (assq name (cdr (assq 'gc (paging-stats))))))");
  terminal.enter(
      "(define (pairs p) (do ((v (make-vector 400000)) (i 0 (+ i 1)) (p p (cdr p))) "
      "((null? p) v) (vector-set! v i p)))");
  terminal.enter(
      "(define (link! v) (do ((i 0 (+ i 1))) ((= i 400000)) "
      "(set-cdr! (vector-ref v i) (vector-ref v (modulo (+ i 247213) 400000)))))");
  terminal.enter("(begin (collect-garbage) (link! (pairs ring)) (reset-paging-stats!))");
  interrupt(terminal, "(collect-garbage)", std::chrono::milliseconds(100));
  CHECK(terminal.enter("(figure 'major)") == "0\n");
  CHECK(
      terminal.enter("(do ((p (cdr ring) (cdr p)) (sum 0 (+ sum (car p)))) ((eq? p ring) sum))") ==
      "79999800000\n");
}

TEST_CASE("Ctrl-C during fetches keeps the data, and a failed store says what was lost") {
  NodeProcess node({"--delay", "0.001"});
  const TemporaryDirectory home;
  Terminal terminal(home, {"--heap-store", node.address(), "--heap-frames", "8", "--timeout", "1"});
  terminal.enter("(define data (iota 20000))");
  terminal.enter("(define (total) (apply + data))");
  interrupt(terminal, "(do () (#f) (total))");
  interrupt(terminal, "(make-vector 400000000 0)");
  CHECK(terminal.enter("(total)") == "199990000\n");
  node.process().send_signal(SIGKILL);
  terminal.type("(total)\r");
  terminal.await("heap store " + node.address());
  terminal.await("data are lost, and 2 definitions: data total\n");
  CHECK(terminal.exit_status() == 3);
}

}  // namespace
}  // namespace mtvm::testing
