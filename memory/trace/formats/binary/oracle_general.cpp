
#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "memory/system/temporary_file.h"
#include "memory/trace/formats/binary/records.h"
#include "memory/trace/formats/requests/tally.h"
#include "memory/trace/page_numbering.h"

namespace mtvm::memory::trace {

namespace {

struct [[gnu::packed, gnu::may_alias]] OracleRecord {
  std::uint32_t time;
  std::uint64_t id;
  std::uint32_t size;
  std::int64_t next_access;  // Counts from 1. Replay works out its own.
};
static_assert(sizeof(OracleRecord) == 24);

bool names_no_access(const OracleRecord& record) {
  return record.next_access == -1 || record.next_access == 0 || record.next_access == INT64_MAX;
}

// No record points at the first, and hardly any more than 2^32 records ahead.
bool has_likely_link(const OracleRecord& record, std::uint64_t position) {
  constexpr std::int64_t farthest = std::int64_t{1} << 32U;
  return names_no_access(record) ||
         (record.next_access > 1 &&
          record.next_access - farthest < static_cast<std::int64_t>(position));
}

// What a file's first records have of the format's structure. Any bytes at all parse as records.
struct OracleEvidence {
  explicit OracleEvidence(std::string_view start) {
    const std::span records = records_in<OracleRecord>(start);
    std::size_t steps_back = 0;
    for (std::size_t index = 0; index < records.size(); ++index) {
      has_sizes = has_sizes || records[index].size != 0;
      has_likely_links = has_likely_links && has_likely_link(records[index], index);
      steps_back += index > 0 && records[index].time < records[index - 1].time ? 1 : 0;
    }
    // Merged logs are a little out of order, and joined ones start again.
    is_in_time_order = steps_back <= (records.size() + 6) / 10;
    // The high bytes of a size or a position are zero, and text has no zero byte.
    has_sizes = has_sizes && start.find('\0') != std::string_view::npos;
    // One record that points nowhere is just any three numbers.
    if (records.size() == 1 && records[0].next_access == 0) has_likely_links = false;
    follow_links(records);
  }

  // A record whose id comes again points there. Positions may count from anywhere, since the file
  // may be the middle of a longer one, but they all count from the same place.
  void follow_links(std::span<const OracleRecord> records) {
    std::unordered_map<std::uint64_t, std::uint64_t> next_position;
    std::unordered_set<std::uint64_t> origins;
    std::size_t links = 0;
    for (std::size_t index = records.size(); index-- > 0;) {
      const OracleRecord& record = records[index];
      const auto [next, is_last] = next_position.try_emplace(std::uint64_t{record.id}, index);
      if (!is_last && !names_no_access(record)) {
        origins.insert(record.next_access - next->second);
        ++links;
      }
      next->second = index;
    }
    has_true_links = origins.size() == 1 && (links > 2 || *origins.begin() <= 1);
  }

  bool has_sizes = false;
  bool is_in_time_order = false;
  bool has_true_links = false;  // Some point to their id's next record, and none elsewhere.
  bool has_likely_links = true;
};

class OracleReader final : public Reader {
 public:
  explicit OracleReader(std::unique_ptr<Input> input) : input_(std::move(input)) {
    peek_records(*input_, sizeof(OracleRecord), 0);
    const std::string_view start = input_->peek(Input::window_size);
    if (start.empty()) input_->fail("the file is empty");
    // The format has been named, so one more sign of it is enough.
    const OracleEvidence evidence(start);
    checks_links_ = evidence.has_likely_links && ends_soundly(records_in<OracleRecord>(start));
    if (!evidence.has_true_links &&
        !(evidence.has_sizes && (evidence.is_in_time_order || evidence.has_likely_links))) {
      input_->fail(fmt::format(
          "this is not oracle-general: {}. For other binary records give --record, such as "
          "--record '<Q' for 64-bit ids",
          start.find('\0') == std::string_view::npos ? "it is text"
          : evidence.has_sizes ? "its times are in no order, and its next accesses lead nowhere"
                               : "every size in its first records is 0"));
    }
  }

  [[nodiscard]] Stream stream() const override { return {}; }
  [[nodiscard]] double progress() const override { return input_->progress(); }

  [[nodiscard]] Account account() const override {
    constexpr Noun empty_record{"record of size 0", "records of size 0"};
    return {fmt::format("oracle-general: ids as pages, sizes unused; counted {}{}",
                        counted(references_, {"request", "requests"}),
                        records_ == references_
                            ? ""
                            : "; skipped " + counted(records_ - references_, empty_record))};
  }

  // This does not go through RequestReader, since a loop with no branch is several times as fast.
  std::size_t read(std::span<PageId> pages, std::span<Event> /*events*/) override {
    std::size_t count = 0;
    while (count == 0) {
      const std::string_view bytes = peek_records(*input_, sizeof(OracleRecord), records_);
      if (bytes.empty()) break;
      const std::span records =
          records_in<OracleRecord>(bytes.substr(0, pages.size() * sizeof(OracleRecord)));
      for (const OracleRecord& record : records) {
        pages[count] = PageId{record.id};
        count += record.size != 0 ? 1 : 0;  // As libCacheSim does.
      }
      records_ += records.size();
      if (checks_links_ && !ends_soundly(records)) {
        input_->fail(fmt::format(
            "the trace is damaged before record {}: its next accesses lead nowhere", records_));
      }
      input_->skip(records.size_bytes());
    }
    references_ += count;
    return count;
  }

 private:
  // Bytes that are lost or added spoil every record after them, so looking at a few is enough. No
  // two records have the same next access.
  [[nodiscard]] bool ends_soundly(std::span<const OracleRecord> records) const {
    constexpr std::size_t enough = 24;
    const std::span last = records.last(std::min(enough, records.size()));
    const auto is_sound = [&](const OracleRecord& record) {
      const auto has_same_link = [&](const OracleRecord& other) {
        return other.next_access == record.next_access;
      };
      return names_no_access(record) || (has_likely_link(record, records_) &&
                                         std::none_of(last.data(), &record, has_same_link));
    };
    return 3 * std::ranges::count_if(last, is_sound) >= 2 * std::ssize(last);
  }

  std::unique_ptr<Input> input_;
  bool checks_links_ = false;  // Some writers leave rubbish there from the start.
  std::uint64_t records_ = 0;
  std::uint64_t references_ = 0;
};

// A record names its page's next access. So that memory need not grow with the trace, records go to
// a scratch file, which one backward pass completes.
class OracleWriter final : public Writer {
 public:
  OracleWriter(Output& output, std::uint64_t page_size)
      : output_(&output), object_size_(std::max<std::uint64_t>(page_size, 1)) {
    output.refuse_terminal();
  }

  void write(std::size_t /*stream*/, PageId page, Event event) override {
    if (event.is_reference()) {
      const auto time = static_cast<std::uint32_t>(stored_ + block_.size());
      block_.push_back({time, number(page), object_size_, -1});
      if (block_.size() == block_size) store_block();
    }
  }

  void finish() override {
    store_block();
    PageNumbering numbering;
    std::vector<std::int64_t> next_access;
    for (std::uint64_t end = stored_; end > 0; end -= block_.size()) {
      block_.resize(std::min(end, block_size));
      const std::uint64_t begin = end - block_.size();
      transfer(&TemporaryFile::read, begin);
      for (std::size_t index = block_.size(); index-- > 0;) {
        const std::uint32_t page = numbering.number_of(PageId{block_[index].id});
        next_access.resize(numbering.size(), -1);
        block_[index].next_access = std::exchange(next_access[page], begin + index + 1);
      }
      transfer(&TemporaryFile::write, begin);
    }
    for (std::uint64_t begin = 0; begin < stored_; begin += block_.size()) {
      block_.resize(std::min(stored_ - begin, block_size));
      transfer(&TemporaryFile::read, begin);
      output_->write({reinterpret_cast<const char*>(block_.data()), block_bytes()});
    }
  }

 private:
  static constexpr std::uint64_t block_size = 1U << 15U;

  [[nodiscard]] std::size_t block_bytes() const { return block_.size() * sizeof(OracleRecord); }

  // `move` reads or writes the block, from this record on.
  void transfer(void (TemporaryFile::*move)(std::span<TemporaryFile::Piece>) const,
                std::uint64_t first_record) {
    TemporaryFile::Piece piece{first_record * sizeof(OracleRecord),
                               reinterpret_cast<std::byte*>(block_.data()), block_bytes()};
    (scratch_.*move)({&piece, 1});
  }

  void store_block() {
    transfer(&TemporaryFile::write, stored_);
    stored_ += block_.size();
    block_.clear();
  }

  Output* output_;
  std::uint32_t object_size_;
  TemporaryFile scratch_;
  std::vector<OracleRecord> block_;
  std::uint64_t stored_ = 0;
};

}  // namespace

bool looks_like_oracle_general(std::string_view start, std::string_view name) {
  if (start.find('\0') == std::string_view::npos) return false;
  const bool says_oracle = name.find("oracle") != std::string_view::npos;
  if (says_oracle && name.find("general") != std::string_view::npos) return true;
  const OracleEvidence evidence(start);
  return evidence.has_sizes &&
         (evidence.has_true_links || ((says_oracle || name.ends_with(".bin")) &&
                                      evidence.is_in_time_order && evidence.has_likely_links));
}

std::unique_ptr<Reader> open_oracle_general(std::unique_ptr<Input> input,
                                            const ReadOptions& /*options*/) {
  return std::make_unique<OracleReader>(std::move(input));
}

std::unique_ptr<Writer> create_oracle_general(Output& output, const std::vector<Stream>& streams) {
  return std::make_unique<OracleWriter>(output, streams.front().page_size);
}

}  // namespace mtvm::memory::trace
