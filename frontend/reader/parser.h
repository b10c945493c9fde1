#pragma once

// Tokens to data, without recursion. The Builder decides what a datum is, and where the unfinished
// ones wait:
//
//   using Datum;                                   cheap to copy, and compared with ==
//   Datum atom(vm::Value, position), symbol(text, position), cons(Datum, Datum, position),
//         vector(Datum list, length, position), null()
//   Datum car(Datum), cdr(Datum); void set_car(Datum, Datum), set_cdr(Datum, Datum)
//   void set_element(Datum vector, index, Datum)
//   vm::Value immediate(Datum)                     the datum if it is a fixnum; else anything else
//   std::uint64_t share(Datum)                     notes that it is labelled; gives its identity
//   void push(const OpenDatum<Datum>&); OpenDatum<Datum> pop()

#include <fmt/core.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "frontend/reader/lexer.h"
#include "vm/spaces/heap.h"

namespace mtvm::frontend {

// A datum that has begun. Without `opener`, nothing has.
template <class Datum>
struct OpenDatum {
  enum class Stage : std::uint8_t { elements, after_dot, complete };

  TokenKind opener = TokenKind::end;
  Stage stage = Stage::elements;
  vm::SourcePosition position{};
  std::uint64_t number = 0;  // How many elements there are, or which label this is.
  Datum first{};
  Datum last{};
};

template <class Builder>
class Parser {
 public:
  using Datum = typename Builder::Datum;

  Parser(vm::Heap& heap, Lexer& lexer, Builder& builder)
      : heap_(heap), lexer_(lexer), builder_(builder) {}

  // Nothing at the end of the input. Call it once. Throws SourceError.
  std::optional<Datum> parse() {
    while (true) {
      const Token token = lexer_.next();
      Datum datum{};
      vm::SourcePosition position = token.position;
      switch (token.kind) {
        case TokenKind::end:
          if (open_.opener != TokenKind::end) unfinished();
          return std::nullopt;
        case TokenKind::atom: datum = builder_.atom(token.value, position); break;
        case TokenKind::symbol: datum = builder_.symbol(token.text, position); break;
        case TokenKind::label_reference: datum = labelled(token); break;
        case TokenKind::closing_parenthesis:
        case TokenKind::closing_bracket:
          position = open_.position;
          datum = close(token);
          break;
        case TokenKind::dot: dot(token); continue;
        default: begin(token); continue;
      }
      if (deliver(datum, position)) return datum;
    }
  }

 private:
  using Stage = typename OpenDatum<Datum>::Stage;

  // Where a label was used before its datum was complete. A placeholder stands there until then.
  struct Use {
    enum class Slot : std::uint8_t { car, cdr, element };
    Slot slot;
    Datum container;
    std::uint64_t index;
  };
  struct Labels {
    std::unordered_map<std::uint64_t, Datum> data;
    std::unordered_map<std::uint64_t, std::vector<Use>> uses_of_placeholder;
    std::unordered_map<std::uint64_t, Datum> replaced;
  };

  [[nodiscard]] bool in_sequence() const {
    return open_.opener >= TokenKind::parenthesis && open_.opener <= TokenKind::bytevector;
  }

  void begin(const Token& token) {
    builder_.push(open_);
    open_ = {token.kind, Stage::elements, token.position, 0, builder_.null(), builder_.null()};
    if (token.kind == TokenKind::label) {
      if (!labels_) labels_ = std::make_unique<Labels>();
      open_.number = token.value.as_fixnum();
      open_.first = builder_.cons(builder_.null(), builder_.null(), token.position);
      labels_->data[open_.number] = open_.first;
      labels_->uses_of_placeholder[builder_.share(open_.first)];
    }
  }

  void dot(const Token& token) {
    if ((open_.opener != TokenKind::parenthesis && open_.opener != TokenKind::bracket) ||
        open_.number == 0 || open_.stage != Stage::elements) {
      fail("a dot may only come before the last element of a list", token.position);
    }
    open_.stage = Stage::after_dot;
  }

  Datum close(const Token& token) {
    const char got = token.kind == TokenKind::closing_bracket ? ']' : ')';
    const char expected = open_.opener == TokenKind::bracket ? ']' : ')';
    if (open_.opener == TokenKind::end) {
      fail(fmt::format("this {} has nothing to close", got), token.position);
    } else if (!in_sequence() || open_.stage == Stage::after_dot) {
      fail(fmt::format("expected a datum, got {}", got), token.position);
    } else if (got != expected) {
      fail(fmt::format("expected {}, got {}", expected, got), token.position);
    }
    const Datum datum = open_.opener == TokenKind::vector       ? vector()
                        : open_.opener == TokenKind::bytevector ? bytevector()
                        : open_.number == 0 ? builder_.atom(vm::Value::null(), open_.position)
                                            : open_.first;
    open_ = builder_.pop();
    return datum;
  }

  Datum vector() {
    const Datum result = builder_.vector(open_.first, open_.number, open_.position);
    if (labels_) {
      Datum rest = open_.first;
      for (std::uint64_t index = 0; index < open_.number; ++index, rest = builder_.cdr(rest)) {
        note_use(builder_.car(rest), {Use::Slot::element, result, index});
      }
    }
    return result;
  }

  Datum bytevector() {
    std::vector<std::byte> bytes(open_.number);
    Datum rest = open_.first;
    for (std::byte& byte : bytes) {
      byte = static_cast<std::byte>(builder_.immediate(builder_.car(rest)).as_fixnum());
      rest = builder_.cdr(rest);
    }
    const vm::Value result = heap_.allocate(vm::Header{vm::Kind::bytevector, bytes.size()});
    heap_.write_bytes(vm::payload_address(result), bytes);
    return builder_.atom(result, open_.position);
  }

  // Gives a complete datum to whatever waits for it. True if nothing does.
  bool deliver(Datum& datum, vm::SourcePosition position) {
    while (!in_sequence()) {
      switch (open_.opener) {
        case TokenKind::end: return true;
        case TokenKind::datum_comment: open_ = builder_.pop(); return false;
        case TokenKind::label: define_label(datum); break;
        default: datum = abbreviation(datum, position);
      }
      position = open_.position;
      open_ = builder_.pop();
    }
    append(datum, position);
    return false;
  }

  Datum abbreviation(Datum datum, vm::SourcePosition position) {
    const std::string_view name = open_.opener == TokenKind::quote        ? "quote"
                                  : open_.opener == TokenKind::quasiquote ? "quasiquote"
                                  : open_.opener == TokenKind::unquote    ? "unquote"
                                                                          : "unquote-splicing";
    const Datum rest = builder_.cons(datum, builder_.null(), position);
    note_use(datum, {Use::Slot::car, rest, 0});
    return builder_.cons(builder_.symbol(name, open_.position), rest, open_.position);
  }

  void append(Datum datum, vm::SourcePosition position) {
    if (open_.stage != Stage::elements) [[unlikely]] {
      if (open_.stage == Stage::complete) fail("expected only one datum after a dot", position);
      builder_.set_cdr(open_.last, datum);
      note_use(datum, {Use::Slot::cdr, open_.last, 0});
      open_.stage = Stage::complete;
      return;
    }
    if (open_.opener == TokenKind::bytevector) [[unlikely]] {
      const vm::Value byte = builder_.immediate(datum);
      if (!byte.is_fixnum() || byte.as_fixnum() < 0 || byte.as_fixnum() > 255) {
        fail("expected an exact integer from 0 to 255 in a bytevector", position);
      }
    }
    const bool is_first = open_.number++ == 0;
    const Datum pair = builder_.cons(datum, builder_.null(), is_first ? open_.position : position);
    if (is_first) {
      open_.first = pair;
    } else {
      builder_.set_cdr(open_.last, pair);
    }
    open_.last = pair;
    note_use(datum, {Use::Slot::car, pair, 0});
  }

  Datum labelled(const Token& token) {
    const auto number = static_cast<std::uint64_t>(token.value.as_fixnum());
    if (!labels_ || !labels_->data.contains(number)) {
      fail(fmt::format("#{0}# comes before any #{0}=", number), token.position);
    }
    // In #0=(#1=#0#), label 1 was given the placeholder of label 0.
    Datum datum = labels_->data[number];
    while (labels_->replaced.contains(builder_.share(datum))) {
      datum = labels_->replaced[builder_.share(datum)];
    }
    if (labels_->uses_of_placeholder.contains(builder_.share(datum))) placeholders_in_use_ = true;
    return datum;
  }

  void note_use(Datum datum, const Use& use) {
    if (!placeholders_in_use_) [[likely]] {
      return;
    }
    const auto found = labels_->uses_of_placeholder.find(builder_.share(datum));
    if (found != labels_->uses_of_placeholder.end()) found->second.push_back(use);
  }

  void define_label(Datum datum) {
    if (datum == open_.first) {
      fail(fmt::format("#{0}= labels nothing but #{0}#", open_.number), open_.position);
    }
    builder_.share(datum);
    const std::uint64_t placeholder = builder_.share(open_.first);
    labels_->replaced[placeholder] = datum;
    const auto uses = labels_->uses_of_placeholder.extract(placeholder);
    for (const Use& use : uses.mapped()) {
      switch (use.slot) {
        case Use::Slot::car: builder_.set_car(use.container, datum); break;
        case Use::Slot::cdr: builder_.set_cdr(use.container, datum); break;
        case Use::Slot::element: builder_.set_element(use.container, use.index, datum); break;
      }
    }
  }

  [[noreturn]] void unfinished() const {
    throw SourceError(!in_sequence() ? "the input ends where a datum must follow"
                      : open_.opener == TokenKind::bracket ? "this bracket is never closed"
                                                           : "this parenthesis is never closed",
                      open_.position, SourceError::Cause::unfinished);
  }

  [[noreturn]] static void fail(const std::string& message, vm::SourcePosition position) {
    throw SourceError(message, position, SourceError::Cause::lexical);
  }

  vm::Heap& heap_;
  Lexer& lexer_;
  Builder& builder_;
  OpenDatum<Datum> open_;
  std::unique_ptr<Labels> labels_;
  bool placeholders_in_use_ = false;
};

}  // namespace mtvm::frontend
