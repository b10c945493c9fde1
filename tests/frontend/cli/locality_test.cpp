#include <catch2/catch.hpp>

#include "tests/frontend/cli/runs.h"

namespace mtvm::frontend::runs {
namespace {

// Each defines `(add! group item)` and `(for-each-group visit)`, for `count` groups.
struct Grouping {
  const char* name;
  const char* definitions;
};

const std::vector<Grouping> groupings{
    {"a vector of lists", R"(
       (define groups (make-vector count '()))
       (define (add! group item) (vector-set! groups group (cons item (vector-ref groups group))))
       (define (for-each-group visit) (vector-for-each visit groups)))"},
    {"a hash table of lists", R"(
       (define groups (make-equal-hash-table))
       (define (add! group item)
         (hash-table-update!/default groups (number->string group) (lambda (l) (cons item l)) '()))
       (define (for-each-group visit) (hash-table-walk groups (lambda (key items) (visit items)))))"},
    {"lists in records", R"(
       (define-record-type group (make-group name items) group? (name name) (items items set-items!))
       (define groups (list->vector (map (lambda (n) (make-group n '())) (iota count))))
       (define (add! n item)
         (let ((group (vector-ref groups n))) (set-items! group (cons item (items group)))))
       (define (for-each-group visit) (vector-for-each (lambda (g) (visit (items g))) groups)))"},
    {"queues that grow at the tail", R"(
       (define queues (list->vector (map (lambda (n) (cons '() '())) (iota count))))
       (define (add! group item)
         (let ((queue (vector-ref queues group)) (last (list item)))
           (if (null? (car queue)) (set-car! queue last) (set-cdr! (cdr queue) last))
           (set-cdr! queue last)))
       (define (for-each-group visit) (vector-for-each (lambda (q) (visit (car q))) queues)))"},
};

TEST_CASE("locality: a scan of lists that grew together faults within twice their pages") {
  const Grouping grouping = GENERATE(from_range(groupings));
  // With many groups, most get nothing between one collection and the next.
  const int count = GENERATE(500, 20'000);
  CAPTURE(grouping.name, count);
  const std::string program =
      "(define count " + std::to_string(count) + ")" + grouping.definitions + R"(
    (do ((item 0 (+ item 1)) (state 1 (modulo (* state 48271) 2147483647))) ((= item 200000))
      (add! (modulo state count) item))
    (collect-garbage)
    (define (figure part name) (cdr (assq name (cdr (assq part (paging-stats))))))
    (define pages (quotient (figure 'gc 'live-bytes) 512))
    (define total 0)
    (reset-paging-stats!)
    (for-each-group (lambda (items) (set! total (+ total (length items)))))
    (for-each display (list "[" total "," pages "," (figure 'heap 'faults) "]")))";
  const nlohmann::json result =
      nlohmann::json::parse(output_of({"--page-size", "512", "--heap-frames", "600", "--nursery",
                                       "256K", "--store", "memory", "-e", program}));
  const int pages = result[1];
  CHECK(result[0] == 200'000);
  CHECK(pages > 10 * 600);
  CHECK(result[2].get<int>() <= 2 * pages);
}

}  // namespace
}  // namespace mtvm::frontend::runs
