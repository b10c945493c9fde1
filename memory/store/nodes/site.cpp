#include "memory/store/nodes/site.h"

#include <map>
#include <mutex>

namespace mtvm::memory::node {

std::shared_ptr<LastSilence> last_silence_of(std::uint64_t node_id) {
  static std::mutex mutex;
  static std::map<std::uint64_t, std::weak_ptr<LastSilence>> known;
  const std::scoped_lock lock(mutex);
  std::erase_if(known, [](const auto& entry) { return entry.second.expired(); });
  std::shared_ptr<LastSilence> silence = known[node_id].lock();
  if (!silence) {
    known[node_id] = silence = std::make_shared<LastSilence>();
  }
  return silence;
}

}  // namespace mtvm::memory::node
