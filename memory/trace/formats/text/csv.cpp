#include "memory/trace/formats/text/csv.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "memory/trace/formats/text/line_writer.h"
#include "memory/trace/formats/text/pages.h"
#include "memory/trace/formats/text/rows.h"
#include "memory/trace/formats/text/text_reader.h"

namespace mtvm::memory::trace {

namespace {

constexpr std::size_t no_column = ~std::size_t{0};
constexpr std::array<std::string_view, 6> access_columns{"access",    "op",   "rw",
                                                         "operation", "mode", "type"};

bool names_addresses(std::string_view name) { return column_key(name).starts_with("addr"); }

// Nothing for a word that is neither.
std::optional<bool> means_write(std::string_view field) {
  const auto is = [&](std::string_view word) {
    const auto lower = [](char letter) { return letter | ' '; };
    return std::ranges::equal(field, field.size() == 1 ? word.substr(0, 1) : word, {}, lower);
  };
  return is("read") ? false : is("write") ? std::optional(true) : std::nullopt;
}

class CsvReader final : public TextReader {
 public:
  CsvReader(std::unique_ptr<Input> input, const ReadOptions& options)
      : TextReader(std::move(input)),
        hexadecimal_(options.hexadecimal),
        column_(options.column),
        position_(parse_unsigned(column_, false)) {
    if (position_ == 0) throw std::invalid_argument("--column counts from 1");
    const std::string header = skip_headings();
    if (!row_.empty()) {
      const Fields names = fields_of(header);
      choose_page_column(names);
      choose_meanings(names, options.page_size);
    } else if (!position_ && !column_.empty()) {
      lines_.input().fail(fmt::format("no numbers under a column named '{}'", column_));
    }
  }

  [[nodiscard]] std::string warning() const override { return warning_; }

 private:
  [[nodiscard]] std::size_t page_column_under(const Fields& names) const {
    if (position_) return *position_ - 1;
    const std::string key = column_key(column_);
    const std::array<std::string_view, 1> keys{key};
    return (key.empty() ? find_page_column(names) : find_column(names, keys)).value_or(no_column);
  }

  // A title or a header has no number in the pages' column, nor at its start.
  [[nodiscard]] bool is_data(std::string_view row, std::string_view header) const {
    const Fields fields = fields_of(row);
    const std::size_t column = page_column_under(fields_of(header));
    return !is_heading(row) || is_under_lone_header(row, header) ||
           (column < fields.size() && !fields[column].empty() && !is_heading(fields[column]));
  }

  // Leaves the first row of data in `row_`, and returns the line before it.
  std::string skip_headings() {
    std::string header;
    for (row_ = lines_.next(); !row_.empty(); row_ = lines_.next()) {
      if (is_empty_row(row_)) continue;
      if (is_data(row_, header)) break;
      header = row_;
    }
    return header;
  }

  void choose_page_column(const Fields& names) {
    delimiter_ = delimiter_of(row_);
    fields_ = fields_of(row_);
    width_ = fields_.size();
    page_column_ = page_column_under(names);
    if (page_column_ == no_column && !column_.empty()) {
      lines_.fail(row_, fmt::format("has no column headed '{}'", column_));
    }
    if (page_column_ == no_column && width_ > 1) {
      lines_.fail(row_, "has several columns and none is headed 'page': give --column");
    }
    page_column_ = page_column_ == no_column ? 0 : page_column_;
    if (page_column_ >= width_) {
      lines_.fail(row_, fmt::format("has no column {}", page_column_ + 1));
    }
    const auto unnamed = std::span(fields_).subspan(std::min(names.size(), width_));
    if (!position_ && !names.empty() &&
        !std::ranges::all_of(unnamed, [](auto field) { return field.empty(); })) {
      lines_.fail(row_, "has more columns than its header; give --column N");
    }
  }

  void choose_meanings(const Fields& names, std::uint64_t page_size) {
    if (page_size != 0 || (page_column_ < names.size() && names_addresses(names[page_column_]))) {
      use_addresses(page_size != 0 ? page_size : default_page_size);
    }
    const std::size_t access = find_column(names, access_columns).value_or(no_column);
    if (access < width_ && means_write(fields_[access]).has_value()) {
      access_column_ = access;
      stream_.detail = Detail::accesses;
    } else if (access < width_) {
      warning_ =
          fmt::format("{}: column {} is ignored, since on line {} it is neither read nor write",
                      lines_.input().name(), access + 1, lines_.number());
    }
  }

  void parse() override {
    for (; !row_.empty() && !full(); row_ = lines_.next()) {
      if (is_empty_row(row_)) continue;
      if (!split_row(row_, delimiter_, fields_)) {
        lines_.fail(row_, "has a quotation that does not end on its line");
      }
      // Trimming a line also takes empty last fields, if tabs part them.
      if (delimiter_ == '\t' ? fields_.size() <= page_column_ : fields_.size() != width_) {
        lines_.fail(
            row_, fmt::format("has {} columns, and the first row has {}", fields_.size(), width_));
      }
      const std::optional<std::uint64_t> page = parse_unsigned(fields_[page_column_], hexadecimal_);
      if (!page) fail_on_page(fields_[page_column_], hexadecimal_);
      const std::string_view access =
          access_column_ < fields_.size() ? fields_[access_column_] : "";
      const std::optional<bool> write = access_column_ == no_column ? false : means_write(access);
      if (!write) lines_.fail(access, "is neither read nor write");
      add(*page, *write);
    }
  }

  bool hexadecimal_;
  std::string column_;
  std::optional<std::uint64_t> position_;  // If `column_` is a number.
  char delimiter_ = ',';
  std::size_t width_ = 0;
  std::size_t page_column_ = 0;
  std::size_t access_column_ = no_column;
  std::string_view row_;
  Fields fields_;
  std::string warning_;
};

}  // namespace

bool looks_like_csv(std::string_view start) {
  Lines lines = first_lines(start);
  for (std::string_view line = lines.next(); !line.empty(); line = lines.next()) {
    const Fields names = fields_of(line);
    if (find_page_column(names) && (names.size() > 1 || names_addresses(line))) {
      if (delimiter_of(line) != ' ') return true;
      // Words with spaces between may be a mere title; then the next line has fewer.
      line = lines.next();
      if (fields_of(line).size() == names.size()) return true;
    }
    if (!is_heading(line) && !is_empty_row(line)) break;
  }
  return false;
}

std::unique_ptr<Reader> open_csv(std::unique_ptr<Input> input, const ReadOptions& options) {
  return std::make_unique<CsvReader>(std::move(input), options);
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
