#include "vm/evaluator/lookout.h"

#include <algorithm>
#include <optional>

#include "memory/space/preview.h"
#include "vm/object.h"

namespace mtvm::vm {

// One look. Any value is safe here, since it only reads, and only through the preview.
class Lookout::Walk {
 public:
  explicit Walk(memory::Preview& preview)
      : preview_(preview), heap_(preview.view(memory::Space::heap)) {}

  // Moves `saved` on as far as the primitive is known to have come.
  void run(Cursors& saved) {
    Cursors next = saved;
    bool is_behind = true;
    unsigned steps_beyond = 0;
    for (bool has_path = false; !has_path;) {
      if (is_behind) saved = next;
      if (!is_behind && ++steps_beyond > most_steps_beyond) return;
      const Cursors here = next;
      const ForEachArgument<Value> elements = take_elements(next);
      if (has_met_fault_) return;  // It is on a page of a sequence itself.
      if (elements.empty()) return is_behind ? saved.clear() : void();
      has_path = std::ranges::any_of(elements, [&](Value element) { return find_path(element); });
      if (has_path) saved = here;
      // What the primitive has just passed is still resident.
      is_behind = is_behind && is_all_resident_;
    }
    is_asking_ = true;
    while (!next.empty()) {
      for (const Value element : take_elements(next)) follow_path(element);
    }
  }

 private:
  static constexpr std::uint8_t most_fields = 8;
  static constexpr unsigned most_steps_beyond = 256;

  std::optional<Value> cell(HeapAddress address) {
    const auto number = static_cast<std::uint64_t>(address);
    preview_.spend(1);
    if (!is_asking_ && !heap_.is_at_hand(number)) return std::nullopt;
    const std::byte* found = heap_.read(number);
    return found == nullptr ? std::nullopt : std::optional{*reinterpret_cast<const Value*>(found)};
  }

  // Absent if the object has no such field, or its header is not at hand.
  std::optional<HeapAddress> address_of_field(Value object, std::uint64_t index) {
    if (object.is_pair() && index < 2) return object.address() + index * cell_size;
    const std::optional<Value> first = object.is_object() ? cell(object.address()) : std::nullopt;
    const Header header{first.value_or(Value::absent())};
    const bool has_fields = header.is(Kind::vector) || header.is(Kind::record);
    if (!has_fields || index >= header.length()) return std::nullopt;
    return field_address(object, index);
  }

  std::optional<Value> field(Value object, std::uint64_t index) {
    const std::optional<HeapAddress> address = address_of_field(object, index);
    return address ? cell(*address) : std::nullopt;
  }

  // The first cell stands in for it if the header is not at hand.
  HeapAddress last_cell(Value object) {
    const std::optional<Value> first = object.is_object() ? cell(object.address()) : std::nullopt;
    if (!first || !first->has_tag(Tag::header) || Header{*first}.kind() >= Kind::forwarded) {
      return object.address();
    }
    return object.address() + (Header{*first}.size_in_bytes() - cell_size);
  }

  // The element at each cursor, which moves on. One that can go no further is removed.
  ForEachArgument<Value> take_elements(Cursors& cursors) {
    ForEachArgument<Value> elements;
    Cursors moved;
    for (const auto [sequence, place] : cursors) {
      const bool is_list = sequence.is_pair();
      if (is_list && !place.is_pair()) continue;
      const std::optional<HeapAddress> address =
          is_list ? car_address(place) : address_of_field(sequence, place.as_fixnum());
      if (!address) continue;
      has_met_fault_ |= preview_.is_demanded(static_cast<std::uint64_t>(*address));
      const std::optional<Value> element = cell(*address);
      if (!element) continue;
      elements.push_back(*element);
      moved.push_back({sequence, is_list ? field(place, 1).value_or(Value::null())
                                         : Value::fixnum(place.as_fixnum() + 1)});
    }
    cursors = moved;
    return elements;
  }

  // NOLINTNEXTLINE(misc-no-recursion): no deeper than `path_` is long.
  bool find_path(Value object) {
    if (!object.is_pointer()) return false;
    wants_end_ = !preview_.is_demanded(object.bits());
    if (!wants_end_ || preview_.is_demanded(static_cast<std::uint64_t>(last_cell(object))))
      return true;
    if (path_.empty()) is_all_resident_ = is_all_resident_ && heap_.is_resident(object.bits());
    for (std::uint8_t index = 0; index < most_fields && path_.size() < path_.capacity(); ++index) {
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
    if (object.is_pointer()) cell(wants_end_ ? last_cell(object) : object.address());
  }

  memory::Preview& preview_;
  memory::Preview::View& heap_;
  bool is_asking_ = false;  // Until the place is found, it passes only pages that have been used.
  bool wants_end_ = false;  // Whether the fault was at the end of an object that crosses pages.
  bool has_met_fault_ = false;
  bool is_all_resident_ = true;                            // Of the elements so far.
  boost::container::static_vector<std::uint8_t, 3> path_;  // The fields that lead from an element.
};

void Lookout::look(memory::Preview& preview, std::span<const Value> arguments) {
  if (!std::ranges::equal(arguments, arguments_)) {
    arguments_.assign(arguments.begin(), arguments.end());
    cursors_.clear();
    faults_ = 0;
  }
  // A short call is better served by the scout, which finds the calls that come after it.
  constexpr unsigned faults_in_a_long_call = 3;
  if (++faults_ < faults_in_a_long_call) return;
  if (cursors_.empty()) {
    // A call with more arguments than registers has them all in a vector, after the others.
    const bool is_packed = arguments.size() > max_register_arguments;
    for (const Value argument : is_packed ? arguments.last(1) : arguments) {
      cursors_.push_back({argument, argument.is_pair() ? argument : Value::fixnum(0)});
    }
  }
  Walk{preview}.run(cursors_);
}

}  // namespace mtvm::vm
