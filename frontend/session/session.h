#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "frontend/language.h"
#include "frontend/source/sources.h"
#include "vm/machine.h"
#include "vm/machine_options.h"

namespace mtvm::frontend {

class Compiler;
class LargeStack;

// The range of `max_heap` and `max_stack`.
inline constexpr std::uint64_t smallest_space = 4096;
inline constexpr std::uint64_t largest_space = std::uint64_t{1} << 40;

struct SessionOptions {
  vm::MachineOptions machine{};
  const LanguageKind* language = &default_language();
  std::vector<std::string> search_path{};
  bool optimize = true;
  // The LargeStack reserves 1 GiB of address space, or `ulimit -v` divided by this if that is less.
  std::uint64_t stack_divisor = 8;
};

// A machine with the frontend that feeds it: source text in, values out.
//
// Whatever runs code may throw SourceError, vm::Uncaught, vm::Exit, vm::Interrupted, vm::Error
// (a limit passed while loading) and memory::StoreError. frontend/diagnostics/outcome.h words
// the first two for the user. A value is good until the machine next runs; keep it longer in a cell
// of the symbol space.
class Session {
 public:
  explicit Session(const SessionOptions& options);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  vm::Machine& machine() { return machine_; }
  Sources& sources() { return sources_; }
  Language& language() { return *language_; }
  core::SystemDefinitions& runtime() { return *runtime_; }
  [[nodiscard]] const Compiler& compiler() const { return *compiler_; }

  // Compiles a program whole. The pagers start counting at its first instruction.
  vm::Value run_program(const Source& source);
  vm::Value run_file(const std::string& path) { return run_program(sources_.add_file(path)); }

  // Runs the text as an entry of the REPL, and gives `each_value` the result of each of its parts.
  vm::Value evaluate(const Source& source, const std::function<void(vm::Value)>& each_value = {});
  vm::Value evaluate(std::string text) { return evaluate(sources_.add("<text>", std::move(text))); }

  vm::Value call(vm::Value procedure, std::span<const vm::Value> arguments);
  // The value of one of the runtime's names, even a private one. May run the machine.
  vm::Value system_value(std::string_view name);
  // For calls that may reach `eval`, which needs more stack than a thread has.
  void on_large_stack(const std::function<void()>& work);

  // After an error or an interruption: leaves the dynamic extents that the program was in.
  void recover();

 private:
  vm::Value run(const Source& source, bool is_program,
                const std::function<void(vm::Value)>& each_value);
  std::optional<vm::Value> compile_next(const Translation& next_part, bool wants_counts);
  void start_counting();

  vm::Machine machine_;
  Sources sources_;
  std::unique_ptr<Compiler> compiler_;
  std::unique_ptr<core::SystemDefinitions> runtime_;
  std::unique_ptr<LargeStack> large_stack_;
  std::unordered_map<const core::Global*, vm::Cell> system_values_;
  std::unique_ptr<Language> language_;  // Last, since it may use all the others.
};

}  // namespace mtvm::frontend
