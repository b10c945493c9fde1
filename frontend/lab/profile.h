#pragma once

#include <array>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <variant>
#include <vector>

#include "frontend/session/session.h"
#include "memory/listener.h"
#include "vm/bytecode/opcode.h"

namespace mtvm::frontend::lab {

// Charges each fault to the line of the program that is running, or else to the collector. The
// machine must be observed, since only then does the evaluator publish the address of the current
// instruction.
//
// A fault in the built-in library goes to the line that called it. The stack cannot say which line
// that is: a tail call leaves nothing there, and reading the stack would cause faults. So the
// profile follows the calls as they are made.
class Profile final : public memory::PageListener {
 public:
  explicit Profile(Session& session);
  Profile(const Profile&) = delete;
  Profile& operator=(const Profile&) = delete;
  ~Profile() override = default;

  [[nodiscard]] bool wants_references() const override { return false; }
  void faulted(memory::Space space, memory::PageId page, memory::Actor actor) override;

  // Ends the counting, and tables the faults by procedure and by source line. Reading the
  // procedures' names touches the symbol space.
  std::string finish();

  using Faults = std::array<std::uint64_t, memory::space_count>;

 private:
  // How the tables name an instruction.
  struct Place {
    std::string procedure = "(machine)";
    std::string file{};
    std::string line = "-";

    // NOLINTNEXTLINE(modernize-use-nullptr): it is the 0 that the compiler compares with.
    friend auto operator<=>(const Place&, const Place&) = default;
  };
  // What faults are charged to: an instruction, or what is still known of one that has been freed.
  using Culprit = std::variant<vm::CodeAddress, const Place*>;

  void note_run(vm::CodeAddress address, vm::Opcode opcode);
  // The entry of `last_callers_` for the built-in procedure that contains the address, or null if
  // the address is not in the built-in library.
  Culprit* last_caller_of(vm::CodeAddress address);
  // The instruction to charge for a fault at `address`: that address itself in the program's own
  // code, and the program's last call of the procedure in the built-in library.
  Culprit responsible_for(vm::CodeAddress address);
  const Place* place_of(const Culprit& culprit);
  // Stops naming these instructions by their addresses, which other code may get next.
  void retire(vm::CodeAddress start, vm::CodeAddress end);

  Session& session_;
  // By the start of each of Compiler::system_code, the instruction that last led to it.
  std::unordered_map<vm::CodeAddress, Culprit> last_callers_;
  std::optional<vm::CodeAddress> call_in_progress_;
  std::set<Place> known_places_;
  std::map<Culprit, Faults> by_culprit_;
  Faults by_collector_{};
  bool finished_ = false;
};

}  // namespace mtvm::frontend::lab
