#include "memory/node/server/gathered_stripes.h"

#include "memory/node/server/node.h"

namespace mtvm::memory::node {

GatheredStripes::GatheredStripes(MemoryNode& node, std::size_t page_size)
    : node_(node), pages_(std::make_shared<SessionPages>(page_size, node.quota())) {
  node_.gathered.insert(this);
}

GatheredStripes::~GatheredStripes() { node_.gathered.erase(this); }

bool GatheredStripes::add(std::uint64_t stripe, Payload& copies) {
  const std::shared_ptr<SessionPages> kept = pages();
  const std::uint64_t free = node_.quota().limit() - node_.quota().used();
  if ((stripes_.size() + 2) << Share::stripe_shift > free) return false;
  while (!copies.empty()) {
    const auto page = copies.take<std::uint64_t>();
    kept->write(page, 0, copies.take_page(kept->page_size()));
  }
  stripes_.insert(stripe);
  return true;
}

std::shared_ptr<SessionPages> GatheredStripes::pages() const {
  if (!pages_) throw Refusal(RefusalCause::quota, "the node needed the room of a mark's copies");
  return pages_;
}

}  // namespace mtvm::memory::node
