#include "memory/system/secret.h"

#include <fmt/core.h>
#include <sys/mman.h>

#include <boost/algorithm/string/join.hpp>
#include <boost/algorithm/string/split.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <memory>
#include <system_error>
#include <vector>

#include "memory/options.h"
#include "memory/system/utf16.h"

namespace mtvm::memory {

namespace {

std::string without_loose_white_space(const std::string& text) {
  std::vector<std::string> lines;
  boost::split(lines, text, [](char letter) { return letter == '\r' || letter == '\n'; });
  for (std::string& line : lines) {
    boost::trim_if(line, [](char letter) { return letter == ' ' || letter == '\t'; });
  }
  std::erase(lines, "");
  return boost::join(lines, "\n");
}

}  // namespace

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
  if (Utf16Decoder::for_text(text)) throw refusal("it is UTF-16; save it as UTF-8");

  text.erase(0, text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
  text = without_loose_white_space(text);
  if (text.empty()) throw refusal("it is empty");
  return text;
}

SecretCopy::SecretCopy(const std::string& path) : file_(memfd_create("secret", MFD_CLOEXEC)) {
  const int error = file_.get() < 0 ? errno : write_all(file_.get(), read_secret(path));
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot keep the secret");
}

std::string SecretCopy::path() const {
  return std::filesystem::canonical("/proc/self/fd") / std::to_string(file_.get());
}

}  // namespace mtvm::memory
