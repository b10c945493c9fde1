#include "frontend/source/text_file.h"

#include <fmt/core.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include "memory/system/utf16.h"
#include "vm/text/utf8.h"

namespace mtvm::frontend {
namespace {

constexpr std::size_t max_file_size = std::size_t{256} << 20;

// A null file is one that could not be opened.
std::string read_to_end(std::FILE* file, std::string_view name, vm::SourcePosition wanted_at) {
  const auto failure = [&](std::string_view reason) {
    return SourceError(fmt::format("cannot read {}: {}", name, reason), wanted_at,
                       SourceError::Cause::file);
  };
  if (file == nullptr) throw failure(std::generic_category().message(errno));
  std::string text;
  std::array<char, 8192> buffer;
  while (const std::size_t size = std::fread(buffer.data(), 1, buffer.size(), file)) {
    text.append(buffer.data(), size);
    if (text.size() > max_file_size) {
      throw failure(fmt::format("a source file may have at most {} MiB", max_file_size >> 20));
    }
  }
  if (std::ferror(file) != 0) throw failure(std::generic_category().message(errno));
  if (auto utf16 = memory::Utf16Decoder::for_text(text)) {
    text = utf16->decode(text);
    text += utf16->decode({});
  }
  if (text.starts_with(memory::byte_order_mark)) text.erase(0, memory::byte_order_mark.size());
  return text;
}

}  // namespace

std::string read_text_file(const std::string& path, vm::SourcePosition wanted_at) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file{std::fopen(path.c_str(), "rbe"),
                                                             &std::fclose};
  return read_to_end(file.get(), path, wanted_at);
}

std::string read_standard_input() { return read_to_end(stdin, "standard input", {}); }

}  // namespace mtvm::frontend
