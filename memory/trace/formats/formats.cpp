#include "memory/trace/formats/formats.h"

#include <fmt/core.h>

#include <array>
#include <utility>

#include "memory/trace/formats/address_formats.h"
#include "memory/trace/formats/native_format.h"
#include "memory/trace/formats/oracle_general.h"
#include "memory/trace/formats/text.h"
#include "memory/trace/formats/text_formats.h"

namespace mtvm::memory::trace {

namespace {

constexpr std::array<Format, 6> formats{{
    {"mtvm", open_native, create_native},
    {"pages", open_pages, create_pages},
    {"csv", open_csv, create_csv},
    {"oracle-general", open_oracle_general, create_oracle_general},
    {"din", open_din, create_din},
    {"lackey", open_lackey, create_lackey},
}};

// oracle-general has no header and din looks like any table, so they are known by name alone.
std::string_view guess_format(Input& input, const ReadOptions& options) {
  const std::string_view start = input.peek(Input::window_size);
  if (start.starts_with(native_magic)) {
    return "mtvm";
  }
  std::string name = lower_case(input.name().substr(input.name().rfind('/') + 1));
  if (name.ends_with(".zst")) {
    name.resize(name.rfind('.'));
  }
  const bool binary = start.find('\0') != std::string_view::npos;
  if (binary && (name.find("oracle") != std::string::npos || name.ends_with(".bin"))) {
    return "oracle-general";
  }
  if (name.ends_with(".din")) {
    return "din";
  }
  if (looks_like_lackey(start)) {
    return "lackey";
  }
  return !options.column.empty() || looks_like_csv(start) ? "csv" : "pages";
}

}  // namespace

const Format& find_format(std::string_view name) {
  std::string names;
  for (const Format& format : formats) {
    if (format.name == name) {
      return format;
    }
    names += fmt::format("{}{}", names.empty() ? "" : ", ", format.name);
  }
  throw std::invalid_argument(
      fmt::format("unknown trace format '{}': choose from {}", name, names));
}

std::unique_ptr<Reader> open_trace(std::unique_ptr<Input> input, const ReadOptions& options) {
  const Format& format =
      find_format(options.format.empty() ? guess_format(*input, options) : options.format);
  const auto refuse_if = [&](bool unsuitable, std::string_view option) {
    if (unsuitable) {
      throw std::invalid_argument(
          fmt::format("{} does not apply to a trace in the {} format", option, format.name));
    }
  };
  const bool numbers = format.name == "pages" || format.name == "csv";
  const bool addresses = format.name == "din" || format.name == "lackey";
  refuse_if(!options.column.empty() && format.name != "csv", "--column");
  refuse_if(options.page_size != 0 && !numbers && !addresses, "--page-size");
  refuse_if(options.hexadecimal && !numbers && !addresses, "--hex");
  return format.open(std::move(input), options);
}

}  // namespace mtvm::memory::trace
