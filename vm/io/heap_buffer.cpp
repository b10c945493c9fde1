#include "vm/io/heap_buffer.h"

#include "vm/data/text.h"
#include "vm/data/work_lists.h"

namespace mtvm::vm {

bool HeapSource::refill() {
  if (fetched_ == end_position_) return false;
  const std::string_view kept = buffered();
  std::copy(kept.begin(), kept.end(), buffer_.begin());
  const auto run = heap_.read_span<char>(
      payload_address(bytes_) + fetched_,
      std::min({end_position_ - fetched_, step_, buffer_.size() - kept.size()}));
  set_buffer(buffer_.data(), std::copy(run.begin(), run.end(), buffer_.data() + kept.size()));
  fetched_ += run.size();
  step_ = std::min(4 * step_, buffer_.size());
  return true;
}

void HeapSink::reserve(std::uint64_t size) {
  storage_ = reserve_bytes(heap_, storage_, stored_, size);
}

void HeapSink::drain() {
  if (pending().empty()) return;
  reserve(std::max<std::uint64_t>(size(), 56));
  heap_.write_bytes(payload_address(storage_) + stored_, std::as_bytes(std::span{pending()}));
  stored_ = size();
  clear();
}

Value HeapSink::to_bytevector() {
  const Value copy = reserve_bytes(heap_, Value::boolean(false), 0, size());
  if (stored_ != 0) heap_.copy_bytes(payload_address(copy), payload_address(storage_), stored_);
  heap_.write_bytes(payload_address(copy) + stored_, std::as_bytes(std::span{pending()}));
  return copy;
}

Value HeapSink::to_string() {
  if (stored_ == 0) return make_string(heap_, pending());
  const Text utf8{payload_address(storage()), stored_, false};
  std::uint64_t length = 0;
  bool wide = false;
  for (Text rest = utf8; rest.length != 0;) {
    const auto run = heap_.read_span<char>(rest.address, rest.length);
    const std::size_t ascii = ascii_prefix({run.data(), run.size()});
    length += ascii;
    for (const char byte : run.subspan(ascii)) {
      length += (byte & 0xC0) != 0x80 ? 1 : 0;
      wide = wide || static_cast<unsigned char>(byte) > 0xC3;  // What leads U+0100 and above.
    }
    rest = rest.slice(run.size(), rest.length);
  }
  const Value string = allocate_string(heap_, length, wide);
  const Text text{payload_address(string), length, wide};
  if (length == utf8.length) {
    heap_.copy_bytes(text.address, utf8.address, length);
  } else {
    HeapSource source(heap_);
    source.open(storage_, 0, stored_);
    for (std::uint64_t index = 0; index < length; ++index) {
      set_character(heap_, text, index, static_cast<char32_t>(source.take_character()));
    }
  }
  return string;
}

}  // namespace mtvm::vm
