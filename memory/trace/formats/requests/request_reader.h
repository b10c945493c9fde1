#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "memory/trace/formats/bytes/input.h"
#include "memory/trace/formats/requests/columns.h"
#include "memory/trace/formats/requests/tally.h"
#include "memory/trace/page_numbering.h"
#include "memory/trace/trace.h"

namespace mtvm::memory::trace {

// The base of the readers of other people's formats. A subclass parses requests, and this turns
// them into a reference string.
//
// The rule that every subclass keeps: each line or record is passed to `take` or to `skip`, or it
// ends the reading through `refuse`. So the account adds up to the whole file.
class RequestReader : public Reader {
 public:
  static constexpr std::uint64_t most_pages_a_request = std::uint64_t{1} << 22U;

  [[nodiscard]] Stream stream() const final { return stream_; }
  [[nodiscard]] double progress() const final { return input_->progress(); }
  std::size_t read(std::span<PageId> pages, std::span<Event> events) final;
  [[nodiscard]] Account account() const override;
  [[nodiscard]] std::string name_of(PageId page) const final;

 protected:
  struct Request {
    std::uint64_t key;  // In the scale's unit.
    bool writes = false;
    std::uint64_t extent = 1;  // In bytes, or in whole pages if the keys are.
    std::uint32_t volume = 0;  // From `volume_named`.
  };

  // `place_name` is "line" or "record".
  RequestReader(std::unique_ptr<Input> input, std::string_view place_name)
      : input_(std::move(input)), place_name_(place_name) {}

  // Takes requests until `full`, or the end.
  virtual void parse() = 0;
  // The number of the line or record that is being parsed.
  [[nodiscard]] virtual std::uint64_t place() const = 0;

  // A constructor calls one of these. Addresses become references as in a live space: touching the
  // page of the previous reference again is no new reference.
  void begin(std::string description, const Scale& scale, Detail detail, std::string space = {});
  void begin(std::string_view format, const Columns& columns);

  [[nodiscard]] bool full() const { return count_ + 2 > pages_.size(); }

  // A request whose extent is 0 touches nothing, and is reported as skipped.
  void take(const Request& request) {
    const std::uint64_t bytes_left_in_page = ~request.key & within_page_;
    if (request.extent - 1 <= bytes_left_in_page && is_plain_) [[likely]] {
      ++requests_;
      touch(PageId{request.key >> page_shift_}, request.writes);
    } else {
      take_stretch(request);
    }
  }
  void take_flush();
  void skip(const Noun& kind, std::string_view text = {}) { skipped_.add(kind, place(), text); }
  // For a line that is counted, but that the user may not have meant to be.
  void remark(const Noun& kind) { remarks_.add(kind, place()); }
  void warn(std::string_view text);
  [[noreturn]] void refuse(std::string_view cause) const;

  // Keys for a Request. A trace has either texts or numbers.
  std::uint64_t text_key(std::string_view text);
  std::uint64_t unsigned_key(std::uint64_t key) {
    if (key >= top_bit) note_key(has_huge_keys_);
    return key;
  }
  std::uint64_t negative_key(std::uint64_t magnitude);
  std::uint32_t volume_named(std::string_view name) { return volumes_.number_of(name); }
  // A size or a count as a Request's extent.
  [[nodiscard]] std::uint64_t scaled(std::uint64_t number, std::uint64_t unit) const;

  [[nodiscard]] Input& input() const { return *input_; }

 private:
  static constexpr std::uint64_t top_bit = std::uint64_t{1} << 63U;

  // Sets one of the two flags that must not both be set.
  void note_key(bool& has_such_keys);
  void touch(PageId page, bool writes) {
    if (merges_ && count_ > 0 && pages_[count_ - 1] == page &&
        events_[count_ - 1].action != Action::flush) {
      if (writes) events_[count_ - 1].action = Action::write;
      return;
    }
    pages_[count_] = page;
    events_[count_++] = {writes ? Action::write : Action::read};
  }
  void take_stretch(const Request& request);
  void continue_stretch();
  PageId page_in_volume(std::uint64_t page, std::uint32_t volume);

  std::unique_ptr<Input> input_;
  std::string_view place_name_;
  Stream stream_;
  std::uint64_t unit_ = 1;
  unsigned page_shift_ = 0;
  std::uint64_t within_page_ = 0;  // The bits that the shift drops.
  bool merges_ = false;
  bool has_volumes_ = false;
  bool is_plain_ = true;  // A key needs nothing but the shift.

  std::span<PageId> pages_;
  std::span<Event> events_;
  std::size_t count_ = 0;
  // A batch's last reference waits for the next batch, which may merge into it.
  std::optional<std::pair<PageId, Event>> held_;
  // The pages of a request that did not fit the batch: its key is the next, its extent how many.
  Request unfinished_{.key = 0, .extent = 0};

  TextNumbering text_keys_;
  bool has_negative_keys_ = false;
  bool has_huge_keys_ = false;  // With the top bit set, as negative ones have it.
  TextNumbering volumes_;
  PageNumbering segment_numbers_;
  std::vector<std::uint64_t> segments_;

  std::string description_;
  std::uint64_t requests_ = 0;
  LineTally skipped_;
  LineTally remarks_;
  std::vector<std::string> warnings_;
};

}  // namespace mtvm::memory::trace
