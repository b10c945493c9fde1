#include <fmt/core.h>

#include <array>
#include <utility>

#include "memory/trace/formats/read_options.h"
#include "memory/trace/formats/text/text_formats.h"

namespace mtvm::memory::trace {

namespace {

// `spell(buffer, page, event)` returns the end of its line.
template <class Spell>
class LineWriter final : public Writer {
 public:
  LineWriter(Output& output, Spell spell) : output_(&output), spell_(std::move(spell)) {}

  void write(std::size_t /*stream*/, PageId page, Event event) override {
    if (event.is_reference() || event.action == Action::flush) {
      output_->write({line_.data(), spell_(line_.data(), number(page), event)});
    }
  }
  void finish() override {}

 private:
  Output* output_;
  Spell spell_;
  std::array<char, 64> line_{};
};

template <class Spell>
std::unique_ptr<Writer> make_line_writer(Output& output, Spell spell) {
  return std::make_unique<LineWriter<Spell>>(output, std::move(spell));
}

// `spell(buffer, address, label)`, where the label is din's.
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
    return spell(line, address,
                 event.action == Action::flush   ? 4
                 : event.action == Action::write ? 1
                                                 : read);
  });
}

}  // namespace

std::unique_ptr<Writer> create_pages(Output& output, const std::vector<Stream>& /*streams*/) {
  return make_line_writer(output, [](char* line, std::uint64_t page, Event /*event*/) {
    return fmt::format_to(line, "{}\n", page);
  });
}

std::unique_ptr<Writer> create_csv(Output& output, const std::vector<Stream>& streams) {
  if (streams.front().detail == Detail::pages) {
    output.write("page\n");
    return create_pages(output, streams);
  }
  output.write("page,access,actor\n");
  return make_line_writer(output, [](char* line, std::uint64_t page, Event event) {
    return fmt::format_to(line, "{},{},{}\n", page,
                          event.action == Action::write ? "write" : "read",
                          event.by_collector ? "collector" : "program");
  });
}

std::unique_ptr<Writer> create_din(Output& output, const std::vector<Stream>& streams) {
  return make_address_writer(output, streams.front(),
                             [](char* line, std::uint64_t address, int label) {
                               return fmt::format_to(line, "{} {:x}\n", label, address);
                             });
}

std::unique_ptr<Writer> create_lackey(Output& output, const std::vector<Stream>& streams) {
  return make_address_writer(
      output, streams.front(), [](char* line, std::uint64_t address, int label) {
        constexpr std::array letters{" L", " S", "I "};
        return fmt::format_to(line, "{} {:08x},1\n", letters.at(label), address);
      });
}

// With 0x, so that the format is recognised whatever the digits are.
std::unique_ptr<Writer> create_rw(Output& output, const std::vector<Stream>& streams) {
  return make_address_writer(
      output, streams.front(), [](char* line, std::uint64_t address, int label) {
        return fmt::format_to(line, "{:#010x} {}\n", address, label == 1 ? 'W' : 'R');
      });
}

}  // namespace mtvm::memory::trace
