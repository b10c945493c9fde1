#include "frontend/lab/presentation/table.h"

#include <algorithm>

namespace mtvm::frontend::lab {

namespace {

std::size_t character_count(std::string_view text) {
  return std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xC0U) != 0x80U; });
}

template <class Visit>
void for_each_row(const Table& table, Visit visit) {
  visit(table.header);
  std::ranges::for_each(table.rows, visit);
}

std::string csv_cell(std::string cell) {
  if (cell.find_first_of("=+-@\t\r") == 0) {
    cell.insert(cell.begin(), '\'');
  }
  if (cell.find_first_of(",;\"\r\n") == std::string::npos) {
    return cell;
  }
  std::string quoted = "\"";
  for (const char letter : cell) {
    quoted.append(letter == '"' ? 2 : 1, letter);
  }
  return quoted + '"';
}

}  // namespace

std::string as_text(const Table& table) {
  std::vector<std::size_t> widths(table.header.size());
  for_each_row(table, [&](const Table::Row& row) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      widths[column] = std::max(widths[column], character_count(row[column]));
    }
  });
  std::string text;
  for_each_row(table, [&](const Table::Row& row) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      const std::size_t padding = widths[column] - character_count(row[column]);
      const bool left = column < table.text_columns;
      text.append(left ? 0 : padding, ' ') += printable(row[column]);
      text.append(left ? padding + 2 : 2, ' ');
    }
    text.resize(text.find_last_not_of(' ') + 1);
    text += '\n';
  });
  return text;
}

std::string as_html(const Table& table) {
  std::string html = "<table>\n";
  for_each_row(table, [&](const Table::Row& row) {
    const std::string_view tag = &row == &table.header ? "th" : "td";
    html += "<tr>";
    for (std::size_t column = 0; column < row.size(); ++column) {
      html.append("<").append(tag).append(column < table.text_columns ? " class=\"text\">" : ">");
      html.append(html_escaped(row[column])).append("</").append(tag).append(">");
    }
    html += "</tr>\n";
  });
  return html + "</table>\n";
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

std::string grouped(std::uint64_t number) {
  std::string digits = std::to_string(number);
  for (std::size_t place = digits.size(); place > 3;) {
    place -= 3;
    digits.insert(place, 1, ',');
  }
  return digits;
}

std::string html_escaped(std::string_view text) {
  std::string html;
  for (const char letter : text) {
    switch (letter) {
      case '&': html += "&amp;"; break;
      case '<': html += "&lt;"; break;
      case '>': html += "&gt;"; break;
      case '"': html += "&quot;"; break;
      default: html += letter;
    }
  }
  return html;
}

std::string printable(std::string_view text) {
  std::string shown(text);
  std::ranges::replace_if(
      shown, [](unsigned char byte) { return byte < ' ' || byte == 0x7F; }, '?');
  return shown;
}

}  // namespace mtvm::frontend::lab
