#pragma once

// What each kind of processor supplies. There is one so far, in x86_64/.

#include <functional>
#include <memory>

#include "vm/native/catalogue.h"
#include "vm/native/code_memory.h"
#include "vm/native/flow_graph.h"
#include "vm/native/notebook.h"

namespace mtvm::vm {
class Machine;
}

namespace mtvm::vm::native {

// What a backend works with. All of it outlives the backend.
struct Workshop {
  Machine& machine;
  Host& host;
  const Notebook& notebook;
  CodeMemory memory;
  FlowGraph graph;
  Catalogue catalogue{};
  // The table entry that every mapped heap page is expected to have, or zero if they differ.
  std::uintptr_t heap_home = 0;
  bool translates_cold_code = false;
  // If set, it hears of each stretch of native code, with the address at which that starts.
  std::function<void(CodeAddress, Code begin, Code end)> watcher{};
};

class Backend {
 public:
  // No one translation makes more code than this.
  static constexpr std::size_t most_bytes_at_once = std::size_t{2} << 20;

  Backend() = default;
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend() = default;

  // Runs from the Exchange's target, until the host says to leave.
  virtual void run() = 0;

  // The rest also translate all the warm code that they lead to. If one throws, all that has been
  // translated must be dropped.

  // Code that goes on at `address` with every register in the record.
  virtual Code translate_entry(CodeAddress address) = 0;
  // These two are for the TargetCache. A *landing* is the code that a return comes to.
  virtual Code translate_landing(ReturnWord word) = 0;
  virtual Code translate_procedure(CodeAddress first_entry, unsigned argument_count) = 0;
  // Code to take the place of the exit, from now on. `note` describes the present operands.
  virtual Code replace(SideExit& exit, const Note& note) = 0;
};

// Throws ExecutionRefused, also on a processor that has none.
std::unique_ptr<Backend> make_backend(Workshop& workshop);

}  // namespace mtvm::vm::native
