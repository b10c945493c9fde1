#include <catch2/catch.hpp>

#include "tests/frontend/lab/questions.h"

namespace mtvm::frontend::lab {
namespace {

TEST_CASE("A policy written in Scheme counts like the built-in one, live and in replay") {
  const TemporaryDirectory directory;
  const std::string file = directory.write("mine.scm", R"(
    (define order '())
    (define frames #f)
    (define (resize count) (set! frames count))
    (define (admit page) (set! order (append order (list page))))
    (define (hit page) (set! order (delete page order)) (admit page))
    (define (evict incoming)
      (unless (= (length order) frames) (error "not full"))
      (let ((victim (car order))) (set! order (cdr order)) victim)))");
  CHECK(faults_of({"replay", "--refs", textbook_string, "--policy-file", file, "--frames", "3"}) ==
        Counts{12});
  CHECK(faults_of({"replay", "--refs", textbook_string, "--policy", "fifo," + file, "--frames",
                   "3"}) == Counts{15, 12});
  CHECK(faults_of({"replay", "--refs", "18446744073709551615,1,2,1", "--policy-file", file,
                   "--frames", "2"}) == Counts{3});

  const auto live_faults = [&](const Words& policy) {
    output_of(Words{"run", "--stats-json", directory.path("live"), "--frames", "4"} + policy +
              small_pages() + Words{"-e", paging_program});
    return values_of(directory.read("live"), "faults");
  };
  CHECK(live_faults({"--policy-file", file}) == live_faults({"--policy", "lru"}));
  CHECK(live_faults({"--policy", file}) == live_faults({"--policy", "lru"}));
}

TEST_CASE("A faulty Scheme policy stops the run with a message") {
  const auto [text, message] = GENERATE(table<std::string, std::string>({
      {"(define (admit p) p) (define (evict p) p)", "which is not a resident page"},
      {"(define (admit p) p) (define (evict p) 'oops)", "evict returned oops"},
      {"(define (admit p) (car p)) (define (evict p) p)", "car"},
      {"(define (admit p) p)", "must define"},
      {"(define (admit p) (exit 0)) (define (evict p) p)", "exit"},
      {"(define (admit p)", "bad.scm:1"},
  }));
  const TemporaryDirectory directory;
  const Words policy{"--policy-file", directory.write("bad.scm", text), "--frames", "2"};
  // The program's own handlers must not hide it.
  for (const Words& command : {Words{"replay", "--refs", "1,2,3"},
                               Words{"run", "-e", "(guard (e (#t 0)) (make-list 9999 0))"}}) {
    const Outcome outcome = run_mtvm(command + policy);
    CHECK(outcome.status == 1);
    CHECK_THAT(outcome.errors, Contains("bad.scm") && Contains(message));
  }
}

TEST_CASE("A Scheme policy may come through a pipe") {
  const Outcome outcome =
      testing::Process(
          {"sh", "-c",
           "cat | \"$0\" replay --refs 1,2,3,1 --frames 2,3 --json --policy-file /dev/stdin",
           mtvm_program()},
          {.input = "(define last #f) (define (admit p) (set! last p)) (define (evict p) last)"})
          .wait();
  CHECK(values_of(outcome.output, "faults") == Counts{3, 3});
}

}  // namespace
}  // namespace mtvm::frontend::lab
