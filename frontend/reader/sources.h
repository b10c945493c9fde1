#pragma once

// Every source text that a session has seen. Each takes a range of positions, one for each byte.

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include "vm/source_position.h"

namespace mtvm::frontend {

// A fault in source text. The message does not hold the position.
class SourceError : public std::runtime_error {
 public:
  enum class Cause : std::uint8_t {
    syntax,
    lexical,
    unfinished,  // The input ended inside a datum.
    file,        // A file could not be read.
  };

  SourceError(const std::string& message, vm::SourcePosition position, Cause cause = Cause::syntax)
      : std::runtime_error(message), position_(position), cause_(cause) {}
  [[nodiscard]] vm::SourcePosition position() const { return position_; }
  [[nodiscard]] Cause cause() const { return cause_; }

 private:
  vm::SourcePosition position_;
  Cause cause_;
};

struct Source {
  std::string name;
  std::string_view text;
  std::uint32_t first_position;
  bool is_system;                  // Part of frontend/library/.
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
  // What these return lives as long as the registry.
  const Source& add(std::string name, std::string text, vm::SourcePosition wanted_at = {});
  // Part of a longer input, such as one entry at the REPL.
  const Source& add_part(std::string name, std::string text, std::size_t first_line);
  // Throws SourceError, at `wanted_at`.
  const Source& add_file(const std::string& path, vm::SourcePosition wanted_at = {});
  // `text` has static storage.
  const Source& add_system(std::string name, std::string_view text);

  // Null for an unknown position.
  [[nodiscard]] const Source* find(vm::SourcePosition position) const;
  // Counts lines, so it is for messages only.
  [[nodiscard]] std::optional<Location> locate(vm::SourcePosition position) const;

 private:
  const Source& enter(std::string name, std::string_view text, bool is_system,
                      vm::SourcePosition wanted_at);

  std::deque<std::string> texts_;
  std::deque<Source> sources_;
  std::uint32_t next_position_ = 1;
};

}  // namespace mtvm::frontend
