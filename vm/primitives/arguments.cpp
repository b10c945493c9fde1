#include "vm/primitives/arguments.h"

#include <fmt/core.h>

#include "vm/data/lists.h"

namespace mtvm::vm {

void wrong_kind(Kind expected, Value got) {
  const std::string_view name = Header{expected, 0}.layout().name;
  wrong_argument(fmt::format("{} {}", expected == Kind::error ? "an" : "a", name), got);
}

void wrong_index(std::uint64_t length, Value got) {
  wrong_argument(fmt::format("an index below {}", length), got);
}

void wrong_position(Range allowed, Value got) {
  wrong_argument(fmt::format("an index from {} to {}", allowed.start, allowed.end), got);
}

void wrong_length(Value got) {
  const bool negative = got.is_fixnum() && got.as_fixnum() < 0;
  wrong_argument(negative ? "a length of 0 or more" : "a length (an exact integer below 2^52)",
                 got);
}

std::uint64_t expect_destination(Value at, std::uint64_t count, std::uint64_t length) {
  const std::uint64_t start = expect_position(at, {0, length});
  if (count > length - start) {
    throw ArgumentError(fmt::format("expected room for {} elements after index {}, got room for {}",
                                    count, start, length - start));
  }
  return start;
}

std::uint64_t expect_list(Machine& machine, Value list) {
  std::uint64_t length = 0;
  for_each_pair(machine, list, [&](Value /*pair*/, Value /*element*/) { ++length; });
  return length;
}

}  // namespace mtvm::vm
