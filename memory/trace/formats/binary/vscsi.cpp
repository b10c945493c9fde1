
#include <fmt/core.h>

#include <utility>

#include "memory/trace/formats/binary/records.h"
#include "memory/trace/formats/requests/request_reader.h"

namespace mtvm::memory::trace {

namespace {

struct [[gnu::packed, gnu::may_alias]] VscsiRecord1 {
  static constexpr unsigned expected_version = 1;

  std::uint32_t serial;
  std::uint32_t size;
  std::uint32_t unused;
  std::uint16_t command;
  std::uint16_t version;  // In its high byte.
  std::uint64_t block;
  std::uint64_t time;
};
static_assert(sizeof(VscsiRecord1) == 32);

struct [[gnu::packed, gnu::may_alias]] VscsiRecord2 {
  static constexpr unsigned expected_version = 2;

  std::uint16_t command;
  std::uint16_t version;
  std::uint32_t serial;
  std::uint32_t size;
  std::uint32_t unused;
  std::uint64_t block;
  std::uint64_t time;
  std::uint64_t latency;
};
static_assert(sizeof(VscsiRecord2) == 40);

template <class Record>
bool is_sound(const Record& record) {
  return record.version >> 8U == Record::expected_version && record.command <= 0xFF;
}

template <class Record>
bool are_sound(std::string_view start) {
  const std::span records = records_in<Record>(start);
  return !records.empty() && std::ranges::all_of(records, is_sound<Record>);
}

template <class Record>
class VscsiReader final : public RequestReader {
 public:
  VscsiReader(std::unique_ptr<Input> file, const ReadOptions& options)
      : RequestReader(std::move(file), "record"),
        scale_(Scale::of(options.columns.unit.value_or(sector_size), options.page_size)) {
    begin(
        fmt::format("vscsi version {}: {}", Record::expected_version,
                    scale_.has_addresses() ? fmt::format("{}-byte blocks, with sizes", scale_.unit)
                                           : "block numbers as pages, sizes unused"),
        scale_, Detail::accesses);
  }

 private:
  [[nodiscard]] std::uint64_t place() const override { return records_; }

  void parse() override {
    static constexpr Noun other_command{"command that neither reads nor writes",
                                        "commands that neither read nor write"};
    while (!full()) {
      const std::string_view bytes = peek_records(input(), sizeof(Record), records_);
      if (bytes.empty()) return;
      const Record& record = records_in<Record>(bytes).front();
      ++records_;
      if (!is_sound(record)) {
        refuse(fmt::format("this is no vscsi record of version {}", Record::expected_version));
      }
      if (const std::optional<bool> writes = means_write(std::uint64_t{record.command})) {
        take({record.block, *writes, scale_.has_addresses() ? record.size : 1});
      } else {
        skip(other_command);
      }
      input().skip(sizeof(Record));
    }
  }

  Scale scale_;
  std::uint64_t records_ = 0;
};

}  // namespace

bool looks_like_vscsi(std::string_view start) {
  return are_sound<VscsiRecord1>(start) || are_sound<VscsiRecord2>(start);
}

// A damaged file goes by its first record, so that the message can name the first bad one.
std::unique_ptr<Reader> open_vscsi(std::unique_ptr<Input> input, const ReadOptions& options) {
  const std::string_view start = input->peek(Input::window_size);
  if (!are_sound<VscsiRecord1>(start) &&
      are_sound<VscsiRecord2>(start.substr(0, sizeof(VscsiRecord2)))) {
    return std::make_unique<VscsiReader<VscsiRecord2>>(std::move(input), options);
  }
  return std::make_unique<VscsiReader<VscsiRecord1>>(std::move(input), options);
}

}  // namespace mtvm::memory::trace
