#pragma once

// The bytecode as the translator sees it: a copy that was read without making a reference, with the
// registers that are live at each instruction.

#include <array>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "vm/bytecode/register_set.h"

namespace mtvm::memory {
class PagedSpace;
}

namespace mtvm::vm::native {

struct Decoded {
  // The instruction, with its opcode unfused, and the words that belong to it.
  std::array<Instruction, 3> words{};
  RegisterSet live = 0;  // Before it runs.
  std::uint8_t predecessors = 0;
  bool is_join = false;  // Control may come here from several places.
};

class FlowGraph {
 public:
  explicit FlowGraph(memory::PagedSpace& code) : code_(code) {}

  // The reference is good until `clear`. Throws StoreError.
  Decoded& operator[](CodeAddress address);
  // Whether any instruction that has been read starts among these words.
  [[nodiscard]] bool overlaps(CodeAddress first, std::uint64_t words) const;
  [[nodiscard]] std::size_t bytes() const { return sites_.size() * (sizeof(Decoded) + 32); }
  void clear() { sites_ = {}; }

 private:
  void explore(CodeAddress start);
  [[nodiscard]] RegisterSet live_before(CodeAddress address, const Decoded& site) const;
  Decoded read(CodeAddress address);

  memory::PagedSpace& code_;
  std::unordered_map<CodeAddress, Decoded> sites_;
  // The last page that had to be fetched, while exploring.
  std::vector<std::byte> fetched_;
  std::uint64_t fetched_page_ = 0;
};

}  // namespace mtvm::vm::native
