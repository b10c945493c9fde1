#pragma once

#include <array>
#include <string>
#include <unordered_map>

#include "frontend/session/session.h"
#include "memory/listener.h"

namespace mtvm::frontend::lab {

// Charges each fault to the instruction that is running, or else to the collector. The machine must
// be observed, since only then does it keep its place.
class Profile final : public memory::PageListener {
 public:
  explicit Profile(Session& session) : session_(session) {}

  [[nodiscard]] bool wants_references() const override { return false; }
  void faulted(memory::Space space, memory::PageId page, memory::Actor actor) override;

  // Ends the counting, and tables the faults by procedure and by source line. Reading the
  // procedures' names touches the symbol space.
  std::string finish();

  using Faults = std::array<std::uint64_t, memory::space_count>;

 private:
  Session& session_;
  std::unordered_map<vm::CodeAddress, Faults> by_address_;
  Faults by_collector_{};
  bool finished_ = false;
};

}  // namespace mtvm::frontend::lab
