#include <fmt/core.h>

#include <algorithm>
#include <initializer_list>
#include <utility>

#include "memory/trace/formats/text/meanings.h"
#include "memory/trace/formats/text/text_formats.h"
#include "memory/trace/formats/text/text_reader.h"
#include "memory/trace/formats/text/values.h"

namespace mtvm::memory::trace {

namespace {

constexpr std::string_view opening_brackets = "[({";
constexpr std::string_view closing_brackets = "])}";
constexpr std::string_view table_or_list =
    "continues a table or a list. For a table give --column N, or its --format; for a list give "
    "--format pages, and --skip-lines N if lines come before it";
constexpr std::string_view not_flat = "is not a flat list of pages";

std::vector<std::string_view> words_of(std::string_view text) {
  std::vector<std::string_view> words;
  for (std::string_view word; !(word = take_word(text)).empty();) words.push_back(word);
  return words;
}

std::string_view before_closing(std::string_view text) {
  return text.substr(0, text.find_first_of(closing_brackets));
}

// Python puts quotes around a name, NumPy a point after a number, and a sentence ends in one.
std::string_view bare(std::string_view word) {
  if (word.size() > 1 && word.back() == '.') word.remove_suffix(1);
  const bool is_quoted = word.size() > 2 && word.front() == '\'' && word.back() == '\'';
  return is_quoted ? word.substr(1, word.size() - 2) : word;
}

bool mentions(std::string_view label, std::initializer_list<std::string_view> stems) {
  const std::string plain = plain_name(label);
  return std::ranges::any_of(
      stems, [&](std::string_view stem) { return plain.find(stem) != std::string::npos; });
}

bool names_string(std::string_view label) { return mentions(label, {"ref", "string", "sequence"}); }
bool names_setting(std::string_view label) { return mentions(label, {"frame", "date", "size"}); }

// Such as "Frames: 3", below a list.
bool is_setting(std::string_view line) {
  const std::size_t mark = line.find_first_of(":=");
  return mark != std::string_view::npos && is_heading(line) &&
         names_setting(line.substr(0, mark)) &&
         line.find_first_of(":=", mark + 1) == std::string_view::npos;
}

bool quotes_a_separator(std::string_view line) {
  bool is_quoted = false;
  return std::ranges::any_of(line, [&](char letter) {
    is_quoted = is_quoted != (letter == '"');
    return is_quoted && letter != '"' && is_separator(letter);
  });
}

// A line that may start a list, taken apart.
struct Opening {
  std::uint64_t line = 0;
  std::size_t offset = 0;  // Of the first key, in the trimmed line.
  std::string label{};
  bool has_bracket = false;
  // Otherwise, keys on several lines are more likely a table.
  bool may_wrap = false;
};

// Where the keys start. A label ends in a colon or an equals sign that no key could hold, or else
// before the first number or single letter.
std::size_t end_of_label(std::string_view line) {
  const std::size_t first = line.find_first_of(":=");
  const bool is_only_mark = first == line.find_last_of(":=");
  for (std::size_t mark = first; mark < line.size(); mark = line.find_first_of(":=", mark + 1)) {
    const bool ends_word = mark + 1 == line.size() || is_blank(line[mark + 1]) ||
                           opening_brackets.find(line[mark + 1]) != std::string_view::npos;
    if (ends_word || (is_only_mark && names_string(line.substr(0, mark)))) return mark + 1;
  }
  std::string_view rest = line;
  for (std::string_view word; !(word = take_word(rest)).empty();) {
    if (word.size() == 1 || !is_plain_word(word) ||
        word.find_first_of("0123456789") != std::string_view::npos) {
      const std::size_t start = word.data() - line.data();
      const std::string_view label = line.substr(0, start);
      const bool is_label = label.find_first_of(",;") == std::string_view::npos &&
                            (names_string(label) || mentions(label, {"pages"}));
      return is_label ? start : 0;
    }
  }
  return 0;
}

// Titles have colons, brackets and numbers too, so the next line has a say. It is empty if there is
// none.
std::optional<Opening> opening_in(std::string_view line, std::string_view next_line) {
  Opening opening{.offset = end_of_label(line)};
  opening.label = trimmed(line.substr(0, opening.offset));
  std::string_view keys = trimmed(line.substr(opening.offset));
  opening.has_bracket = keys.find_first_of(opening_brackets) == 0;
  if (opening.label.empty() ? !opening.has_bracket
                            : !is_heading(opening.label) || names_setting(opening.label)) {
    return std::nullopt;
  }
  const bool stays_open = opening.has_bracket && before_closing(keys) == keys;
  if (opening.has_bracket) {
    opening.offset = keys.data() + 1 - line.data();
    keys = before_closing(keys.substr(1));
  }
  const std::vector<std::string_view> words = words_of(keys);
  const bool are_numbers = words.size() > 1 && std::ranges::none_of(words, is_text_key);
  const bool is_last = next_line.empty();
  const bool next_is_list = words_of(next_line).size() > 1;
  const bool next_is_number = is_numeric(take_word(next_line));
  opening.may_wrap =
      stays_open || (are_numbers && line.ends_with(',')) ||
      (names_string(opening.label) &&
       (words.empty() ? next_is_list : words.size() > 1 && (are_numbers || !next_is_number)));
  const bool is_list = opening.may_wrap || (is_last && !words.empty()) ||
                       (are_numbers && (opening.has_bracket || (next_is_list && words.size() > 2)));
  return is_list ? std::optional(opening) : std::nullopt;
}

// Looks as far as the first line of data.
std::optional<Opening> find_opening(Input& input, const ReadOptions& options) {
  constexpr std::size_t most_titles = 30;
  const std::vector<std::string_view> lines = first_lines(input);
  std::vector<std::size_t> contents;
  for (std::size_t index = options.skipped_lines.value_or(0); index < lines.size(); ++index) {
    if (!is_empty_row(lines[index]) && !is_comment(trimmed(lines[index]))) {
      contents.push_back(index);
    }
  }
  for (std::size_t index = 0; index < std::min(contents.size(), most_titles); ++index) {
    const std::string_view line = trimmed(lines[contents[index]]);
    if (std::optional<Opening> opening = opening_in(
            line, index + 1 < contents.size() ? trimmed(lines[contents[index + 1]]) : "")) {
      opening->line = contents[index] + 1;
      return opening;
    }
    // Below the first line, single words are a column of keys, whatever may follow them.
    const bool is_key = index > 0 && words_of(line).size() == 1;
    if (options.skipped_lines || !is_heading(line) || is_key) break;
  }
  return std::nullopt;
}

// Anything at all could be read as a list of names, so that is done only for plain words. For the
// rest, reading numbers leads to a message about the first word that is none.
Spelling spelling_of_list(std::span<const std::string_view> keys, bool are_addresses) {
  const Spelling spelling = infer_spelling(keys, are_addresses);
  const auto is_name = [](std::string_view key) { return is_plain_word(key) || is_whole(key); };
  const bool has_accesses =
      std::ranges::any_of(keys, is_whole) && std::ranges::any_of(keys, is_read_or_write);
  return spelling == Spelling::text && (!std::ranges::all_of(keys, is_name) || has_accesses)
             ? Spelling::decimal
             : spelling;
}

class ListReader final : public TextReader {
 public:
  ListReader(std::unique_ptr<Input> file, const ReadOptions& options, const TableSurvey& survey,
             const Opening& opening)
      : TextReader(std::move(file)),
        first_line_(opening.line),
        may_wrap_(opening.may_wrap || (!options.format.empty() &&
                                       !(survey.header_names_key && survey.names.size() > 1))),
        takes_keys_whole_(options.columns.spelling == Spelling::text),
        awaits_closing_(opening.has_bracket) {
    static constexpr Noun label{"label", "labels"};
    if (!may_wrap_ && !awaits_closing_ && !survey.rows.empty() &&
        survey.rows.back().line > first_line_) {
      const auto next =
          std::ranges::upper_bound(survey.rows, first_line_, {}, &TableSurvey::Row::line);
      input().fail(fmt::format("line {}: {} {}", next->line, excerpt(next->text), table_or_list));
    }
    ColumnChoice choice = options.columns;
    const bool are_addresses = Scale::of(choice.unit, options.page_size).has_addresses();
    spelling_ = choice.spelling.value_or(spelling_of_list(first_keys(opening), are_addresses));
    choice.spelling = spelling_;
    begin("pages", Columns(choice, options.page_size, {}, 1, input()));
    skip_lines(first_line_ - 1, survey.header_line);
    rest_ = trimmed(lines_.next(true).value_or(""));
    rest_.remove_prefix(std::min(opening.offset, rest_.size()));
    if (!opening.label.empty()) skip(label, opening.label);
    if (spelling_ == Spelling::text && quotes_a_separator(rest_)) {
      refuse_text(rest_, "quotes a key that holds a space or a comma; write one key a line");
    }
    if (rest_.find_first_of(opening_brackets) == 0) refuse_text(rest_, not_flat);
    cut_at_closing();
  }

 private:
  [[nodiscard]] std::vector<std::string_view> first_keys(const Opening& opening) const {
    const std::vector<std::string_view> lines = first_lines(input());
    std::vector<std::string_view> keys;
    for (std::size_t index = opening.line - 1; index < lines.size(); ++index) {
      std::string_view line = trimmed(lines[index]);
      if (index + 1 == opening.line) line.remove_prefix(opening.offset);
      if (is_comment(line) || (index + 1 > opening.line && is_setting(line))) continue;
      std::ranges::transform(words_of(opening.has_bracket ? before_closing(line) : line),
                             std::back_inserter(keys), bare);
    }
    return keys;
  }

  void parse() override {
    while (!full()) {
      const std::string_view word = take_word(rest_);
      if (!word.empty()) {
        take({key_of(takes_keys_whole_ ? word : bare(word), spelling_)});
      } else if (!next_line()) {
        return;
      }
    }
  }

  bool next_line() {
    // A later piece of a long line is no comment, whatever it starts with.
    const bool continues = !lines_.ended_line();
    rest_ = continues ? lines_.next(true).value_or("") : next_content(true);
    if (rest_.empty() && input().peek(1).empty()) {
      if (awaits_closing_) refuse("the list has no closing bracket, so it may be cut short");
      return false;
    }
    if (is_empty_row(rest_)) {
      if (!continues) skip(blank_line);
    } else if (!continues && is_setting(rest_)) {
      skip(title_line, std::exchange(rest_, {}));
    } else if (is_closed_) {
      refuse_text(rest_, "follows the list's closing bracket");
    } else if (place() != first_line_ && !may_wrap_) {
      refuse_text(rest_, table_or_list);
    }
    cut_at_closing();
    return true;
  }

  void cut_at_closing() {
    if (!awaits_closing_) return;
    const std::string_view keys = before_closing(rest_);
    if (keys.find_first_of(opening_brackets) != std::string_view::npos ||
        rest_.find_first_not_of("])};, ", keys.size()) != std::string_view::npos) {
      refuse_text(rest_, not_flat);
    }
    is_closed_ = keys.size() < rest_.size();
    awaits_closing_ = !is_closed_;
    rest_ = keys;
  }

  std::uint64_t first_line_;
  bool may_wrap_;
  bool takes_keys_whole_;
  bool awaits_closing_;
  bool is_closed_ = false;
  Spelling spelling_;
  std::string_view rest_;
};

bool has_several_keys_a_line(const TableSurvey& survey) {
  if (survey.filled_columns().size() > 1) return true;
  if (survey.rows.empty() || survey.header_line != 0 || survey.delimiter != no_delimiter) {
    return false;
  }
  // A list that wraps may end in a line of one key, and a list may be quoted as a whole.
  const std::string& first = survey.rows.front().text;
  return words_of(first).size() > 1 && (!first.starts_with('"') || survey.rows.size() == 1);
}

}  // namespace

bool looks_like_list(Input& input, const ReadOptions& options) {
  return find_opening(input, options).has_value();
}

std::unique_ptr<Reader> open_pages(std::unique_ptr<Input> input, const ReadOptions& options,
                                   const TableSurvey& survey) {
  std::optional<Opening> opening = find_opening(*input, options);
  if (!opening && has_several_keys_a_line(survey)) opening = {.line = survey.rows.front().line};
  if (!opening) return open_table(std::move(input), options, survey, "pages");
  return std::make_unique<ListReader>(std::move(input), options, survey, *opening);
}

}  // namespace mtvm::memory::trace
