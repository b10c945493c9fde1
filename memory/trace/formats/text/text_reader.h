#pragma once

#include <memory>
#include <optional>
#include <utility>

#include "memory/trace/formats/text/lines.h"
#include "memory/trace/trace.h"

namespace mtvm::memory::trace {

// What the text formats share.
class TextReader : public Reader {
 public:
  [[nodiscard]] Stream stream() const final { return stream_; }
  [[nodiscard]] double progress() const final { return lines_.input().progress(); }
  std::size_t read(std::span<PageId> pages, std::span<Event> events) final;

 protected:
  explicit TextReader(std::unique_ptr<Input> input) : lines_(std::move(input)) {}

  // Calls `add` for lines until `full`, or the end. There is room for two more references.
  virtual void parse() = 0;
  [[nodiscard]] bool full() const { return count_ + 2 > pages_.size(); }

  // From now on numbers are byte addresses, and, as in a live space, touching the page of the
  // previous reference again is no new reference.
  void use_addresses(std::uint64_t page_size);
  [[nodiscard]] unsigned page_shift() const { return page_shift_; }

  void add(std::uint64_t value, bool write = false) {
    const PageId page{value >> page_shift_};
    if (stream_.page_size != 0 && count_ > 0 && pages_[count_ - 1] == page) {
      if (write) events_[count_ - 1].action = Action::write;
      return;
    }
    pages_[count_] = page;
    events_[count_++] = {write ? Action::write : Action::read};
  }

  // For a word that should have been a page.
  [[noreturn]] void fail_on_page(std::string_view word, bool hexadecimal) const;

  Lines lines_;
  Stream stream_;

 private:
  unsigned page_shift_ = 0;
  std::span<PageId> pages_;
  std::span<Event> events_;
  std::size_t count_ = 0;
  bool any_ = false;
  // A batch's last reference waits for the next batch, which may merge into it.
  std::optional<std::pair<PageId, Event>> held_;
};

}  // namespace mtvm::memory::trace
