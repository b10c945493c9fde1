#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "memory/trace/formats/input.h"
#include "memory/trace/formats/output.h"
#include "memory/trace/trace.h"

namespace mtvm::memory::trace {

struct ReadOptions {
  std::string format{};         // Empty: tell from the file's name and first bytes.
  std::string space{};          // Empty: the first of an mtvm trace, or all of any other.
  std::uint64_t page_size = 0;  // The trace's numbers are byte addresses, in pages of this size.
  std::string column{};         // Of a CSV file: a name, or a number from 1.
  bool hexadecimal = false;     // Numbers without 0x are hexadecimal too.
};

inline constexpr std::uint64_t default_page_size = 4096;

enum class Layout : std::uint8_t {
  lines,
  columns,
  records,  // Binary.
  streams,  // Binary, and able to hold several spaces.
};

struct Format {
  std::string_view name;
  std::unique_ptr<Reader> (*open)(std::unique_ptr<Input> input, const ReadOptions& options);
  // The output must outlive the writer.
  std::unique_ptr<Writer> (*create)(Output& output, const std::vector<Stream>& streams);
  Layout layout;

  [[nodiscard]] bool is_text() const {
    return layout == Layout::lines || layout == Layout::columns;
  }
};

// For help and messages.
std::string format_names();

// Throws std::invalid_argument, with the names to choose from.
const Format& find_format(std::string_view name);

// Throws TraceError, or std::invalid_argument for options that do not suit the trace.
std::unique_ptr<Reader> open_trace(std::unique_ptr<Input> input, const ReadOptions& options);

}  // namespace mtvm::memory::trace
