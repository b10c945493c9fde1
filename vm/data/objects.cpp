#include "vm/data/objects.h"

#include <fmt/core.h>

#include <array>

#include "vm/data/lists.h"
#include "vm/text/utf8.h"

namespace mtvm::vm {

void wrong_kind(Kind expected, Value got) {
  const std::string_view name = Header{expected, 0}.layout().name;
  wrong_argument(fmt::format("{} {}", expected == Kind::error ? "an" : "a", name), got);
}

Value make_error_object(Heap& heap, ErrorKind kind, Value message, Value irritants) {
  return heap.make_object(
      Kind::error, std::array{Value::fixnum(static_cast<std::int64_t>(kind)), message, irritants});
}

Value make_error_object(Machine& machine, const Error& error) {
  Heap& heap = machine.heap();
  ListBuilder irritants(heap);
  for (const Value irritant : error.irritants()) irritants.add(irritant);
  return make_error_object(heap, error.kind(), make_string(heap, std::string_view{error.what()}),
                           irritants.list());
}

}  // namespace mtvm::vm
