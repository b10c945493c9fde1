#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "memory/trace/formats/text/text_formats.h"
#include "memory/trace/formats/text/text_reader.h"
#include "memory/trace/formats/text/values.h"

namespace mtvm::memory::trace {

namespace {

class AddressReader : public TextReader {
 protected:
  AddressReader(std::unique_ptr<Input> file, const ReadOptions& options, std::string_view format)
      : TextReader(std::move(file)),
        wants_code_(options.space != "data"),
        wants_data_(options.space != "code") {
    if (wants_code_ && wants_data_ && !options.space.empty()) {
      throw std::invalid_argument(fmt::format("{} has no space '{}'; it has 'code' and 'data'",
                                              input().name(), options.space));
    }
    begin(fmt::format("{}: hexadecimal byte addresses", format), Scale::of(1, options.page_size),
          Detail::accesses, options.space);
    skip_lines(options.skipped_lines.value_or(0));
  }

  // An access of no size still names its byte.
  void take_access(bool is_fetch, std::uint64_t address, std::uint64_t size, bool writes) {
    static constexpr Noun fetch{"instruction fetch", "instruction fetches"};
    static constexpr Noun data_access{"access to data", "accesses to data"};
    if (is_fetch ? wants_code_ : wants_data_) {
      take({address, writes, std::max<std::uint64_t>(size, 1)});
    } else {
      skip(is_fetch ? fetch : data_access);
    }
  }

 private:
  bool wants_code_;
  bool wants_data_;
};

class DinReader final : public AddressReader {
 public:
  DinReader(std::unique_ptr<Input> file, const ReadOptions& options)
      : AddressReader(std::move(file), options, "din"),
        awaits_data_(!options.skipped_lines.has_value()) {}

 private:
  [[gnu::flatten]] void parse() override {
    for (std::string_view line; !full() && !(line = next_content()).empty();) {
      std::string_view rest = line;
      const std::string_view label = take_word(rest);
      const std::optional<std::uint64_t> address = take_unsigned(rest, true);
      if (label.size() == 1 && address) [[likely]] {
        awaits_data_ = false;
        if (take_labelled(label[0], *address, rest)) continue;
      }
      if (label.empty()) {
        skip(blank_line);
      } else if (awaits_data_ && label.size() > 1 && is_heading(line)) {
        skip(title_line, line);
      } else {
        refuse_text(line,
                    "is neither a label (0 read, 1 write, 2 fetch, 3 other, 4 flush) and a "
                    "hexadecimal address, nor r, w, i or m with a hexadecimal address and size");
      }
    }
  }

  // After a digit's address, the rest of the line is a comment.
  bool take_labelled(char label, std::uint64_t address, std::string_view rest) {
    if (label == '4') {
      take_flush();
    } else if (label >= '0' && label <= '3') {
      take_access(label == '2', address, 1, label == '1');
    } else {
      const char letter = static_cast<char>(label | ' ');
      const std::optional<std::uint64_t> size = take_unsigned(rest, true);
      if (!size || std::string_view("rwim").find(letter) == std::string_view::npos) return false;
      take_access(letter == 'i', address, *size, letter == 'w');
    }
    return true;
  }

  bool awaits_data_;
};

bool is_valgrind_message(std::string_view line) {
  return line.starts_with("==") || line.starts_with("--") || line.starts_with("**");
}

struct LackeyAccess {
  char kind;  // Instruction, load, store or modify.
  std::uint64_t address;
  std::uint64_t size;
};

[[gnu::always_inline]] inline std::optional<LackeyAccess> parse_lackey(std::string_view line) {
  const std::string_view kind = take_word(line);
  const std::optional<std::uint64_t> address = take_unsigned(line, true);
  const std::optional<std::uint64_t> size = take_unsigned(line, false);
  if (kind.size() != 1 || (kind[0] != 'I' && kind[0] != 'L' && kind[0] != 'S' && kind[0] != 'M') ||
      !address || !size || !line.empty()) {
    return std::nullopt;
  }
  return LackeyAccess{kind[0], *address, *size};
}

class LackeyReader final : public AddressReader {
 public:
  LackeyReader(std::unique_ptr<Input> file, const ReadOptions& options)
      : AddressReader(std::move(file), options, "lackey") {}

  // Cutting a trace short with `head` is common, and not an error.
  [[nodiscard]] Account account() const override {
    Account account = AddressReader::account();
    if (has_banner_ && !after_message_) {
      account.warnings.push_back(input().name() + " ends before Valgrind's closing lines");
    }
    return account;
  }

 private:
  [[gnu::flatten]] void parse() override {
    static constexpr Noun message{"line of Valgrind's own", "lines of Valgrind's own"};
    for (std::string_view line; !full() && !(line = next_content()).empty();) {
      after_message_ = is_valgrind_message(line);
      if (after_message_ || line.starts_with("SB ")) {  // SB is from --trace-superblocks.
        has_banner_ = has_banner_ || line.find("Using Valgrind") != std::string_view::npos;
        skip(message);
      } else {
        parse_access(line);
      }
    }
  }

  void parse_access(std::string_view line) {
    constexpr std::uint64_t largest_access = 1U << 16U;
    if (has_banner_ && !lines_.ended_line()) {
      refuse_text(line, "is cut short: the trace is truncated");
    }
    const std::optional<LackeyAccess> access = parse_lackey(line);
    if (!access || access->size > largest_access) {
      refuse_text(line,
                  "is not I, L, S or M with address,size. If the program printed it, record with "
                  "valgrind --log-file=FILE");
    }
    take_access(access->kind == 'I', access->address, access->size,
                access->kind == 'S' || access->kind == 'M');
  }

  bool has_banner_ = false;
  bool after_message_ = false;
};

}  // namespace

// "L 10 4" may be a list of three keys, so the comma that Valgrind writes is needed too.
bool looks_like_lackey(Input& input) {
  for (const std::string_view whole_line : first_lines(input)) {
    const std::string_view line = trimmed(whole_line);
    if (line.empty() || is_comment(line)) continue;
    if (!is_valgrind_message(line)) {
      return parse_lackey(line) && is_blank(line[1]) && line.find(',') != std::string_view::npos;
    }
    if (line.find("Lackey") != std::string_view::npos) return true;
  }
  return false;
}

std::unique_ptr<Reader> open_din(std::unique_ptr<Input> input, const ReadOptions& options) {
  return std::make_unique<DinReader>(std::move(input), options);
}

std::unique_ptr<Reader> open_lackey(std::unique_ptr<Input> input, const ReadOptions& options) {
  return std::make_unique<LackeyReader>(std::move(input), options);
}

}  // namespace mtvm::memory::trace
