#include <fmt/core.h>
#include <sys/prctl.h>

#include <csignal>
#include <cstdio>

#include "frontend/cli/parser/command_line.h"
#include "frontend/session/exit_status.h"
#include "memory/node/server/log.h"
#include "memory/node/server/server.h"
#include "memory/option_values.h"
#include "memory/store/store.h"
#include "memory/system/usable_memory.h"
#include "vm/gc/marking_rules.h"

namespace mtvm::frontend {

int serve_command(CommandLine& line) {
  using memory::net::from_seconds;
  memory::node::ServerOptions options{
      .listen = {}, .node = {.quota_bytes = memory::usable_memory() / 2, .version = MTVM_VERSION}};
  std::string log_level = "info";
  line.option("--listen", "ADDRESS", "tcp://HOST:PORT (port 0 picks one) or unix:PATH",
              [&](const std::string& text) { options.listen = memory::net::parse_endpoint(text); });
  line.option(
      "--quota", "SIZE",
      "Memory for all clients together (default: half the machine's or container's)",
      [&](const std::string& text) { options.node.quota_bytes = memory::parse_size(text, 1); });
  line.option("--secret-file", "FILE",
              "Use TLS and admit only holders of this secret; needed beyond loopback",
              options.secret_file);
  line.option("--lease", "SECONDS", "How long a vanished client's pages are kept (default 60)",
              [&](const std::string& text) {
                options.node.lease = from_seconds(memory::parse_seconds(text));
              });
  line.option(
      "--max-connections", "N",
      fmt::format("A run takes up to three a space (default {})", options.max_connections),
      [&](const std::string& text) { options.max_connections = memory::parse_count(text, 1); });
  line.option("--delay", "SECONDS", "Add this to every round trip, to try out a slower network",
              [&](const std::string& text) {
                options.delay = from_seconds(text == "0" ? 0 : memory::parse_seconds(text));
              });
  line.option("--bandwidth", "RATE",
              "Limit traffic each way, as in 1Gbit or 100Mbit, to try out a slower link",
              [&](const std::string& text) { options.bandwidth = memory::parse_bandwidth(text); });
  line.option(
      "--log", "LEVEL", "debug, info (the default), warning or off", [&](const std::string& text) {
        if (text != "debug" && text != "info" && text != "warning" && text != "off") {
          throw UsageError(fmt::format("expected debug, info, warning or off, got '{}'", text));
        }
        log_level = text;
      });
  line.parse();
  if (options.listen == memory::net::Endpoint{}) {
    throw UsageError("serve needs --listen ADDRESS, such as tcp://127.0.0.1:7000");
  }

  memory::net::allow_many_connections();
  // `--distributed` starts this program by another name, which `ps` would otherwise show.
  prctl(PR_SET_NAME, "mtvm");
  // If the reader of the log goes away, SIGPIPE would end the node and lose its clients' pages.
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  memory::node::start_log(log_level);
  try {
    memory::node::Server server(options, vm::marking_rules());
    server.stop_on_signals();
    fmt::print("listening on {}\n", server.endpoint().to_string());
    static_cast<void>(std::fflush(stdout));
    server.run();
  } catch (const memory::net::NetworkError& error) {
    throw memory::StoreError("cannot listen on " + options.listen.to_string(), error.what());
  }
  return exit_status::success;
}

}  // namespace mtvm::frontend
