#include "frontend/reader/sources.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <limits>
#include <memory>
#include <system_error>

namespace mtvm::frontend {
namespace {

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
constexpr std::size_t max_file_size = std::size_t{256} << 20;

}  // namespace

std::string Location::label() const { return fmt::format("{}:{}:{}", source->name, line, column); }

const Source& Sources::add(std::string name, std::string text, vm::SourcePosition wanted_at) {
  std::string_view kept = texts_.emplace_back(std::move(text));
  if (kept.starts_with(byte_order_mark)) {
    kept.remove_prefix(byte_order_mark.size());
  }
  return enter(std::move(name), kept, false, wanted_at);
}

const Source& Sources::add_part(std::string name, std::string text, std::size_t first_line) {
  add(std::move(name), std::move(text));
  sources_.back().first_line = first_line;
  return sources_.back();
}

const Source& Sources::add_file(const std::string& path, vm::SourcePosition wanted_at) {
  const auto failure = [&](std::string_view reason) {
    return SourceError(fmt::format("cannot read {}: {}", path, reason), wanted_at,
                       SourceError::Cause::file);
  };
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file{std::fopen(path.c_str(), "rbe"),
                                                             &std::fclose};
  if (!file) {
    throw failure(std::generic_category().message(errno));
  }
  std::string text;
  std::array<char, 8192> buffer;
  while (const std::size_t size = std::fread(buffer.data(), 1, buffer.size(), file.get())) {
    text.append(buffer.data(), size);
    if (text.size() > max_file_size) {
      throw failure(fmt::format("a source file may have at most {} MiB", max_file_size >> 20));
    }
  }
  if (std::ferror(file.get()) != 0) {
    throw failure(std::generic_category().message(errno));
  }
  return add(path, std::move(text), wanted_at);
}

const Source& Sources::add_system(std::string name, std::string_view text) {
  return enter(std::move(name), text, true, {});
}

const Source& Sources::enter(std::string name, std::string_view text, bool is_system,
                             vm::SourcePosition wanted_at) {
  if (text.size() >= std::numeric_limits<std::uint32_t>::max() - next_position_) {
    throw SourceError("one run may read at most 4 GiB of source text", {});
  }
  const Source& source =
      sources_.emplace_back(Source{std::move(name), text, next_position_, is_system, wanted_at});
  next_position_ += static_cast<std::uint32_t>(text.size()) + 1;  // The end is a position too.
  return source;
}

const Source* Sources::find(vm::SourcePosition position) const {
  const auto number = static_cast<std::uint32_t>(position);
  const auto after =
      std::partition_point(sources_.begin(), sources_.end(),
                           [&](const Source& source) { return source.first_position <= number; });
  return after == sources_.begin() ? nullptr : &*std::prev(after);
}

std::optional<Location> Sources::locate(vm::SourcePosition position) const {
  const Source* source = find(position);
  if (source == nullptr) {
    return std::nullopt;
  }
  const std::string_view text = source->text;
  const std::size_t offset = std::min<std::size_t>(
      static_cast<std::uint32_t>(position) - source->first_position, text.size());
  Location location{source, source->first_line, 1, {}};
  std::size_t line_start = 0;
  for (std::size_t index = 0; index < offset; ++index) {
    if (text[index] == '\n' || (text[index] == '\r' && text.substr(index + 1, 1) != "\n")) {
      ++location.line;
      location.column = 1;
      line_start = index + 1;
    } else if ((text[index] & 0xC0) != 0x80) {  // Not the continuation of a character.
      ++location.column;
    }
  }
  location.line_text = text.substr(line_start, text.find_first_of("\r\n", line_start) - line_start);
  return location;
}

}  // namespace mtvm::frontend
