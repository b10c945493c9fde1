#include "memory/net/secret.h"

#include <fmt/core.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "memory/options.h"

namespace mtvm::memory::net {

std::string read_secret(const std::string& path) {
  constexpr std::size_t longest = 4096;
  const auto refusal = [&path](std::string_view reason) {
    return OptionError(fmt::format("secret file {}: {}", path, reason));
  };
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "re"),
                                                             std::fclose);
  std::string text(longest + 1, '\0');
  if (file) text.resize(std::fread(text.data(), 1, text.size(), file.get()));
  if (!file || std::ferror(file.get()) != 0) throw refusal(std::strerror(errno));
  if (text.size() > longest) throw refusal(fmt::format("it is longer than {} bytes", longest));
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
    throw refusal("it is UTF-16; save it as UTF-8");
  }

  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  constexpr std::string_view white_space = " \t\r\n";
  text.erase(0, text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
  text.erase(0, text.find_first_not_of(white_space));
  text.erase(text.find_last_not_of(white_space) + 1);
  if (text.empty()) throw refusal("it is empty");
  return text;
}

}  // namespace mtvm::memory::net
