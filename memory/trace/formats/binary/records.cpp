#include "memory/trace/formats/binary/records.h"

#include <fmt/core.h>

#include <cctype>
#include <charconv>
#include <cstring>
#include <utility>

#include "memory/trace/formats/requests/request_reader.h"

namespace mtvm::memory::trace {

namespace {

struct RecordField {
  enum class Kind : std::uint8_t { unsigned_number, signed_number, text, real, padding };

  Kind kind;
  std::size_t size;
  std::size_t offset = 0;
};

// A record, from a format string of Python's `struct` module.
struct RecordLayout {
  static constexpr std::size_t largest_size = 4096;

  explicit RecordLayout(std::string_view layout) {
    std::string_view rest = layout;
    const char order = rest.find_first_of("@=<>!") == 0 ? rest.front() : '@';
    rest.remove_prefix(rest.starts_with(order) ? 1 : 0);
    is_big_endian = order == '>' || order == '!';
    while (!rest.empty()) {
      std::size_t repeats = 1;
      rest = {std::from_chars(rest.begin(), rest.end(), repeats).ptr, rest.end()};
      if (rest.empty()) refuse(layout, "ends in a count");
      if (rest.front() != ' ') add(layout, rest.front(), repeats, order == '@');
      rest.remove_prefix(1);
    }
    if (fields.empty() || size == 0) refuse(layout, "has no field");
  }

  [[noreturn]] static void refuse(std::string_view layout, std::string_view cause) {
    throw std::invalid_argument(fmt::format("--record: {} {}", excerpt(layout), cause));
  }

  // As in C, a native layout aligns each field, and its `long` has 8 bytes.
  void add(std::string_view layout, char letter, std::size_t repeats, bool is_native) {
    using enum RecordField::Kind;
    constexpr std::string_view letters = "xcs?bBhHiIlLqQefd";
    const auto is_among = [&](std::string_view some) {
      return some.find(letter) != std::string_view::npos;
    };
    if (!is_among(letters)) {
      refuse(layout, fmt::format("has {}, which is none of {}", excerpt({&letter, 1}), letters));
    }
    RecordField field{unsigned_number, 1};
    if (is_among("x")) field.kind = padding;
    if (is_among("cs")) field.kind = text;
    if (is_among("bhilq")) field.kind = signed_number;
    if (is_among("efd")) field.kind = real;
    if (is_among("hHe")) field.size = 2;
    if (is_among("iIlLf")) field.size = 4;
    if (is_among("qQd") || (is_among("lL") && is_native)) field.size = 8;
    if (is_native) size = (size + field.size - 1) / field.size * field.size;
    if (repeats > largest_size || size + repeats * field.size > largest_size) {
      refuse(layout, fmt::format("is a record of more than {} bytes", largest_size));
    }
    if (letter == 's') field.size = std::exchange(repeats, 1);
    for (; repeats > 0; --repeats, size += field.size) {
      field.offset = size;
      if (field.kind != padding) fields.push_back(field);
    }
  }

  std::vector<RecordField> fields;
  std::size_t size = 0;
  bool is_big_endian = false;
};

class RecordReader final : public RequestReader {
 public:
  RecordReader(std::unique_ptr<Input> file, const ReadOptions& options)
      : RequestReader(std::move(file), "record"),
        layout_(options.record),
        columns_(options.columns, options.page_size, {}, layout_.fields.size(), input()) {
    using enum RecordField::Kind;
    if (kind_of(columns_.key) == text) {
      ColumnChoice choice = options.columns;
      choice.spelling = Spelling::text;
      columns_ = Columns(choice, options.page_size, {}, layout_.fields.size(), input());
    }
    if (kind_of(columns_.key) == real || (columns_.access && kind_of(*columns_.access) == real) ||
        (columns_.extent && kind_of(*columns_.extent) >= text)) {
      throw std::invalid_argument(
          "--record: a size must be an integer, and a key or an access an integer or text");
    }
    refuse_text();
    begin(fmt::format("records {} of {} bytes", excerpt(options.record), layout_.size), columns_);
  }

 private:
  [[nodiscard]] std::uint64_t place() const override { return records_; }
  [[nodiscard]] RecordField::Kind kind_of(std::size_t column) const {
    return layout_.fields[column].kind;
  }

  // Any bytes parse as records. All that can be checked is that numbers do not read as text.
  void refuse_text() const {
    const std::string_view start = input().peek(Input::window_size);
    if (start.starts_with(numpy_magic))
      input().fail("this is a NumPy file, whose header is no record");
    const bool is_text = std::ranges::all_of(start, [](unsigned char letter) {
      return std::isprint(letter) != 0 || std::isspace(letter) != 0;
    });
    if (is_text && start.find('\n') != std::string_view::npos &&
        kind_of(columns_.key) != RecordField::Kind::text) {
      input().fail("this is text, and --record describes binary records");
    }
  }

  void parse() override {
    while (!full()) {
      record_ = peek_records(input(), layout_.size, records_);
      if (record_.empty()) return;
      ++records_;
      Request request{key()};
      if (columns_.access) request.writes = writes(*columns_.access);
      if (columns_.extent) {
        const auto [extent, is_negative] = number_in(*columns_.extent);
        if (is_negative) refuse("the size is negative");
        request.extent = scaled(extent, columns_.extent_unit);
      }
      if (!columns_.volume.empty()) request.volume = volume();
      take(request);
      input().skip(layout_.size);
    }
  }

  [[nodiscard]] std::string_view text_in(std::size_t column) const {
    const RecordField& field = layout_.fields[column];
    const std::string_view bytes = record_.substr(field.offset, field.size);
    return bytes.substr(0, bytes.find_last_not_of('\0') + 1);
  }

  // Its magnitude, and whether it is negative.
  [[nodiscard]] std::pair<std::uint64_t, bool> number_in(std::size_t column) const {
    const RecordField& field = layout_.fields[column];
    std::uint64_t bits = 0;
    std::memcpy(&bits, &record_[field.offset], field.size);
    const std::size_t spare_bits = 64 - 8 * field.size;
    bits = layout_.is_big_endian ? __builtin_bswap64(bits) : bits << spare_bits;
    const bool is_negative = field.kind == RecordField::Kind::signed_number && bits >> 63U != 0;
    return {(is_negative ? -bits : bits) >> spare_bits, is_negative};
  }

  std::uint64_t key() {
    if (kind_of(columns_.key) == RecordField::Kind::text) return text_key(text_in(columns_.key));
    const auto [magnitude, is_negative] = number_in(columns_.key);
    return is_negative ? negative_key(magnitude) : unsigned_key(magnitude);
  }

  [[nodiscard]] bool writes(std::size_t column) const {
    const std::string_view bytes = text_in(column);
    if (const std::optional<bool> named = means_write(bytes)) return *named;
    if (kind_of(column) == RecordField::Kind::text ||
        number_in(column) > std::pair<std::uint64_t, bool>{1, false}) {
      refuse(fmt::format("column {} is neither 0 or R for a read, nor 1 or W for a write",
                         column + 1));
    }
    return !bytes.empty();
  }

  std::uint32_t volume() {
    std::string name;
    for (const std::size_t column : columns_.volume) {
      if (column != columns_.volume.front()) name += ':';
      if (kind_of(column) == RecordField::Kind::text) {
        name += text_in(column);
      } else {
        const auto [magnitude, is_negative] = number_in(column);
        name += (is_negative ? "-" : "") + std::to_string(magnitude);
      }
    }
    return volume_named(name);
  }

  RecordLayout layout_;
  Columns columns_;
  std::string_view record_;
  std::uint64_t records_ = 0;
};

}  // namespace

std::string_view peek_records(Input& input, std::size_t record_size, std::uint64_t taken) {
  const std::string_view bytes = input.peek(record_size);
  if (!bytes.empty() && bytes.size() < record_size) {
    input.fail(fmt::format("the trace is truncated: record {} has only {} of its {} bytes",
                           taken + 1, bytes.size(), record_size));
  }
  return bytes;
}

std::unique_ptr<Reader> open_records(std::unique_ptr<Input> input, const ReadOptions& options) {
  return std::make_unique<RecordReader>(std::move(input), options);
}

}  // namespace mtvm::memory::trace
