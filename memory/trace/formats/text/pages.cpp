#include "memory/trace/formats/text/pages.h"

#include <fmt/core.h>

#include <utility>

#include "memory/trace/formats/text/line_writer.h"
#include "memory/trace/formats/text/rows.h"
#include "memory/trace/formats/text/text_reader.h"

namespace mtvm::memory::trace {

namespace {

class PagesReader final : public TextReader {
 public:
  PagesReader(std::unique_ptr<Input> input, const ReadOptions& options)
      : TextReader(std::move(input)), hexadecimal_(options.hexadecimal) {
    if (options.page_size != 0) use_addresses(options.page_size);
    std::string header;
    for (rest_ = lines_.next(true); !rest_.empty(); rest_ = lines_.next(true)) {
      if (is_empty_row(rest_)) continue;
      if (!is_heading(rest_) || is_under_lone_header(rest_, header)) break;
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
      if (rest_.empty() && (rest_ = lines_.next(true)).empty()) return;
      const std::string_view text = rest_;
      const std::optional<std::uint64_t> page = take_unsigned(rest_, hexadecimal_);
      const std::string_view word = page ? "" : take_word(rest_);
      if (!page && word.empty()) continue;
      if (several_a_line_ ? lines_.number() != first_line_ && !may_wrap_ : !is_empty_row(rest_)) {
        lines_.fail(text, several_a_line_
                              ? "continues a table or a list. For a table give --column N (or "
                                "--format din); for a list, without a header, give --format pages"
                              : "is not one page number, as the lines before it are");
      }
      if (!page) fail_on_page(word, hexadecimal_);
      add(*page);
    }
  }

  bool hexadecimal_;
  bool several_a_line_ = false;
  bool may_wrap_ = false;
  std::uint64_t first_line_ = 0;
  std::string_view rest_;
};

}  // namespace

std::unique_ptr<Reader> open_pages(std::unique_ptr<Input> input, const ReadOptions& options) {
  return std::make_unique<PagesReader>(std::move(input), options);
}

std::unique_ptr<Writer> create_pages(Output& output, const std::vector<Stream>& /*streams*/) {
  return make_line_writer(output, [](char* line, std::uint64_t page, Event /*event*/) {
    return fmt::format_to(line, "{}\n", page);
  });
}

}  // namespace mtvm::memory::trace
