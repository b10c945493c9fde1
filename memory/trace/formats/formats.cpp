#include "memory/trace/formats/formats.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/case_conv.hpp>
#include <utility>

#include "memory/trace/formats/native.h"
#include "memory/trace/formats/oracle_general.h"
#include "memory/trace/formats/text/addresses.h"
#include "memory/trace/formats/text/csv.h"
#include "memory/trace/formats/text/pages.h"

namespace mtvm::memory::trace {

namespace {

constexpr std::array formats{
    Format{"mtvm", open_native, create_native, Layout::streams},
    Format{"pages", open_pages, create_pages, Layout::lines},
    Format{"csv", open_csv, create_csv, Layout::columns},
    Format{"oracle-general", open_oracle_general, create_oracle_general, Layout::records},
    Format{"din", open_din, create_din, Layout::lines},
    Format{"lackey", open_lackey, create_lackey, Layout::lines},
};

// oracle-general has no header and din looks like any table, so they are known by name alone.
std::string_view guess_format(Input& input, const ReadOptions& options) {
  const std::string_view start = input.peek(Input::window_size);
  if (start.starts_with(native_magic)) return "mtvm";
  std::string name = boost::to_lower_copy(input.name().substr(input.name().rfind('/') + 1));
  if (name.ends_with(".zst")) name.resize(name.rfind('.'));
  const bool binary = start.find('\0') != std::string_view::npos;
  if (binary && (name.find("oracle") != std::string::npos || name.ends_with(".bin"))) {
    return "oracle-general";
  }
  if (name.ends_with(".din")) return "din";
  if (looks_like_lackey(start)) return "lackey";
  return !options.column.empty() || looks_like_csv(start) ? "csv" : "pages";
}

}  // namespace

std::string format_names() {
  std::array<std::string_view, formats.size()> names;
  std::ranges::transform(formats, names.begin(), &Format::name);
  return fmt::format("{}", fmt::join(names, ", "));
}

const Format& find_format(std::string_view name) {
  const auto* found = std::ranges::find(formats, name, &Format::name);
  if (found == formats.end()) {
    throw std::invalid_argument(
        fmt::format("unknown trace format '{}': choose from {}", name, format_names()));
  }
  return *found;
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
  refuse_if(!options.column.empty() && format.layout != Layout::columns, "--column");
  refuse_if(options.page_size != 0 && !format.is_text(), "--page-size");
  refuse_if(options.hexadecimal && !format.is_text(), "--hex");
  return format.open(std::move(input), options);
}

}  // namespace mtvm::memory::trace
