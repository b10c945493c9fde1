// `serve`, `status` and `--distributed` as users meet them.

#include <fmt/core.h>
#include <unistd.h>

#include <catch2/catch.hpp>
#include <csignal>
#include <deque>
#include <fstream>
#include <sstream>

#include "tests/memory/remote/node_process.h"
#include "tests/memory/remote/test_node.h"

namespace mtvm::testing {
namespace {

using Catch::Contains;

// Zero if the process is gone, or is a zombie.
std::size_t anonymous_kibibytes(pid_t process) {
  std::ifstream status(fmt::format("/proc/{}/status", process));
  std::size_t size = 0;
  for (std::string word; status >> word && !(word == "RssAnon:" && status >> size);) {
  }
  return size;
}

// The address of each `mtvm serve` that a process has started.
std::map<pid_t, std::string> nodes_of(const Process& parent) {
  std::map<pid_t, std::string> nodes;
  std::istringstream children(
      Process({"ps", "--ppid", std::to_string(parent.id()), "-ww", "-o", "pid=,args="})
          .wait()
          .output);
  std::string line;
  for (pid_t child = 0; children >> child && std::getline(children, line);) {
    const std::size_t start = line.find("unix:");
    nodes[child] = line.substr(start, line.find(' ', start) - start);
  }
  return nodes;
}

TEST_CASE("--distributed gives the same answer") {
  const Outcome outcome =
      Process(workload_command({"--distributed", "--replicas", GENERATE("1", "3")})).wait();
  CHECK(outcome.output == workload_answer);
  CHECK(outcome.errors.empty());
}

TEST_CASE("replicas that would not be kept are wrong usage") {
  CHECK(run_mtvm({"--replicas", "2", "-e", "1"}).status == 2);
  CHECK(run_mtvm({"--replicas", "5", "--distributed", "-e", "1"}).status == 2);
}

TEST_CASE("a --distributed run and its nodes") {
  Process run(endless_command({"--distributed"}));
  run.read_line();
  const auto nodes = nodes_of(run);
  REQUIRE(nodes.size() == 4);

  SECTION("they end with it, however it dies") { run.send_signal(SIGKILL); }
  SECTION("it ends with them, and says why") {
    for (const auto& [node, address] : nodes) {
      kill(node, SIGKILL);
    }
    const Outcome outcome = run.wait();
    CHECK(outcome.status == 3);
    CHECK_THAT(outcome.errors, Contains("store unix:@mtvm-") && Contains("connection refused"));
  }
  if (geteuid() == 0) {
    SECTION("another user cannot use them") {
      const std::string& address = nodes.begin()->second;
      CHECK(run_mtvm({"status", address}).status == 0);
      // From its own folder, because the way there may be closed to that user.
      const std::string program = mtvm_program();
      const Outcome outcome = Process({"setpriv", "--reuid=65534", "./mtvm", "status", address},
                                      {.directory = program.substr(0, program.rfind('/'))})
                                  .wait();
      CHECK(outcome.status == 3);
      run.send_signal(SIGINT);
    }
  }
  for (const auto& node : nodes) {
    CHECK(eventually([&] { return anonymous_kibibytes(node.first) == 0; }));
  }
}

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
  const Outcome full = Process(workload_command({"--heap-store", node.address()})).wait();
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

TEST_CASE("50 runs share a node, whose memory then goes back") {
  NodeProcess node;
  [[maybe_unused]] const std::size_t before = anonymous_kibibytes(node.process().id());
  std::deque<Process> runs;
  while (runs.size() < 50) {
    runs.emplace_back(workload_command({"--store", node.address(), "--timeout", "60"}));
  }
  for (Process& run : runs) {
    CHECK(run.wait().output == workload_answer);
  }
  CHECK(eventually([&] { return status_of(node.address()).used_bytes == 0; }));
  CHECK(status_of(node.address()).marks_begun >= 100);
#ifndef MTVM_SANITIZED  // Sanitizers keep freed memory.
  CHECK(eventually([&] { return anonymous_kibibytes(node.process().id()) < before + 1024; }));
#endif
}

}  // namespace
}  // namespace mtvm::testing
