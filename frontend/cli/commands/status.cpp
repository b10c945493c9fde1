#include "memory/node/client/status.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <thread>

#include "frontend/cli/parser/command_line.h"
#include "frontend/lab/messages.h"
#include "frontend/lab/presentation/table.h"
#include "frontend/session/exit_status.h"
#include "memory/net/event_loop.h"
#include "memory/option_values.h"
#include "vm/gc/marking_rules.h"

namespace mtvm::frontend {
namespace {

struct AskedNode {
  std::string address;
  memory::node::StatusReport report;

  [[nodiscard]] bool is_usable() const {
    return report.status && report.status->layout_version == vm::marking_rules().layout_version();
  }
};

std::string status_json(const std::vector<AskedNode>& nodes) {
  auto all = nlohmann::ordered_json::array();
  for (const AskedNode& node : nodes) {
    auto& entry = all.emplace_back();
    entry["address"] = node.address;
    entry["reachable"] = node.report.status.has_value();
    if (const auto& status = node.report.status) {
      entry["version"] = node.report.version;
      entry["compatible"] = node.is_usable();
      entry["latency_seconds"] = memory::net::to_seconds(node.report.round_trip);
      entry["quota_bytes"] = status->quota_bytes;
      entry["used_bytes"] = status->used_bytes;
      entry["pages"] = status->pages;
      entry["clients"] = status->sessions;
      entry["connections"] = status->connections - 1;
      entry["marks"] = status->marks_begun;
      entry["bytes_in"] = status->received.bytes;
      entry["bytes_out"] = status->sent.bytes;
      entry["bytes_in_per_second"] = status->received.bytes_per_second;
      entry["bytes_out_per_second"] = status->sent.bytes_per_second;
      entry["saved_memory_bytes"] = status->saved_memory_bytes;
      entry["saved_traffic_bytes"] = status->saved_traffic_bytes;
    } else {
      entry["error"] = node.report.error;
    }
  }
  return all.dump(2, ' ', false, nlohmann::ordered_json::error_handler_t::replace) + '\n';
}

std::string as_mebibytes(std::uint64_t bytes) {
  return fmt::format("{:.1f} MiB", static_cast<double>(bytes) / (1 << 20));
}

std::string status_table(const std::vector<AskedNode>& nodes) {
  lab::Table table{.header = {"node", "state", "version", "used", "quota", "clients", "latency"},
                   .text_columns = 3};
  for (const AskedNode& node : nodes) {
    if (const auto& status = node.report.status) {
      table.rows.push_back(
          {node.address, node.is_usable() ? "up" : "incompatible", node.report.version,
           as_mebibytes(status->used_bytes), as_mebibytes(status->quota_bytes),
           std::to_string(status->sessions),
           fmt::format("{:.3f} ms", memory::net::to_seconds(node.report.round_trip) * 1000)});
    } else {
      table.rows.push_back({node.address, "unreachable", "-", "-", "-", "-", "-"});
    }
  }
  return lab::as_text(table);
}

// It follows the first table, and is empty if no node answered.
std::string traffic_table(const std::vector<AskedNode>& nodes) {
  lab::Table table{
      .header = {"node", "in", "out", "in now", "out now", "traffic saved", "memory saved"},
      .text_columns = 1};
  for (const AskedNode& node : nodes) {
    if (const auto& status = node.report.status) {
      table.rows.push_back(
          {node.address, as_mebibytes(status->received.bytes), as_mebibytes(status->sent.bytes),
           as_mebibytes(status->received.bytes_per_second) + "/s",
           as_mebibytes(status->sent.bytes_per_second) + "/s",
           as_mebibytes(status->saved_traffic_bytes), as_mebibytes(status->saved_memory_bytes)});
    }
  }
  return table.rows.empty() ? "" : '\n' + lab::as_text(table);
}

}  // namespace

int status_command(CommandLine& line) {
  namespace net = memory::net;
  std::vector<std::string> lists;
  std::string secret_file;
  double timeout = 3;
  bool as_json = false;
  line.flag("--json", "Print JSON in place of a table", as_json);
  line.option("--secret-file", "FILE", "The secret shared with the nodes", secret_file);
  line.option("--timeout", "SECONDS", "How long to wait for them (default 3)",
              [&](const std::string& text) { timeout = memory::parse_seconds(text); });
  line.operands("ADDRESS...", lists);
  line.parse();

  std::vector<net::Endpoint> endpoints;
  for (const std::string& list : lists) {
    std::ranges::transform(memory::split_list(list), std::back_inserter(endpoints),
                           net::parse_endpoint);
  }
  if (endpoints.empty() || endpoints.size() > memory::node::max_nodes) {
    throw UsageError(fmt::format("status needs 1 to {} nodes, such as tcp://127.0.0.1:7000",
                                 memory::node::max_nodes));
  }

  // The nodes are asked in parallel, so that several silent ones cost only one timeout.
  net::allow_many_connections();
  const auto tls = net::tls_from_secret_file(secret_file);
  const auto deadline = net::Deadline::after(net::from_seconds(timeout));
  std::vector<AskedNode> nodes(endpoints.size());
  {
    std::vector<std::jthread> askers;
    askers.reserve(nodes.size());
    for (std::size_t index = 0; index < nodes.size(); ++index) {
      askers.emplace_back([&, index] {
        nodes[index] = {endpoints[index].to_string(),
                        memory::node::ask_status(endpoints[index], tls.get(), deadline)};
      });
    }
  }

  lab::print_result(as_json ? status_json(nodes) : status_table(nodes) + traffic_table(nodes));
  for (const AskedNode& node : nodes) {
    if (!node.report.status && !as_json) {
      fmt::print(stderr, "mtvm: {}: {}\n", node.address, node.report.error);
    }
  }
  return std::ranges::all_of(nodes, &AskedNode::is_usable) ? exit_status::success
                                                           : exit_status::failed_store;
}

}  // namespace mtvm::frontend
