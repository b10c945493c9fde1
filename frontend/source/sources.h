#pragma once

// A session's source texts. Each takes a range of positions, one for each byte, which no other text
// ever gets. A text that comes again unchanged, as when a file is reloaded, keeps its range.
//
// A session may be given texts without end. One is kept while loaded code has a position in it,
// while there is a Hold on it, and while a text that it included or imported is kept. Older ones
// are put away in the machine's pages, and fetched back when asked for.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "frontend/source/source_error.h"
#include "vm/source_position.h"
#include "vm/spaces/table_store.h"

namespace mtvm::vm {
class Machine;
}

namespace mtvm::frontend {

struct Source {
  std::string name;
  std::string_view text{};
  std::uint32_t first_position = 0;
  bool is_system = false;          // Built into the program, as a standard library is.
  vm::SourcePosition wanted_at{};  // Where it was included or imported.
  std::size_t first_line = 1;

  [[nodiscard]] vm::SourcePosition position(std::size_t offset) const {
    return static_cast<vm::SourcePosition>(first_position + offset);
  }
  [[nodiscard]] std::size_t offset(vm::SourcePosition position) const {
    return static_cast<std::uint32_t>(position) - first_position;
  }
};

struct Location {
  const Source* source;
  std::size_t line;    // From 1.
  std::size_t column;  // From 1, in characters.
  std::string_view line_text;

  // "file:line:column"
  [[nodiscard]] std::string label() const;
};

class Sources {
 public:
  // It may outlive the registry, and destroying it touches no page.
  using Hold = std::shared_ptr<const void>;

  explicit Sources(vm::Machine& machine);

  // What these return is good until `put_away`, which every translation begins with.
  const Source& add(std::string name, std::string text) {
    return add_part(std::move(name), std::move(text), 1);
  }
  // Part of a longer input, such as one entry at the REPL.
  const Source& add_part(std::string name, std::string text, std::size_t first_line);
  // These two throw SourceError, at `wanted_at`.
  const Source& add_file(const std::string& path, vm::SourcePosition wanted_at = {});
  const Source& add_standard_input();
  // `text` has static storage. The result lives as long as the registry.
  const Source& add_system(std::string name, std::string_view text);

  // Null for a position that is unknown, or whose text has been freed. These four may fault on the
  // symbol space.
  [[nodiscard]] const Source* find(vm::SourcePosition position) const;
  // The text that holds the position, then the one that included or imported that, and so on.
  [[nodiscard]] std::vector<const Source*> inclusion_chain(vm::SourcePosition position) const;
  // Counts lines, so it is for messages only.
  [[nodiscard]] std::optional<Location> locate(vm::SourcePosition position) const;
  // Gives `visit` the same, if there is one. It changes nothing, so neither does it change what
  // later calls fetch.
  void peek(vm::SourcePosition position, const std::function<void(const Location&)>& visit) const;

  // Also null if the text has been put away. If it is not null, `find` and `locate` do not fault.
  [[nodiscard]] const Source* find_resident(vm::SourcePosition position) const;

  // Keeps the text that has this position. Touches no page.
  Hold hold(vm::SourcePosition position);
  // Bounds the memory that texts take, by freeing some and putting others away. It spares `in_use`.
  void put_away(const Source* in_use);

 private:
  // What is always known of a text.
  struct Record {
    std::uint32_t first_position;
    vm::SourcePosition wanted_at;
    std::uint32_t text_size;
    bool is_system;
    std::uint64_t first_line;
    vm::StoredTable<char> archived{};  // The text, and then the name. Empty until it is put away.

    [[nodiscard]] bool has(vm::SourcePosition position) const {
      return static_cast<std::uint32_t>(position) - first_position <= text_size;
    }
  };
  struct Resident {
    Source source;
    std::string text;

    [[nodiscard]] std::size_t bytes() const { return sizeof(Resident) + text.size(); }
  };

  const Source& enter(Source source, std::string text);
  const Source& make_resident(Resident resident) const;
  [[nodiscard]] std::optional<std::size_t> index_of(vm::SourcePosition position) const;
  [[nodiscard]] Resident fetch(std::size_t index) const;
  // By the index of each record. Adds the cost of finding out to `bytes_before_sweep_`.
  std::vector<bool> find_needed(const Source* in_use);
  void sweep(const Source* in_use);

  vm::Machine& machine_;
  vm::PagedVector<Record> records_;  // In order of position.
  vm::TableStore archive_;
  mutable std::map<std::uint32_t, Resident, std::greater<>> resident_;  // By first position.
  mutable std::size_t resident_bytes_ = 0;   // Of those that are not the system's.
  mutable std::size_t largest_fetched_ = 0;  // Since texts were last put away.
  std::uint32_t next_position_ = 1;
  std::map<vm::SourcePosition, Hold> holds_;  // One that is only here has ended.
  std::int64_t bytes_before_sweep_ = 0;       // How much new text would pay for the next sweep.
  // The first positions of recent texts, by a hash of each with its name and place.
  std::unordered_map<std::size_t, vm::SourcePosition> recent_;
};

}  // namespace mtvm::frontend
