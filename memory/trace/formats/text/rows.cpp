#include "memory/trace/formats/text/rows.h"

#include <algorithm>
#include <array>
#include <boost/algorithm/string/case_conv.hpp>

namespace mtvm::memory::trace {

char delimiter_of(std::string_view line) {
  bool quoted = false;
  for (const char letter : line) {
    quoted = quoted != (letter == '"');
    if (!quoted && (letter == ',' || letter == ';' || letter == '\t' || letter == '|')) {
      return letter;
    }
  }
  return ' ';
}

// libcsv takes longer to split a file of scripts/bench-replay than all of its replay takes here.
bool split_row(std::string_view line, char delimiter, Fields& fields) {
  fields.clear();
  bool quoted = false;
  std::size_t begin = 0;
  for (std::size_t end = 0; end <= line.size(); ++end) {
    if (end < line.size() && (line[end] != delimiter || quoted)) {
      quoted = quoted != (line[end] == '"');
      continue;
    }
    std::string_view field = trimmed({line.data() + begin, end - begin});
    begin = end + 1;
    if (field.size() >= 2 && field.front() == '"' && field.back() == '"') {
      field = trimmed(field.substr(1, field.size() - 2));
    }
    if (!field.empty() || delimiter != ' ') fields.push_back(field);
  }
  return !quoted;
}

Fields fields_of(std::string_view line) {
  Fields fields;
  split_row(line, delimiter_of(line), fields);
  return fields;
}

bool is_heading(std::string_view line) {
  // How spreadsheets and data frames write a value that is missing.
  constexpr std::array<std::string_view, 8> missing{"#n/a", "n/a",  "na",  "nan",
                                                    "null", "none", "inf", "infinity"};
  std::string_view word = take_word(line);
  if (word.find_first_of("0123456789+-.") == 0 ||
      std::ranges::count(missing, boost::to_lower_copy(std::string(word))) > 0 ||
      (word.starts_with('#') && word.ends_with('!'))) {
    return false;
  }
  while (parse_unsigned(word, true)) word = take_word(line);
  return !word.empty();
}

bool is_under_lone_header(std::string_view line, std::string_view previous) {
  const Fields header{take_word(previous)};
  Fields words;
  split_row(line, ' ', words);
  return find_page_column(header) && is_empty_row(previous) && delimiter_of(line) == ' ' &&
         !find_page_column(words);
}

std::string column_key(std::string_view name) {
  std::string key = boost::to_lower_copy(std::string(name));
  std::erase_if(key, [](char letter) {
    return letter == ' ' || letter == '_' || letter == '-' || letter == '/';
  });
  return key;
}

std::optional<std::size_t> find_column(const Fields& header,
                                       std::span<const std::string_view> keys) {
  for (const std::string_view key : keys) {
    const auto found = std::ranges::find(header, key, column_key);
    if (found != header.end()) return found - header.begin();
  }
  return std::nullopt;
}

std::optional<std::size_t> find_page_column(const Fields& header) {
  constexpr std::array<std::string_view, 14> keys{
      "page",  "pageid", "pagenumber", "pageno",  "pages", "objid", "objectid",
      "block", "lba",    "lbn",        "address", "addr",  "key",   "id"};
  return find_column(header, keys);
}

}  // namespace mtvm::memory::trace
