// Every trace reader on any bytes. It must read to the end or refuse with one of its two errors.

#include <fuzzer/FuzzedDataProvider.h>

#include "memory/trace/formats/formats.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace mtvm::memory;
  FuzzedDataProvider input(data, size);
  const trace::ReadOptions options{
      .format =
          input.PickValueInArray({"", "mtvm", "pages", "csv", "oracle-general", "din", "lackey"}),
      .space = input.PickValueInArray({"", "heap", "stack", "code"}),
      .page_size = input.PickValueInArray<std::uint64_t>({0, 1, 4096}),
      .column = input.PickValueInArray({"", "2", "page"}),
      .hexadecimal = input.ConsumeBool()};
  try {
    const auto reader = trace::open_trace(
        std::make_unique<trace::Input>("fuzz", input.ConsumeRemainingBytesAsString()), options);
    // A few bytes can stand for any number of references.
    std::vector<PageId> pages(256);
    std::vector<trace::Event> events(pages.size());
    for (int batch = 0; batch < 256 && reader->read(pages, events) != 0; ++batch) {
    }
  } catch (const trace::TraceError&) {
  } catch (const std::invalid_argument&) {
  }
  return 0;
}
