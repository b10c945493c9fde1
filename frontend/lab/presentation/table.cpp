#include "frontend/lab/presentation/table.h"

#include <fmt/format.h>
#include <uniwidth.h>

#include <algorithm>
#include <iomanip>
#include <sstream>

namespace mtvm::frontend::lab {

namespace {

// In a terminal's columns. Bytes that are not UTF-8 take one each.
std::size_t width_of(std::string_view text) {
  return u8_width(reinterpret_cast<const std::uint8_t*>(printable(text).data()), text.size(),
                  "UTF-8");
}

template <class Visit>
void for_each_row(const Table& table, Visit visit) {
  visit(table.header);
  std::ranges::for_each(table.rows, visit);
}

std::string csv_cell(std::string cell) {
  if (cell.find_first_of("=+-@\t\r") == 0) cell.insert(cell.begin(), '\'');
  if (cell.find_first_of(",;\"\r\n") == std::string::npos) return cell;
  std::ostringstream quoted;
  quoted << std::quoted(cell, '"', '"');
  return quoted.str();
}

}  // namespace

std::string as_text(const Table& table) {
  std::vector<std::size_t> widths(table.header.size());
  for_each_row(table, [&](const Table::Row& row) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      widths[column] = std::max(widths[column], width_of(row[column]));
    }
  });
  std::string text;
  for_each_row(table, [&](const Table::Row& row) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      const std::size_t padding = widths[column] - width_of(row[column]);
      const bool left = column < table.text_columns;
      text.append(left ? 0 : padding, ' ') += printable(row[column]);
      text.append(left ? padding + 2 : 2, ' ');
    }
    text.resize(text.find_last_not_of(' ') + 1);
    text += '\n';
  });
  return text;
}

std::string as_csv(const Table& table) {
  std::string csv;
  for_each_row(table, [&](const Table::Row& row) {
    for (const std::string& cell : row) {
      csv += csv_cell(cell);
      csv += &cell == &row.back() ? '\n' : ',';
    }
  });
  return csv;
}

std::string grouped(std::uint64_t number) { return fmt::format("{}", fmt::group_digits(number)); }

std::string counted(std::uint64_t number, std::string_view noun) {
  return fmt::format("{} {}{}", grouped(number), noun, number == 1 ? "" : "s");
}

std::string printable(std::string_view text) {
  std::string shown(text);
  std::ranges::replace_if(
      shown, [](unsigned char byte) { return byte < ' ' || byte == 0x7F; }, '?');
  return shown;
}

}  // namespace mtvm::frontend::lab
