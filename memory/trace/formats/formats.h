#pragma once

// The list of trace formats, and the way in to all of them.
//
// - bytes/ gives a file's bytes: decompressed, and for text in one encoding with one line ending.
// - requests/ turns requests (key, size, volume, read or write) into references, with an account.
// - text/ has tables, lists, din and lackey.
// - binary/ has our own format, and files of fixed records.

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "memory/trace/formats/bytes/input.h"
#include "memory/trace/formats/bytes/output.h"
#include "memory/trace/formats/read_options.h"
#include "memory/trace/trace.h"

namespace mtvm::memory::trace {

struct Preset;

struct Format {
  // Which options make sense for reading it, and what it can hold besides references.
  enum Traits : std::uint8_t {
    is_text = 1U << 0U,
    has_columns = 1U << 1U,
    has_unit = 1U << 2U,
    holds_spaces = 1U << 3U,
    holds_flushes = 1U << 4U,
  };

  std::string_view name;
  // Null for a list or a table, which is read from a survey of its first lines.
  std::unique_ptr<Reader> (*open)(std::unique_ptr<Input> input, const ReadOptions& options);
  // Null for a format that is only read. The output must outlive the writer.
  std::unique_ptr<Writer> (*create)(Output& output, const std::vector<Stream>& streams);
  unsigned traits;
  std::string_view ending{};  // A name that ends so is in this format.
  const Preset* preset = nullptr;

  [[nodiscard]] bool has(Traits trait) const { return (traits & trait) != 0; }
};

enum class FormatUse : std::uint8_t { reading, writing };

// For help and messages.
std::string format_names(FormatUse use);

// Throws std::invalid_argument, with the names to choose from.
const Format& find_format(std::string_view name, FormatUse use);

// Throws TraceError, or std::invalid_argument for options that do not suit the trace.
std::unique_ptr<Reader> open_trace(std::unique_ptr<Input> input, const ReadOptions& options);

}  // namespace mtvm::memory::trace
