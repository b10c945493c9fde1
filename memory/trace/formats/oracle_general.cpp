#include "memory/trace/formats/oracle_general.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "memory/system/temporary_file.h"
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

class OracleReader final : public Reader {
 public:
  explicit OracleReader(std::unique_ptr<Input> input) : input_(std::move(input)) {
    // Any bytes at all parse as records, but a record's high bytes of size or time are zero.
    const std::string_view start = input_->peek(Input::window_size);
    if (start.find('\0') == std::string_view::npos) {
      input_->fail(start.empty() ? "the file is empty" : "this is text, not oracle-general");
    }
  }

  [[nodiscard]] Stream stream() const override { return {}; }
  [[nodiscard]] double progress() const override { return input_->progress(); }

  std::size_t read(std::span<PageId> pages, std::span<Event> /*events*/) override {
    std::size_t count = 0;
    while (count == 0) {
      const std::string_view bytes = input_->peek(sizeof(OracleRecord));
      if (bytes.empty()) break;
      const std::span records(reinterpret_cast<const OracleRecord*>(bytes.data()),
                              std::min(bytes.size() / sizeof(OracleRecord), pages.size()));
      if (records.empty()) {
        input_->fail(fmt::format("the trace is truncated: record {} has only {} of its 24 bytes",
                                 records_ + 1, bytes.size()));
      }
      for (const OracleRecord& record : records) {
        pages[count] = PageId{record.id};
        count += record.size != 0 ? 1 : 0;  // As libCacheSim does.
      }
      input_->skip(records.size_bytes());
      records_ += records.size();
    }
    return count;
  }

 private:
  std::unique_ptr<Input> input_;
  std::uint64_t records_ = 0;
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

std::unique_ptr<Reader> open_oracle_general(std::unique_ptr<Input> input,
                                            const ReadOptions& /*options*/) {
  return std::make_unique<OracleReader>(std::move(input));
}

std::unique_ptr<Writer> create_oracle_general(Output& output, const std::vector<Stream>& streams) {
  return std::make_unique<OracleWriter>(output, streams.front().page_size);
}

}  // namespace mtvm::memory::trace
