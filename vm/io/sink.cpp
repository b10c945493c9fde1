#include "vm/io/sink.h"

#include <string>

#include "vm/data/text.h"
#include "vm/io/source.h"

namespace mtvm::vm {

void Sink::put_in_parts(std::string_view bytes) {
  while (bytes.size() > room()) {
    const std::string_view part = bytes.substr(0, room());
    next_ = std::copy(part.begin(), part.end(), next_);
    bytes.remove_prefix(part.size());
    drain();
  }
  next_ = std::copy(bytes.begin(), bytes.end(), next_);
}

void Sink::encode(char32_t code) {
  std::string utf8;
  append_utf8(utf8, code);
  put(utf8);
}

void Sink::put_bytes(Heap& heap, HeapAddress start, std::uint64_t size) {
  while (size != 0) {
    if (room() == 0) drain();
    const auto run = heap.read_span<char>(start, std::min<std::uint64_t>(size, room()));
    next_ = std::copy(run.begin(), run.end(), next_);
    start = start + run.size();
    size -= run.size();
  }
}

void Sink::put_text(Heap& heap, Text text) {
  while (text.length != 0) {
    std::size_t taken = 0;
    if (!text.wide && room() != 0) {
      const auto run =
          heap.read_span<std::uint8_t>(text.address, std::min<std::uint64_t>(text.length, room()));
      taken = ascii_prefix({reinterpret_cast<const char*>(run.data()), run.size()});
      next_ = std::copy_n(reinterpret_cast<const char*>(run.data()), taken, next_);
    }
    if (taken == 0) put_character(character_at(heap, text, taken++));
    text = text.slice(taken, text.length);
  }
}

}  // namespace mtvm::vm
