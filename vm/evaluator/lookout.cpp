#include "vm/evaluator/lookout.h"

#include <algorithm>
#include <boost/container/static_vector.hpp>
#include <optional>
#include <utility>

#include "memory/space/preview.h"
#include "vm/object.h"

namespace mtvm::vm {

// One look along one argument. Any value is safe here, since it only reads, through the preview.
class Lookout::Walk {
 public:
  Walk(memory::Preview& preview, Value sequence)
      : preview_(preview), heap_(preview.view(memory::Space::heap)), sequence_(sequence) {}

  // `place` is where to start, and becomes where the fault was. It is absent for the beginning.
  void run(Value& place) {
    const Value start = sequence_.is_pair() ? sequence_ : Value::fixnum(0);
    Value next = place.is_absent() ? start : std::exchange(place, Value::absent());
    while (place.is_absent()) {
      const Value here = next;
      const std::optional<Value> element = take(next);
      // The fault may be on the sequence's own page, and then the walk goes on from there.
      if (!element) {
        if (has_met_fault_) place = here;
        return;
      }
      if (find_path(*element)) place = here;
    }
    is_asking_ = true;
    while (const std::optional<Value> element = take(next)) follow_path(*element);
  }

 private:
  static constexpr std::uint64_t most_fields = 8;

  std::optional<Value> cell(HeapAddress address) {
    const auto number = static_cast<std::uint64_t>(address);
    preview_.spend(1);
    has_met_fault_ = preview_.is_demanded(number);
    if (!is_asking_ && !heap_.is_at_hand(number)) return std::nullopt;
    const std::byte* found = heap_.read(number);
    return found == nullptr ? std::nullopt : std::optional{*reinterpret_cast<const Value*>(found)};
  }

  // Absent if the object has no such field, or it is not at hand.
  std::optional<Value> field(Value object, std::uint64_t index) {
    has_met_fault_ = false;
    if (object.is_pair() && index < 2) return cell(object.address() + index * cell_size);
    const std::optional<Value> first = object.is_object() ? cell(object.address()) : std::nullopt;
    if (!first) return std::nullopt;
    const Header header{*first};
    const bool has_field =
        (header.is(Kind::vector) || header.is(Kind::record)) && index < header.length();
    return has_field ? cell(field_address(object, index)) : std::nullopt;
  }

  // The element at `place`, which moves on.
  std::optional<Value> take(Value& place) {
    if (!sequence_.is_pair()) {
      const std::int64_t index =
          std::exchange(place, Value::fixnum(place.as_fixnum() + 1)).as_fixnum();
      return field(sequence_, static_cast<std::uint64_t>(index));
    }
    const std::optional<Value> element = place.is_pair() ? field(place, 0) : std::nullopt;
    if (element) place = field(place, 1).value();
    return element;
  }

  bool find_path(Value object) {
    if (!object.is_pointer()) return false;
    if (preview_.is_demanded(object.bits())) return true;
    if (path_.size() == path_.capacity()) return false;
    for (std::uint8_t index = 0; index < most_fields; ++index) {
      const std::optional<Value> part = field(object, index);
      if (!part) break;
      path_.push_back(index);
      if (find_path(*part)) return true;
      path_.pop_back();
    }
    return false;
  }

  void follow_path(Value object) {
    for (const std::uint8_t index : path_) object = field(object, index).value_or(Value::absent());
    if (object.is_pointer()) cell(object.address());
  }

  memory::Preview& preview_;
  memory::Preview::View& heap_;
  Value sequence_;
  bool is_asking_ = false;      // Until the place is found, it passes only pages already used.
  bool has_met_fault_ = false;  // Whether the last cell that it tried is on the faulting page.
  boost::container::static_vector<std::uint8_t, 3> path_;  // The fields that lead from an element.
};

void Lookout::look(memory::Preview& preview, std::span<const Value> arguments) {
  // A short call is better served by the scout, which finds the calls that come after it.
  constexpr unsigned faults_in_a_long_call = 3;
  ++faults_;
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    if (arguments_[index].sequence == arguments[index]) continue;
    arguments_[index] = {.sequence = arguments[index]};
    faults_ = 1;
  }
  if (faults_ < faults_in_a_long_call) return;
  // The long argument is more often the last, and a call with very many has them all in that one.
  for (std::size_t index = arguments.size(); index-- != 0;) {
    if (arguments[index].is_pointer()) Walk{preview, arguments[index]}.run(arguments_[index].place);
  }
}

}  // namespace mtvm::vm
