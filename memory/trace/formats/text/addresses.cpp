#include "memory/trace/formats/text/addresses.h"

#include <fmt/core.h>

#include <utility>

#include "memory/trace/formats/text/line_writer.h"
#include "memory/trace/formats/text/rows.h"
#include "memory/trace/formats/text/text_reader.h"

namespace mtvm::memory::trace {

namespace {

class AddressReader : public TextReader {
 protected:
  AddressReader(std::unique_ptr<Input> input, const ReadOptions& options)
      : TextReader(std::move(input)),
        wants_code_(options.space != "data"),
        wants_data_(options.space != "code") {
    if (wants_code_ && wants_data_ && !options.space.empty()) {
      throw std::invalid_argument(fmt::format("{} has no space '{}'; it has 'code' and 'data'",
                                              lines_.input().name(), options.space));
    }
    stream_ = {.space = options.space, .detail = Detail::accesses};
    use_addresses(options.page_size != 0 ? options.page_size : default_page_size);
  }

  [[nodiscard]] bool wants(bool fetch) const { return fetch ? wants_code_ : wants_data_; }

 private:
  bool wants_code_;
  bool wants_data_;
};

class DinReader final : public AddressReader {
 public:
  DinReader(std::unique_ptr<Input> input, const ReadOptions& options)
      : AddressReader(std::move(input), options) {}

 private:
  void parse() override {
    for (std::string_view line; !full() && !(line = lines_.next()).empty();) {
      std::string_view rest = line;
      const std::string_view label = take_word(rest);
      if (label.empty() || (!started_ && is_heading(line))) continue;
      started_ = true;
      const std::optional<std::uint64_t> address = take_unsigned(rest, true);
      if (label.size() != 1 || label[0] < '0' || label[0] > '2' || !address) {
        lines_.fail(line, "is not a label (0 read, 1 write, 2 fetch) and a hexadecimal address");
      }
      if (wants(label[0] == '2')) add(*address, label[0] == '1');
    }
  }

  bool started_ = false;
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
  LackeyReader(std::unique_ptr<Input> input, const ReadOptions& options)
      : AddressReader(std::move(input), options) {}

  // Cutting a trace short with `head` is common, and not an error.
  [[nodiscard]] std::string warning() const override {
    return unfinished() ? lines_.input().name() + " ends before Valgrind's closing lines" : "";
  }

 private:
  [[nodiscard]] bool unfinished() const { return has_banner_ && !after_message_; }

  void parse() override {
    while (!full()) {
      if (pages_left_ > 0) {  // Of an access that straddles pages.
        add(++page_ << page_shift(), write_);
        --pages_left_;
        continue;
      }
      const std::string_view line = lines_.next();
      if (line.empty()) return;
      after_message_ = is_valgrind_message(line);
      if (after_message_) {
        has_banner_ = has_banner_ || line.find("Using Valgrind") != std::string_view::npos;
      } else if (!line.starts_with("SB ")) {  // From --trace-superblocks.
        parse_access(line);
      }
    }
  }

  void parse_access(std::string_view line) {
    constexpr std::uint64_t largest_access = 1U << 16U;
    if (has_banner_ && !lines_.ended_line()) {
      lines_.fail(line, "is cut short: the trace is truncated");
    }
    const std::optional<LackeyAccess> access = parse_lackey(line);
    if (!access || access->size > largest_access || access->size > ~access->address) {
      lines_.fail(line,
                  "is not I, L, S or M with address,size. If the program printed it, record with "
                  "valgrind --log-file=FILE");
    }
    if (wants(access->kind == 'I')) {
      write_ = access->kind == 'S' || access->kind == 'M';
      add(access->address, write_);
      page_ = access->address >> page_shift();
      const std::uint64_t last = access->address + access->size - (access->size > 0 ? 1 : 0);
      pages_left_ = (last >> page_shift()) - page_;
    }
  }

  bool has_banner_ = false;
  bool after_message_ = false;
  bool write_ = false;
  std::uint64_t page_ = 0;
  std::uint64_t pages_left_ = 0;
};

// `spell(line, address, kind)`, where the kind is din's label.
template <class Spell>
std::unique_ptr<Writer> make_address_writer(Output& output, const Stream& stream, Spell spell) {
  const std::uint64_t page_size = stream.page_size != 0 ? stream.page_size : default_page_size;
  const int read = stream.space == "code" ? 2 : 0;
  return make_line_writer(output, [=](char* line, std::uint64_t page, Event event) {
    std::uint64_t address = 0;
    if (__builtin_mul_overflow(page, page_size, &address)) {
      throw TraceError(
          fmt::format("page {} has no 64-bit address at {} bytes a page", page, page_size));
    }
    return spell(line, address, event.action == Action::write ? 1 : read);
  });
}

}  // namespace

bool looks_like_lackey(std::string_view start) {
  Lines lines = first_lines(start);
  std::string_view line = lines.next();
  while (is_valgrind_message(line) && line.find("Lackey") == std::string_view::npos) {
    line = lines.next();
  }
  return is_valgrind_message(line) || parse_lackey(line);
}

std::unique_ptr<Reader> open_din(std::unique_ptr<Input> input, const ReadOptions& options) {
  return std::make_unique<DinReader>(std::move(input), options);
}

std::unique_ptr<Reader> open_lackey(std::unique_ptr<Input> input, const ReadOptions& options) {
  return std::make_unique<LackeyReader>(std::move(input), options);
}

std::unique_ptr<Writer> create_din(Output& output, const std::vector<Stream>& streams) {
  return make_address_writer(output, streams.front(),
                             [](char* line, std::uint64_t address, int kind) {
                               return fmt::format_to(line, "{} {:x}\n", kind, address);
                             });
}

std::unique_ptr<Writer> create_lackey(Output& output, const std::vector<Stream>& streams) {
  return make_address_writer(
      output, streams.front(), [](char* line, std::uint64_t address, int kind) {
        constexpr std::array labels{" L", " S", "I "};
        return fmt::format_to(line, "{} {:08x},1\n", labels.at(kind), address);
      });
}

}  // namespace mtvm::memory::trace
