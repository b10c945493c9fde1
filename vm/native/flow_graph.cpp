#include "vm/native/flow_graph.h"

#include <algorithm>
#include <boost/container/static_vector.hpp>

#include "memory/space/paged_space.h"
#include "vm/bytecode/return_word.h"

namespace mtvm::vm::native {
namespace {

// So that a hot loop in a huge procedure costs little. All is taken to be live beyond these.
constexpr std::size_t most_explored_at_once = 2048;

// Within the procedure.
boost::container::static_vector<CodeAddress, 2> successors(CodeAddress address,
                                                           const Decoded& site) {
  const Instruction instruction = site.words[0];
  const OpcodeTraits& format = traits(instruction.opcode);
  boost::container::static_vector<CodeAddress, 2> found;
  if (format.branches()) found.push_back(address + instruction.offset);
  if (instruction.opcode == Opcode::FarJump) found.push_back(CodeAddress{instruction.address()});
  if (!format.has(Feature::dead_end) && instruction.opcode != Opcode::Entry) {
    found.push_back(address + format.words);
  }
  return found;
}

}  // namespace

Decoded& FlowGraph::operator[](CodeAddress address) {
  const auto found = sites_.find(address);
  if (found != sites_.end()) return found->second;
  try {
    explore(address);
  } catch (...) {
    sites_.clear();  // Some may lack their live registers.
    throw;
  }
  return sites_.at(address);
}

bool FlowGraph::overlaps(CodeAddress first, std::uint64_t words) const {
  for (std::int64_t index = 0; index < static_cast<std::int64_t>(words); ++index) {
    if (sites_.contains(first + index)) return true;
  }
  return false;
}

void FlowGraph::explore(CodeAddress start) {
  fetched_.clear();
  std::vector<std::pair<CodeAddress, Decoded*>> found;
  std::vector<CodeAddress> pending{start};
  while (!pending.empty() && found.size() < most_explored_at_once) {
    const CodeAddress address = pending.back();
    pending.pop_back();
    if (sites_.contains(address)) continue;
    Decoded& site = sites_[address] = read(address);
    found.emplace_back(address, &site);
    std::ranges::copy(successors(address, site), std::back_inserter(pending));
  }

  std::ranges::sort(found, std::greater{});
  for (const auto& [address, site] : found) {
    for (const CodeAddress next : successors(address, *site)) {
      const auto successor = sites_.find(next);
      if (successor == sites_.end()) continue;
      // A loop's head needs versions even if nothing has been seen to lead into it.
      successor->second.is_join |= ++successor->second.predecessors > 1 || next <= address;
    }
  }
  for (bool has_changed = true; has_changed;) {
    has_changed = false;
    for (const auto& [address, site] : found) {
      const RegisterSet live = live_before(address, *site);
      has_changed |= std::exchange(site->live, live) != live;
    }
  }
}

RegisterSet FlowGraph::live_before(CodeAddress address, const Decoded& site) const {
  const Instruction instruction = site.words[0];
  RegisterSet live = registers_read(instruction, site.words[2]);
  // The collector goes by the return word, which also counts what patched code would need.
  if (traits(instruction.opcode).is_call()) {
    return live | ReturnWord{site.words[1].data()}.live_registers();
  }
  for (const CodeAddress next : successors(address, site)) {
    const auto successor = sites_.find(next);
    const RegisterSet after = successor == sites_.end() ? ~RegisterSet{0} : successor->second.live;
    live |= after & ~registers_written(instruction);
  }
  return live;
}

Decoded FlowGraph::read(CodeAddress address) {
  const std::uint64_t page = static_cast<std::uint64_t>(address) >> code_.page_shift();
  const std::byte* contents = code_.peek(memory::PageId{page});
  if (contents == nullptr) {
    if (fetched_.empty() || fetched_page_ != page) {
      fetched_.resize(code_.page_size());
      fetched_page_ = page;
      code_.read_pages(std::array{memory::PageRead{memory::PageId{page}, fetched_.data()}});
    }
    contents = fetched_.data();
  }
  const auto* words = reinterpret_cast<const Instruction*>(
      contents + static_cast<std::uint64_t>(address) % code_.page_size());
  Decoded site;
  std::copy_n(words, traits(unfused(words->opcode)).words, site.words.begin());
  site.words[0].opcode = unfused(words->opcode);
  return site;
}

}  // namespace mtvm::vm::native
