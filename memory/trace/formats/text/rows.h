#pragma once

// Lines as rows of a table: their fields, and which of them are titles and headers.

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "memory/trace/formats/text/words.h"

namespace mtvm::memory::trace {

using Fields = std::vector<std::string_view>;

inline bool is_empty_row(std::string_view line) { return take_word(line).empty(); }

// The first comma, semicolon, tab or bar outside quotes, or else a space.
char delimiter_of(std::string_view line);

// Returns false if a quotation is left open.
bool split_row(std::string_view line, char delimiter, Fields& fields);
// By the line's own delimiter.
Fields fields_of(std::string_view line);

// Whether a line before the data is a title or a header: it does not start like a number, and
// is not all hexadecimal either.
bool is_heading(std::string_view line);

// Under the header of a lone column of pages, even words are data, and so an error. Skipping them
// as one more title would drop a reference in silence.
bool is_under_lone_header(std::string_view line, std::string_view previous);

// A column's name in lower case, without spaces and the marks that stand for them.
std::string column_key(std::string_view name);
// The first of the keys that the header has.
std::optional<std::size_t> find_column(const Fields& header,
                                       std::span<const std::string_view> keys);
// By any of the usual names.
std::optional<std::size_t> find_page_column(const Fields& header);

}  // namespace mtvm::memory::trace
