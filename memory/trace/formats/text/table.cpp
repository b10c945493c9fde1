#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "memory/system/utf16.h"
#include "memory/trace/formats/text/meanings.h"
#include "memory/trace/formats/text/text_formats.h"
#include "memory/trace/formats/text/text_reader.h"
#include "memory/trace/formats/text/values.h"

namespace mtvm::memory::trace {

namespace {

bool labels_total(std::string_view field) {
  constexpr std::string_view initials = "TtGg";
  if (field.empty() || initials.find(field.front()) == std::string_view::npos) return false;
  const std::string label = plain_name(field.substr(0, field.find(':')));
  return label == "total" || label == "totals" || label == "grandtotal";
}

class TableReader final : public TextReader {
 public:
  TableReader(std::unique_ptr<Input> file, const ReadOptions& options, std::string_view format,
              const TableSurvey& table, const Meanings& meanings)
      : TextReader(std::move(file)),
        columns_(meanings.columns, options.page_size, table.names, table.width, input()),
        delimiter_(table.delimiter),
        width_(table.width),
        header_(table.header),
        starts_with_number_(table.mostly(0, is_numeric) &&
                            (columns_.key != 0 || columns_.spelling != Spelling::text)) {
    for (const std::size_t column : columns_.volume) {
      volume_columns_.push_back({column, table.mostly(column, is_whole)});
    }
    // R leaves the column of row names out of the header, so that each name is one place too early.
    const std::vector<std::size_t> filled = table.filled_columns();
    if (table.header_names_key && !filled.empty() && filled.back() >= table.names.size() &&
        !find_column({}, options.columns.key)) {
      input().fail(fmt::format("line {}: {} has more columns than its header; give --column N",
                               table.rows.front().line, excerpt(table.rows.front().text)));
    }
    if (table.header_line == 0 && columns_.spelling == Spelling::text && !table.rows.empty()) {
      columns_.description +=
          ", no header, so the first key is " + excerpt(table.rows.front()[columns_.key]);
    }
    begin(format, columns_);
    for (const std::string& warning : meanings.warnings) warn(warning);
    skip_lines(table.lines_before_data, table.header_line);
  }

 private:
  void parse() override {
    const bool is_bare_number = width_ == 1 && columns_.spelling != Spelling::text &&
                                !columns_.extent && !columns_.access && columns_.volume.empty();
    const bool is_hexadecimal = columns_.spelling == Spelling::hexadecimal;
    while (!full()) {
      const std::optional<std::string_view> line = lines_.next();
      if (!line) return refuse_total();
      // Without this short cut, a column of page numbers would take half as long again.
      const std::optional<std::uint64_t> key =
          is_bare_number ? parse_unsigned(*line, is_hexadecimal) : std::nullopt;
      if (key) {
        take({unsigned_key(*key)});
      } else if (split_row(*line)) {
        take_row();
      }
    }
  }

  // Returns false for a line that it has skipped.
  bool split_row(std::string_view line) {
    Fields::Quotation quotation = fields_.split(line, delimiter_);
    // A row that starts with a digit is none of the kinds that are skipped.
    if (line.empty() || line.front() < '0' || line.front() > '9') {
      if (const Noun* kind = kind_to_skip(line)) {
        skip(*kind, kind == &header_line ? line : "");
        return false;
      }
    }
    if (quotation == Fields::Quotation::open) [[unlikely]] {
      quotation = join_lines(line);
      line = joined_;
    }
    if (quotation != Fields::Quotation::sound) refuse_text(line, "has text after a closing quote");
    if (fields_.size() != width_) check_width(line);
    return true;
  }

  const Noun* kind_to_skip(std::string_view line) {
    static constexpr Noun hash_row{"row that starts with #", "rows that start with #"};
    static constexpr Noun key_like_header{"key that is spelled like the header",
                                          "keys that are spelled like the header"};
    static constexpr Noun rule{"ruled line", "ruled lines"};
    const std::string_view content = trimmed(line);
    if (is_empty_row(content)) return &blank_line;
    // Files that are joined keep their headers, each perhaps after a byte order mark.
    if (line.ends_with(header_) && !header_.empty() &&
        (line == header_ || line.substr(0, line.size() - header_.size()) == byte_order_mark)) {
      if (width_ > 1 || columns_.spelling != Spelling::text) return &header_line;
      remark(key_like_header);
    }
    if (is_comment(content)) {
      if (!is_row_after_all(content)) return &comment_line;
      remark(hash_row);
    }
    return is_rule(content) ? &rule : nullptr;
  }

  // A first field may start with #. Before a space or among numbers, though, that puts a row out of
  // use.
  [[nodiscard]] bool is_row_after_all(std::string_view comment) const {
    return comment.starts_with('#') && comment.size() > 1 && !is_blank(comment[1]) &&
           fields_.size() == width_ && !starts_with_number_ &&
           (columns_.spelling == Spelling::text || is_numeric(fields_[columns_.key]));
  }

  Fields::Quotation join_lines(std::string_view first) {
    static constexpr Noun long_row{"row of several lines", "rows of several lines"};
    remark(long_row);
    const std::uint64_t start = place();
    joined_ = first;
    while (const std::optional<std::string_view> line = lines_.next()) {
      joined_.append(1, '\n') += *line;
      if (joined_.size() > Input::window_size) break;
      // Doubled quotes end nothing, and splitting again for each would take quadratic time.
      if (std::ranges::count(*line, '"') % 2 == 0) continue;
      const Fields::Quotation quotation = fields_.split(joined_, delimiter_);
      if (quotation != Fields::Quotation::open) return quotation;
    }
    input().fail(fmt::format("line {}: {} has a quotation that does not end within {} bytes", start,
                             excerpt(joined_), Input::window_size));
  }

  // Empty fields may be added at the end. Editors take them away, if tabs part them.
  void check_width(std::string_view line) const {
    if (fields_.filled_size() > width_ || (fields_.size() < width_ && delimiter_ != '\t')) {
      refuse_text(line, fmt::format("has {}, and the other rows have {}",
                                    counted(fields_.size(), {"column", "columns"}), width_));
    }
  }

  void take_row() {
    if (width_ > 1) watch_for_totals();
    Request request{key_of(fields_[columns_.key], columns_.spelling)};
    if (columns_.access) {
      const std::string_view access = fields_[*columns_.access];
      const std::optional<bool> writes = access_means_write(access, true);
      if (!writes) {
        refuse_text(access, "is neither read nor write; --access-column none ignores that column");
      }
      request.writes = *writes;
    }
    if (columns_.extent) {
      const std::string_view size = fields_[*columns_.extent];
      const std::optional<std::uint64_t> extent = parse_whole(size);
      if (!extent) refuse_text(size, "is not a size (a whole number)");
      request.extent = scaled(*extent, columns_.extent_unit);
    }
    if (!columns_.volume.empty()) request.volume = volume();
    take(request);
  }

  std::uint32_t volume() {
    volume_name_.clear();
    for (const auto [column, is_numbered] : volume_columns_) {
      const std::string_view part = fields_[column];
      if (part.empty()) refuse(fmt::format("the volume is missing from column {}", column + 1));
      if (!volume_name_.empty()) volume_name_ += ':';
      if (!is_numbered) {
        volume_name_ += part;
      } else if (const std::optional<std::uint64_t> number = parse_whole(part)) {
        volume_name_ += fmt::format_int(*number).c_str();
      } else {
        refuse_text(part, "is not a volume's number, as the others in its column are");
      }
    }
    return volume_named(volume_name_);
  }

  // A spreadsheet often ends in rows of sums, which would pass for requests. They have a label, or
  // nothing, where the other rows start with a number.
  void watch_for_totals() {
    const std::string_view first = fields_[0];
    const bool starts_with_digit = !first.empty() && first.front() >= '0' && first.front() <= '9';
    const bool is_unusual =
        !starts_with_digit && (starts_with_number_ ? !is_numeric(first) : labels_total(first));
    if (is_unusual && first_total_line_ == 0) first_total_line_ = place();
    has_unusual_requests_ = has_unusual_requests_ || (!is_unusual && first_total_line_ != 0);
  }

  void refuse_total() const {
    if (first_total_line_ != 0 && !has_unusual_requests_) {
      input().fail(fmt::format(
          "line {}: the table seems to end in totals, which are no requests; remove them",
          first_total_line_));
    }
  }

  struct VolumeColumn {
    std::size_t column;
    bool is_numbered;
  };

  Columns columns_;
  std::vector<VolumeColumn> volume_columns_;
  char delimiter_;
  std::size_t width_;
  std::string header_;
  bool starts_with_number_;
  Fields fields_;
  std::string joined_;
  std::string volume_name_;
  std::uint64_t first_total_line_ = 0;
  bool has_unusual_requests_ = false;  // An ordinary row came after one that looked like a total.
};

}  // namespace

std::unique_ptr<Reader> open_table(std::unique_ptr<Input> input, const ReadOptions& options,
                                   const TableSurvey& table, std::string_view format) {
  if (!table.doubt.empty()) input->fail(table.doubt);
  if (table.rows.empty() && (table.width > 1 || input->peek(1).empty()))
    input->fail("no references found");
  // A list that was not understood looks like one strange key.
  if (table.rows.size() == 1 && table.width == 1 && table.header_line == 0 &&
      !options.columns.spelling && is_text_key(table.rows[0][0]) &&
      !is_plain_word(table.rows[0][0])) {
    input->fail(
        fmt::format("line {}: {} is no list of pages parted by commas, semicolons or spaces",
                    table.rows[0].line, excerpt(table.rows[0].text)));
  }
  const Meanings meanings = infer_meanings(table, options, *input);
  return std::make_unique<TableReader>(std::move(input), options, format, table, meanings);
}

}  // namespace mtvm::memory::trace
