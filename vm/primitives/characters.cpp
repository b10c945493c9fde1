// R7RS 6.6. Each question is answered for ASCII without Unicode's tables.

#include <unictype.h>

#include <array>
#include <functional>

#include "vm/primitives/arguments.h"
#include "vm/primitives/predicates.h"
#include "vm/text/cases.h"

namespace mtvm::vm {
namespace {

template <class Relation>
Value compare_characters(Machine& /*machine*/, Value first, Rest others) {
  return holds_in_chain(first, others, [](Value x, Value y) {
    const char32_t left = expect_character(x);
    return Relation{}(left, expect_character(y));
  });
}

template <class Relation>
struct IgnoringCase {
  bool operator()(char32_t left, char32_t right) const {
    return Relation{}(convert_case(left, Case::folded), convert_case(right, Case::folded));
  }
};

constexpr bool is_ascii_upper(char32_t code) { return code - U'A' < 26; }
constexpr bool is_ascii_lower(char32_t code) { return code - U'a' < 26; }
constexpr bool is_ascii_letter(char32_t code) { return is_ascii_lower(code | 0x20); }
constexpr bool is_ascii_space(char32_t code) { return code == U' ' || code - U'\t' < 5; }

template <bool (*in_ascii)(char32_t), bool (*in_unicode)(ucs4_t)>
Value has_property(Machine& /*machine*/, Value character) {
  const char32_t code = expect_character(character);
  return Value::boolean(code < ascii_end ? in_ascii(code) : in_unicode(code));
}

// Negative for what is not a decimal digit.
int decimal_value(char32_t code) {
  if (code >= ascii_end) return uc_decimal_value(code);
  return code <= U'9' ? static_cast<int>(code) - '0' : -1;
}

Value is_numeric_character(Machine& /*machine*/, Value character) {
  return Value::boolean(decimal_value(expect_character(character)) >= 0);
}

Value digit_value(Machine& /*machine*/, Value character) {
  const int digit = decimal_value(expect_character(character));
  return digit >= 0 ? Value::fixnum(digit) : Value::boolean(false);
}

Value character_to_integer(Machine& /*machine*/, Value character) {
  return Value::fixnum(expect_character(character));
}

Value integer_to_character(Machine& /*machine*/, Value code) {
  if (!code.is_fixnum() || !is_scalar_value(code.as_fixnum())) {
    wrong_argument("a Unicode scalar value (0 to #xD7FF, or #xE000 to #x10FFFF)", code);
  }
  return Value::character(static_cast<char32_t>(code.as_fixnum()));
}

template <Case to>
Value character_in_case(Machine& /*machine*/, Value character) {
  return Value::character(convert_case(expect_character(character), to));
}

template <auto function>
constexpr Primitive in_scheme_char(std::string_view name) {
  return primitive<function>(name, library::character, Effect::foldable);
}

template <auto function>
constexpr Primitive character_test(std::string_view name) {
  return predicate<function>(name, library::character, Effect::foldable);
}

}  // namespace

PrimitiveTable characters_primitives() {
  static constexpr std::array table{
      predicate<test_value<&Value::is_character>>("char?", library::base, Effect::none),
      predicate<compare_characters<std::equal_to<>>>("char=?", library::base, Effect::foldable),
      predicate<compare_characters<std::less<>>>("char<?", library::base, Effect::foldable)
          .with(Shortcut::character_less),
      predicate<compare_characters<std::greater<>>>("char>?", library::base, Effect::foldable)
          .with(Shortcut::character_greater),
      predicate<compare_characters<std::less_equal<>>>("char<=?", library::base, Effect::foldable)
          .with(Shortcut::character_at_most),
      predicate<compare_characters<std::greater_equal<>>>("char>=?", library::base,
                                                          Effect::foldable)
          .with(Shortcut::character_at_least),
      primitive<character_to_integer>("char->integer", library::base, Effect::foldable),
      primitive<integer_to_character>("integer->char", library::base, Effect::foldable)
          .with(Shortcut::to_character),

      character_test<compare_characters<IgnoringCase<std::equal_to<>>>>("char-ci=?"),
      character_test<compare_characters<IgnoringCase<std::less<>>>>("char-ci<?"),
      character_test<compare_characters<IgnoringCase<std::greater<>>>>("char-ci>?"),
      character_test<compare_characters<IgnoringCase<std::less_equal<>>>>("char-ci<=?"),
      character_test<compare_characters<IgnoringCase<std::greater_equal<>>>>("char-ci>=?"),
      character_test<has_property<is_ascii_letter, uc_is_property_alphabetic>>("char-alphabetic?"),
      character_test<has_property<is_ascii_space, uc_is_property_white_space>>("char-whitespace?"),
      character_test<has_property<is_ascii_upper, uc_is_property_uppercase>>("char-upper-case?"),
      character_test<has_property<is_ascii_lower, uc_is_property_lowercase>>("char-lower-case?"),
      character_test<is_numeric_character>("char-numeric?"),
      in_scheme_char<digit_value>("digit-value"),
      in_scheme_char<character_in_case<Case::upper>>("char-upcase"),
      in_scheme_char<character_in_case<Case::lower>>("char-downcase"),
      in_scheme_char<character_in_case<Case::folded>>("char-foldcase"),
  };
  return table;
}

}  // namespace mtvm::vm
