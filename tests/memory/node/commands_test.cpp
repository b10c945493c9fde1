// `serve` and `status` as users meet them.

#include <catch2/catch.hpp>
#include <csignal>
#include <deque>
#include <nlohmann/json.hpp>

#include "tests/memory/support/test_node.h"
#include "tests/memory/support/workload.h"
#include "tests/support/eventually.h"
#include "tests/support/node_process.h"

namespace mtvm::testing {
namespace {

using Catch::Contains;

TEST_CASE("a killed run's pages are freed after the lease, and SIGTERM ends the node") {
  NodeProcess node({"--lease", "0.3"});
  Process run(endless_command({"--store", node.address()}));
  run.read_line();
  CHECK(status_of(node.address()).pages > 0);
  run.send_signal(SIGKILL);
  CHECK(eventually([&] { return status_of(node.address()).used_bytes == 0; }));
  node.process().send_signal(SIGTERM);
  const Outcome outcome = node.process().wait();
  CHECK(outcome.status == 0);
  CHECK_THAT(outcome.errors, Contains("the lease ran out"));
}

TEST_CASE("a run that passes the quota, or finds no node, stops with status 3") {
  NodeProcess node({"--quota", "1M"});
  const Outcome full =
      Process(workload_command({"--heap-store", node.address(), "--compress", "off"})).wait();
  CHECK(full.status == 3);
  CHECK_THAT(full.errors, Contains("heap store " + node.address()) && Contains("--quota"));

  node.process().send_signal(SIGTERM);
  node.process().wait();
  const Outcome alone = run_mtvm({"--stack-store", node.address(), "-e", "1"});
  CHECK(alone.status == 3);
  CHECK(alone.errors == "mtvm: stack store " + node.address() + ": connection refused\n");
}

TEST_CASE("status reports each node") {
  NodeProcess node({"--quota", "2M"});
  const TemporaryDirectory directory;
  const std::string absent = "unix:" + directory.path("absent");
  const Outcome table = run_mtvm({"status", node.address(), absent});
  CHECK(table.status == 3);
  CHECK_THAT(table.output, Contains(" up ") && Contains("2.0 MiB") && Contains("unreachable"));
  const Outcome json = run_mtvm({"status", "--json", node.address()});
  CHECK(json.status == 0);
  CHECK_THAT(json.output, Contains("\"quota_bytes\": 2097152") && Contains("\"clients\": 0"));
}

TEST_CASE("pages are compressed when asked, or on a slow link, and status shows the traffic") {
  const auto [compress, bandwidth] = GENERATE(
      table<std::string, std::string>({{"off", "1Gbit"}, {"on", "1Tbit"}, {"auto", "200Mbit"}}));
  NodeProcess node({"--bandwidth", bandwidth});
  const Outcome run =
      run_mtvm({"--memory", "8M", "--heap-store", node.address(), "--compress", compress, "--gc",
                "off", "--stats-json", "-", "-e", "(length (iota 2000000))"});
  const auto heap = nlohmann::json::parse(run.output)["spaces"]["heap"];
  const auto status =
      nlohmann::json::parse(run_mtvm({"status", "--json", node.address()}).output)[0];
  const double list_bytes = 2e6 * 16;
  for (const auto& [ours, theirs] :
       {std::pair{"bytes_written", "bytes_in"}, {"bytes_read", "bytes_out"}}) {
    CHECK((heap[ours] < list_bytes / 3) == (compress != "off"));
    CHECK(status[theirs].get<double>() == Approx(heap[ours].get<double>()).epsilon(0.2));
  }
  CHECK((status["saved_traffic_bytes"] > 0) == (compress != "off"));
}

TEST_CASE("a node's recent traffic is that of the last seconds") {
  using namespace std::chrono_literals;
  memory::node::TrafficMeter meter;
  memory::net::Clock::time_point now{1h};
  for (int tick = 0; tick < 55; ++tick, now += 100ms) meter.add(100, now);
  CHECK(meter.figures(now).bytes_per_second == 1000);
  CHECK(meter.figures(now + 3s).bytes_per_second == 0);
  CHECK(meter.figures(now + 3s).bytes == 5500);
}

TEST_CASE("status takes its most nodes under the usual limit on open files") {
  NodeProcess node({"--delay", "0.2"});
  std::vector<std::string> command{"prlimit", "--nofile=1024:", mtvm_program(),
                                   "status",  "--timeout",      "30"};
  command.insert(command.end(), memory::node::max_nodes, node.address());
  CHECK(Process(command).wait().status == 0);
}

TEST_CASE("50 runs share a node, whose memory then goes back") {
  NodeProcess node;
  [[maybe_unused]] const std::size_t before = anonymous_kibibytes(node.process().id());
  std::deque<Process> runs;
  while (runs.size() < 50) {
    runs.emplace_back(workload_command({"--store", node.address(), "--timeout", "60"}));
  }
  for (Process& run : runs) CHECK(run.wait().output == workload_answer);
  CHECK(eventually([&] { return status_of(node.address()).used_bytes == 0; }));
  CHECK(status_of(node.address()).marks_begun >= 100);
#ifndef MTVM_SANITIZED  // Sanitizers keep freed memory.
  CHECK(eventually([&] { return anonymous_kibibytes(node.process().id()) < before + 1024; }));
#endif
}

}  // namespace
}  // namespace mtvm::testing
