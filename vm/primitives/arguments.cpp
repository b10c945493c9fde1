#include "vm/primitives/arguments.h"

#include <fmt/core.h>

#include "vm/data/lists.h"

namespace mtvm::vm {

void wrong_index(std::uint64_t length, Value got) {
  if (length == 0) throw ArgumentError("it is empty, so it has no element at index", {got});
  if (!got.is_fixnum() || got.as_fixnum() < 0) wrong_position({0, length - 1}, got);
  wrong_argument(fmt::format("an index below {}", length), got);
}

void wrong_position(Range allowed, Value got) {
  wrong_argument(fmt::format("{} from {} to {}", got.is_fixnum() ? "an index" : "an exact integer",
                             allowed.start, allowed.end),
                 got);
}

void wrong_length(std::string_view what, Value got) {
  const bool negative = got.is_fixnum() && got.as_fixnum() < 0;
  wrong_argument(
      fmt::format("{} {}", what, negative ? "of 0 or more" : "(an exact integer below 2^52)"), got);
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
