#include "memory/trace/formats/text/text_reader.h"

#include <bit>

namespace mtvm::memory::trace {

void TextReader::fail_on_page(std::string_view word, bool hexadecimal) const {
  lines_.fail(word, !hexadecimal && parse_unsigned(word, true)
                        ? "is not a decimal number; for hexadecimal, write 0x or give --hex"
                        : "is not a page number (a whole number from 0 to 2^64 - 1)");
}

void TextReader::use_addresses(std::uint64_t page_size) {
  stream_.page_size = page_size;
  page_shift_ = std::countr_zero(page_size);
}

std::size_t TextReader::read(std::span<PageId> pages, std::span<Event> events) {
  pages_ = pages;
  events_ = events;
  count_ = 0;
  if (held_) {
    pages[0] = held_->first;
    events[0] = held_->second;
    count_ = 1;
    held_.reset();
  }
  parse();
  any_ = any_ || count_ > 0;
  if (!any_) lines_.input().fail("no references found");
  if (full()) {
    --count_;
    held_ = {pages[count_], events[count_]};
  }
  return count_;
}

}  // namespace mtvm::memory::trace
