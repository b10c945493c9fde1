#include "memory/trace/formats/text_formats.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "memory/trace/formats/line_writer.h"
#include "memory/trace/formats/text.h"

namespace mtvm::memory::trace {

namespace {

using Fields = std::vector<std::string_view>;

// In order of preference, as `column_key` spells them.
constexpr std::array<std::string_view, 14> page_columns{
    "page",  "pageid", "pagenumber", "pageno",  "pages", "objid", "objectid",
    "block", "lba",    "lbn",        "address", "addr",  "key",   "id"};
constexpr std::array<std::string_view, 6> access_columns{"access",    "op",   "rw",
                                                         "operation", "mode", "type"};

std::string column_key(std::string_view name) {
  std::string key = lower_case(name);
  std::erase_if(key, [](char letter) {
    return letter == ' ' || letter == '_' || letter == '-' || letter == '/';
  });
  return key;
}

std::optional<std::size_t> find_column(const Fields& header,
                                       std::span<const std::string_view> keys) {
  for (const std::string_view key : keys) {
    const auto found = std::ranges::find(header, key, column_key);
    if (found != header.end()) {
      return found - header.begin();
    }
  }
  return std::nullopt;
}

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

// Returns false if a quotation is left open.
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
    if (!field.empty() || delimiter != ' ') {
      fields.push_back(field);
    }
  }
  return !quoted;
}

bool is_empty_row(std::string_view line) { return take_word(line).empty(); }

// Under the header of a lone column of pages, even words are data, and so an error. Skipping them
// as one more title would drop a reference in silence.
bool is_under_lone_header(std::string_view line, std::string_view previous) {
  const Fields header{take_word(previous)};
  Fields words;
  split_row(line, ' ', words);
  return find_column(header, page_columns) && is_empty_row(previous) && delimiter_of(line) == ' ' &&
         !find_column(words, page_columns);
}

[[noreturn]] void fail_on_page(const Lines& lines, std::string_view word, bool hexadecimal) {
  lines.fail(word, !hexadecimal && parse_unsigned(word, true)
                       ? "is not a decimal number; for hexadecimal, write 0x or give --hex"
                       : "is not a page number (a whole number from 0 to 2^64 - 1)");
}

class PagesReader final : public TextReader {
 public:
  PagesReader(std::unique_ptr<Input> input, const ReadOptions& options)
      : TextReader(std::move(input)), hexadecimal_(options.hexadecimal) {
    if (options.page_size != 0) {
      use_addresses(options.page_size);
    }
    std::string header;
    for (rest_ = lines_.next(true); !rest_.empty(); rest_ = lines_.next(true)) {
      if (is_empty_row(rest_)) {
        continue;
      }
      if (!is_heading(rest_) || is_under_lone_header(rest_, header)) {
        break;
      }
      header = rest_;
    }
    first_line_ = lines_.number();
    std::string_view words = rest_;
    take_word(words);
    several_a_line_ = !is_empty_row(words);
    may_wrap_ = !options.format.empty() && header.empty();
  }

 private:
  // Several numbers a line, on several lines, are more often a table than a wrapped list, so the
  // user must say which.
  void parse() override {
    while (!full()) {
      if (rest_.empty() && (rest_ = lines_.next(true)).empty()) {
        return;
      }
      const std::string_view text = rest_;
      const std::optional<std::uint64_t> page = take_unsigned(rest_, hexadecimal_);
      const std::string_view word = page ? "" : take_word(rest_);
      if (!page && word.empty()) {
        continue;
      }
      if (several_a_line_ ? lines_.number() != first_line_ && !may_wrap_ : !is_empty_row(rest_)) {
        lines_.fail(text, several_a_line_
                              ? "continues a table or a list. For a table give --column N (or "
                                "--format din); for a list, without a header, give --format pages"
                              : "is not one page number, as the lines before it are");
      }
      if (!page) {
        fail_on_page(lines_, word, hexadecimal_);
      }
      add(*page);
    }
  }

  bool hexadecimal_;
  bool several_a_line_ = false;
  bool may_wrap_ = false;
  std::uint64_t first_line_ = 0;
  std::string_view rest_;
};

class CsvReader final : public TextReader {
 public:
  CsvReader(std::unique_ptr<Input> input, const ReadOptions& options)
      : TextReader(std::move(input)), hexadecimal_(options.hexadecimal) {
    const std::optional<std::uint64_t> position = parse_unsigned(options.column, false);
    if (position == 0) {
      throw std::invalid_argument("--column counts from 1");
    }
    std::string header;  // The last line before the data.
    for (row_ = lines_.next(); !row_.empty(); row_ = lines_.next()) {
      if (!is_empty_row(row_)) {
        if (is_data(position ? *position - 1 : find_page_column(header, options)) ||
            is_under_lone_header(row_, header)) {
          break;
        }
        header = row_;
      }
    }
    if (row_.empty() && !position && !options.column.empty()) {
      lines_.input().fail(fmt::format("no numbers under a column named '{}'", options.column));
    }
    if (!row_.empty()) {
      choose_columns(header, options, position);
    }
  }

 private:
  static constexpr std::size_t no_column = ~std::size_t{0};

  static std::size_t find_page_column(std::string_view header, const ReadOptions& options) {
    Fields names;
    split_row(header, delimiter_of(header), names);
    const std::string key = column_key(options.column);
    const std::array<std::string_view, 1> named{key};
    return (key.empty() ? find_column(names, page_columns) : find_column(names, named))
        .value_or(no_column);
  }

  // A title or a header has no number in the pages' column, nor at its start.
  bool is_data(std::size_t column) {
    split_row(row_, delimiter_of(row_), fields_);
    return !is_heading(row_) ||
           (column < fields_.size() && !fields_[column].empty() && !is_heading(fields_[column]));
  }

  void choose_columns(std::string_view header, const ReadOptions& options,
                      std::optional<std::uint64_t> position) {
    delimiter_ = delimiter_of(row_);
    split_row(row_, delimiter_, fields_);
    width_ = fields_.size();
    page_column_ = position ? *position - 1 : find_page_column(header, options);
    if (page_column_ == no_column && (width_ > 1 || !options.column.empty())) {
      lines_.fail(row_, options.column.empty()
                            ? "has several columns and none is headed 'page': give --column"
                            : fmt::format("has no column headed '{}'", options.column));
    }
    page_column_ = page_column_ == no_column ? 0 : page_column_;
    if (page_column_ >= width_) {
      lines_.fail(row_, fmt::format("has no column {}", page_column_ + 1));
    }

    Fields names;
    split_row(header, delimiter_of(header), names);
    if (std::ranges::any_of(fields_.begin() + std::min(names.size(), width_), fields_.end(),
                            [](std::string_view field) { return !field.empty(); }) &&
        !position && !names.empty()) {
      lines_.fail(row_, "has more columns than its header; give --column N");
    }
    const bool addresses =
        page_column_ < names.size() && column_key(names[page_column_]).starts_with("addr");
    if (options.page_size != 0 || addresses) {
      use_addresses(options.page_size != 0 ? options.page_size : default_page_size);
    }
    const std::size_t access = find_column(names, access_columns).value_or(no_column);
    if (access < width_ && means_write(fields_[access])) {
      access_column_ = access;
      stream_.detail = Detail::accesses;
    }
  }

  static std::optional<bool> means_write(std::string_view field) {
    const std::string word = lower_case(field);
    if (word == "r" || word == "read") {
      return false;
    }
    return word == "w" || word == "write" ? std::optional(true) : std::nullopt;
  }

  void parse() override {
    for (; !row_.empty() && !full(); row_ = lines_.next()) {
      if (is_empty_row(row_)) {
        continue;
      }
      if (!split_row(row_, delimiter_, fields_)) {
        lines_.fail(row_, "has a quotation that does not end on its line");
      }
      // Trimming a line also takes empty last fields, if tabs part them.
      if (delimiter_ == '\t' ? fields_.size() <= page_column_ : fields_.size() != width_) {
        lines_.fail(
            row_, fmt::format("has {} columns, and the first row has {}", fields_.size(), width_));
      }
      const std::optional<std::uint64_t> page = parse_unsigned(fields_[page_column_], hexadecimal_);
      if (!page) {
        fail_on_page(lines_, fields_[page_column_], hexadecimal_);
      }
      const std::optional<bool> write =
          access_column_ < fields_.size() ? means_write(fields_[access_column_]) : false;
      if (!write) {
        lines_.fail(fields_[access_column_], "is neither read nor write");
      }
      add(*page, *write);
    }
  }

  bool hexadecimal_;
  char delimiter_ = ',';
  std::size_t width_ = 0;
  std::size_t page_column_ = 0;
  std::size_t access_column_ = no_column;
  std::string_view row_;
  Fields fields_;
};

}  // namespace

bool looks_like_csv(std::string_view start) {
  Lines lines = first_lines(start);
  Fields names;
  for (std::string_view line = lines.next(); !line.empty(); line = lines.next()) {
    if (is_empty_row(line)) {
      continue;
    }
    split_row(line, delimiter_of(line), names);
    const std::optional<std::size_t> column = find_column(names, page_columns);
    // Words with spaces between may be a mere title; then the next line has fewer.
    if (column && (names.size() > 1 || column_key(line).starts_with("addr"))) {
      const std::size_t width = names.size();
      const bool spaced = delimiter_of(line) == ' ';
      line = lines.next();
      split_row(line, delimiter_of(line), names);
      if (!spaced || names.size() == width) {
        return true;
      }
    }
    if (!is_heading(line) && !is_empty_row(line)) {
      break;
    }
  }
  return false;
}

std::unique_ptr<Reader> open_pages(std::unique_ptr<Input> input, const ReadOptions& options) {
  return std::make_unique<PagesReader>(std::move(input), options);
}

std::unique_ptr<Reader> open_csv(std::unique_ptr<Input> input, const ReadOptions& options) {
  return std::make_unique<CsvReader>(std::move(input), options);
}

std::unique_ptr<Writer> create_pages(Output& output, const std::vector<Stream>& /*streams*/) {
  return make_line_writer(output, [](char* line, std::uint64_t page, Event /*event*/) {
    return fmt::format_to(line, "{}\n", page);
  });
}

std::unique_ptr<Writer> create_csv(Output& output, const std::vector<Stream>& streams) {
  if (streams.front().detail == Detail::pages) {
    output.write("page\n");
    return create_pages(output, streams);
  }
  output.write("page,access,actor\n");
  return make_line_writer(output, [](char* line, std::uint64_t page, Event event) {
    return fmt::format_to(line, "{},{},{}\n", page,
                          event.action == Action::write ? "write" : "read",
                          event.by_collector ? "collector" : "program");
  });
}

}  // namespace mtvm::memory::trace
