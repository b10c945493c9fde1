#include "memory/store/nodes/site.h"

#include <map>
#include <mutex>
#include <string>

namespace mtvm::memory::node {
namespace {

using LastSilence = std::atomic<net::Clock::time_point>;

std::shared_ptr<LastSilence> last_silence_at(const net::Endpoint& node) {
  static std::mutex mutex;
  static std::map<std::string, std::weak_ptr<LastSilence>> known;
  const std::scoped_lock lock(mutex);
  std::erase_if(known, [](const auto& entry) { return entry.second.expired(); });
  std::weak_ptr<LastSilence>& entry = known[node.to_string()];
  std::shared_ptr<LastSilence> silence = entry.lock();
  if (!silence) entry = silence = std::make_shared<LastSilence>();
  return silence;
}

}  // namespace

Site::Site(net::Endpoint node, std::shared_ptr<const net::TlsContext> node_tls,
           const Hello& opening)
    : endpoint(std::move(node)),
      tls(std::move(node_tls)),
      hello(opening),
      last_silence(last_silence_at(endpoint)) {}

std::unique_ptr<Client> Site::connect(net::EventLoop& loop, Role role,
                                      net::Deadline deadline) const {
  Hello greeting = hello;
  greeting.role = role;
  return std::make_unique<Client>(loop, endpoint, tls.get(), greeting, deadline);
}

}  // namespace mtvm::memory::node
