#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace mtvm::frontend::lab {

struct Table {
  using Row = std::vector<std::string>;

  Row header;
  std::vector<Row> rows{};
  std::size_t text_columns = 1;  // The first so many are aligned left, and the rest right.
};

std::string as_text(const Table& table);
// A text cell that a spreadsheet would take for a formula gets an apostrophe in front.
std::string as_csv(const Table& table);

// 1,234,567
std::string grouped(std::uint64_t number);
// "1 page", "1,234 pages"
std::string counted(std::uint64_t number, std::string_view noun);
// With '?' for each control character, which a terminal or gnuplot might obey.
std::string printable(std::string_view text);

}  // namespace mtvm::frontend::lab
