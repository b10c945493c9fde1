#pragma once

#include <bit>
#include <cstdint>

namespace mtvm::vm {

// Byte addresses in three of the spaces. The stack's are private to it.
enum class HeapAddress : std::uint64_t {};
enum class CodeAddress : std::uint32_t {};
enum class SymbolAddress : std::uint32_t {};

constexpr HeapAddress operator+(HeapAddress address, std::uint64_t bytes) {
  return HeapAddress{static_cast<std::uint64_t>(address) + bytes};
}

// The low three bits of a cell. Odd tags point into the heap, or are the header of an object there.
enum class Tag : std::uint8_t {
  fixnum = 0b000,
  pair = 0b001,
  flonum = 0b010,  // and 0b110
  object = 0b011,
  immediate = 0b100,
  closure = 0b101,
  header = 0b111,
};

// A Scheme value: one 64-bit cell. `==` is `eq?`.
class Value {
 public:
  static constexpr unsigned tag_bits = 3;
  static constexpr std::uint64_t tag_mask = 0b111;
  static constexpr unsigned payload_shift = 8;  // Of a value with Tag::immediate.
  static constexpr std::int64_t max_fixnum = (std::int64_t{1} << 60) - 1;
  static constexpr std::int64_t min_fixnum = -max_fixnum - 1;

  Value() = default;
  static constexpr Value from_bits(std::uint64_t bits) { return Value{bits}; }
  [[nodiscard]] constexpr std::uint64_t bits() const { return bits_; }
  [[nodiscard]] constexpr bool has_tag(Tag tag) const {
    return ((bits_ - static_cast<std::uint64_t>(tag)) & tag_mask) == 0;
  }
  friend constexpr bool operator==(Value, Value) = default;

  static constexpr bool fits_fixnum(std::int64_t number) {
    return number >= min_fixnum && number <= max_fixnum;
  }
  static constexpr Value fixnum(std::int64_t number) {
    return Value{static_cast<std::uint64_t>(number) << tag_bits};
  }
  [[nodiscard]] constexpr bool is_fixnum() const { return has_tag(Tag::fixnum); }
  [[nodiscard]] constexpr std::int64_t as_fixnum() const {
    return static_cast<std::int64_t>(bits_) >> tag_bits;
  }

  // A double is biased and rotated so that two bits of its exponent land on the tag. That makes
  // zero, the infinities, NaN and magnitudes from 2^-127 to 2^129 immediate. For most others the
  // result is not `is_small_flonum`, and they are boxed (Heap::make_flonum).
  static constexpr std::uint64_t flonum_bias = std::uint64_t{5} << 59;
  static constexpr int flonum_rotation = 4;
  static constexpr Value try_small_flonum(double number) {
    return Value{std::rotl(std::bit_cast<std::uint64_t>(number) + flonum_bias, flonum_rotation)};
  }
  [[nodiscard]] constexpr bool is_small_flonum() const { return ((bits_ - 0b10) & 0b11) == 0; }
  [[nodiscard]] constexpr double as_small_flonum() const {
    return std::bit_cast<double>(std::rotr(bits_, flonum_rotation) - flonum_bias);
  }

  static constexpr Value pointer(HeapAddress address, Tag tag) {
    return Value{static_cast<std::uint64_t>(address) + static_cast<std::uint64_t>(tag)};
  }
  [[nodiscard]] constexpr bool is_pointer() const { return (bits_ & 1) != 0; }
  [[nodiscard]] constexpr bool is_pair() const { return has_tag(Tag::pair); }
  [[nodiscard]] constexpr bool is_object() const { return has_tag(Tag::object); }
  [[nodiscard]] constexpr bool is_procedure() const { return has_tag(Tag::closure); }
  [[nodiscard]] constexpr HeapAddress address() const { return HeapAddress{bits_ & ~tag_mask}; }

  static constexpr Value boolean(bool truth) {
    return immediate(Immediate::boolean, truth ? 1 : 0);
  }
  [[nodiscard]] constexpr bool is_boolean() const { return is(Immediate::boolean); }
  [[nodiscard]] constexpr bool is_false() const { return *this == boolean(false); }
  [[nodiscard]] constexpr bool is_true() const { return !is_false(); }

  static constexpr Value character(char32_t code) { return immediate(Immediate::character, code); }
  [[nodiscard]] constexpr bool is_character() const { return is(Immediate::character); }
  [[nodiscard]] constexpr char32_t as_character() const { return static_cast<char32_t>(payload()); }

  // Symbols and record types are addresses in the symbol space.
  static constexpr Value symbol(SymbolAddress address) {
    return immediate(Immediate::symbol, static_cast<std::uint64_t>(address));
  }
  static constexpr Value record_type(SymbolAddress address) {
    return immediate(Immediate::record_type, static_cast<std::uint64_t>(address));
  }
  [[nodiscard]] constexpr bool is_symbol() const { return is(Immediate::symbol); }
  [[nodiscard]] constexpr bool is_record_type() const { return is(Immediate::record_type); }
  [[nodiscard]] constexpr SymbolAddress symbol_address() const {
    return static_cast<SymbolAddress>(payload());
  }

  static constexpr Value null() { return immediate(Immediate::unique, 0); }
  static constexpr Value unspecified() { return immediate(Immediate::unique, 1); }
  static constexpr Value eof() { return immediate(Immediate::unique, 2); }
  // What a variable holds before its definition has run. Programs never see it.
  static constexpr Value unbound() { return immediate(Immediate::unique, 3); }
  // What a primitive gets for an optional argument that was left out.
  static constexpr Value absent() { return immediate(Immediate::unique, 4); }
  // What the scout has in place of a value that it cannot know. Programs never see it.
  static constexpr Value unknown() { return immediate(Immediate::unique, 5); }
  [[nodiscard]] constexpr bool is_null() const { return *this == null(); }
  [[nodiscard]] constexpr bool is_absent() const { return *this == absent(); }

 private:
  enum class Immediate : std::uint8_t { boolean, unique, character, symbol, record_type };

  explicit constexpr Value(std::uint64_t bits) : bits_(bits) {}
  static constexpr Value immediate(Immediate kind, std::uint64_t payload) {
    return Value{payload << payload_shift | static_cast<std::uint64_t>(kind) << tag_bits |
                 static_cast<std::uint64_t>(Tag::immediate)};
  }
  [[nodiscard]] constexpr bool is(Immediate kind) const {
    return static_cast<std::uint8_t>(bits_) == immediate(kind, 0).bits_;
  }
  [[nodiscard]] constexpr std::uint64_t payload() const { return bits_ >> payload_shift; }

  std::uint64_t bits_;
};

}  // namespace mtvm::vm
