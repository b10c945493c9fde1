#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mtvm/errors.h"
#include "mtvm/paging.h"
#include "mtvm/value.h"

namespace mtvm {

// A setting that is left empty or zero has the command line's default.
struct MachineOptions {
  SpaceOptions heap{};
  SpaceOptions stack{};
  SpaceOptions symbol{};
  SpaceOptions code{};
  RemoteOptions remote{};
  std::uint64_t memory = 0;  // Bytes of local memory, for the spaces that are given no frames.
  std::uint64_t max_heap = 0;
  std::uint64_t max_stack = 0;
  std::vector<std::string> search_path{};  // For libraries and included files.
  // Whether `instructions`, `accesses` and `references` are counted, which slows the machine.
  bool observed = false;
  // Takes what the program writes to standard output.
  std::function<void(std::string_view)> output{};
};

struct Statistics {
  std::uint64_t instructions = 0;
  std::uint64_t minor_collections = 0;
  std::uint64_t major_collections = 0;
  Counters heap;
  Counters stack;
  Counters symbol;
  Counters code;
};

// A Scheme machine. Machines share nothing; one thread at a time uses a machine and its values.
// Whatever runs Scheme may throw SchemeError, Exit and StoreError.
class Machine {
 public:
  using Function = std::function<Value(const Value::List& arguments)>;
  static constexpr std::nullopt_t any_arity = std::nullopt;

  explicit Machine(const MachineOptions& options = {});
  Machine(Machine&&) noexcept;
  Machine& operator=(Machine&&) noexcept;
  ~Machine();

  // Runs the forms as the REPL would, and returns the value of the last. Messages cite `name`.
  Value evaluate(std::string text, std::string name = "<text>");
  Value call(const Value& procedure, const Value::List& arguments = {});

  void define(std::string_view name, const Value& value);
  // A std::exception from the function becomes an error that Scheme can handle. The function may
  // read and keep values, but not run this machine. It is destroyed, during a collection, once
  // Scheme can no longer call it.
  void define(std::string_view name, std::optional<std::size_t> arity, Function function);

  // Since the machine was made, or since `reset_statistics`.
  [[nodiscard]] Statistics statistics() const;
  void reset_statistics();

 private:
  std::shared_ptr<embed::Bridge> bridge_;
};

}  // namespace mtvm
