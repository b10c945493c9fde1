
#include <fmt/core.h>
#include <fmt/format.h>
#include <openssl/evp.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cctype>
#include <cmath>

#include "frontend/lab/messages.h"
#include "frontend/lab/presentation/plots.h"
#include "frontend/lab/presentation/results.h"

namespace mtvm::frontend::lab {

namespace {

constexpr std::string_view page_style = R"(
body { font: 16px/1.5 system-ui, sans-serif; color: #1a1a1a; background: white;
       max-width: 76rem; margin: 2rem auto; padding: 0 1rem; }
h1, p { overflow-wrap: anywhere; }
h2 { border-top: 1px solid #ccc; margin-top: 2.5rem; padding-top: 1rem; }
pre { background: #f3f4f6; padding: .75rem; white-space: pre-wrap; overflow-wrap: anywhere; }
img { max-width: 100%; }
.wide { overflow-x: auto; }
table { border-collapse: collapse; font-size: .8rem; font-variant-numeric: tabular-nums; }
th, td { padding: .15rem .5rem; text-align: right; white-space: nowrap; }
th { border-bottom: 2px solid #888; }
tr:nth-child(odd) td { background: #f3f4f6; }
.text { text-align: left; }
summary { cursor: pointer; margin: 1rem 0; }
)";

std::string html_escaped(std::string_view text) {
  std::string html;
  for (const char letter : printable(text)) {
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

std::string html_row(const Table::Row& row, std::string_view tag, std::size_t text_columns) {
  std::string html = "<tr>";
  for (std::size_t column = 0; column < row.size(); ++column) {
    html += fmt::format("<{0}{1}>{2}</{0}>", tag, column < text_columns ? " class=\"text\"" : "",
                        html_escaped(row[column]));
  }
  return html + "</tr>\n";
}

// The table scrolls sideways if it is wider than the window.
std::string as_html(const Table& table) {
  std::string rows = html_row(table.header, "th", table.text_columns);
  for (const Table::Row& row : table.rows) rows += html_row(row, "td", table.text_columns);
  return fmt::format("<div class=\"wide\"><table>\n{}</table></div>\n", rows);
}

// Embeds the SVG as an image. Unlike inline SVG, an image can run no script, and its ids cannot
// clash with those of another picture.
std::string embedded_picture(std::string_view svg, std::string_view description) {
  std::string base64((svg.size() + 2) / 3 * 4 + 1, '\0');
  base64.resize(EVP_EncodeBlock(reinterpret_cast<unsigned char*>(base64.data()),
                                reinterpret_cast<const unsigned char*>(svg.data()),
                                static_cast<int>(svg.size())));
  return fmt::format("<img alt=\"{}\" src=\"data:image/svg+xml;base64,{}\">\n",
                     html_escaped(description), base64);
}

// A whole HTML document with its style sheet. The title is plain text, and the body is HTML.
std::string html_page(std::string_view title, std::string_view body) {
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{0}</title>
<style>{1}</style>
</head>
<body>
<h1>{0}</h1>
{2}</body>
</html>
)",
                     html_escaped(title), page_style, body);
}

std::string shell_word(const std::string& word) {
  const auto plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("%+,-./:=@_").find(letter) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, plain)) return word;
  return fmt::format("'{}'", boost::replace_all_copy(word, "'", R"('\'')"));
}

// Faults as a multiple of OPT's. A space that was never touched has none under any policy.
double times_opt(const Study& study, std::size_t contender, std::size_t step) {
  const auto opt = std::ranges::find_if(study.contenders, &Contender::is_opt);
  const std::uint64_t least = study.at(opt - study.contenders.begin(), step).faults;
  return least == 0
             ? 1
             : static_cast<double>(study.at(contender, step).faults) / static_cast<double>(least);
}

std::vector<std::size_t> online_contenders(const Study& study) {
  std::vector<std::size_t> indices;
  for (std::size_t index = 0; index < study.contenders.size(); ++index) {
    if (!study.contenders[index].is_opt()) indices.push_back(index);
  }
  return indices;
}

// The geometric mean over each study's numbers of frames, and then over the studies.
std::string mean_times_opt(std::span<const Study> studies, std::size_t contender) {
  double logarithm = 0;
  for (const Study& study : studies) {
    for (std::size_t step = 0; step < study.frames.size(); ++step) {
      logarithm += std::log(times_opt(study, contender, step)) /
                   static_cast<double>(study.frames.size() * studies.size());
    }
  }
  return fmt::format("{:.2f}", std::exp(logarithm));
}

// A row for each study and one for them all, and a column for each online policy.
Table overview_table(std::span<const Study> studies) {
  const std::vector<std::size_t> online = online_contenders(studies.front());
  Table table{.header = {"trace", "space"}, .text_columns = 2};
  for (const std::size_t contender : online) {
    table.header.push_back(studies.front().contenders[contender].name);
  }
  const auto add_row = [&](Table::Row row, std::span<const Study> covered) {
    for (const std::size_t contender : online) row.push_back(mean_times_opt(covered, contender));
    table.rows.push_back(std::move(row));
  };
  for (const Study& study : studies) add_row({study.subject, study.stream.space}, {&study, 1});
  if (studies.size() > 1) add_row({"geometric mean", ""}, studies);
  return table;
}

// The online policies that fault least at each number of frames, and how far that is from OPT.
Table winner_table(const Study& study) {
  const std::vector<std::size_t> online = online_contenders(study);
  Table table{.header = {"fewest faults, of the online policies", "frames", "faults", "over OPT"}};
  for (std::size_t step = 0; step < study.frames.size(); ++step) {
    const auto faults = [&](std::size_t contender) { return study.at(contender, step).faults; };
    const std::size_t best = std::ranges::min(online, {}, faults);
    std::vector<std::string_view> names;
    for (const std::size_t contender : online) {
      if (faults(contender) == faults(best)) names.emplace_back(study.contenders[contender].name);
    }
    table.rows.push_back(
        {names.size() == online.size() ? "all alike" : fmt::format("{}", fmt::join(names, ", ")),
         grouped(study.frames[step]), grouped(faults(best)),
         fmt::format("{:.1f}%", 100 * (times_opt(study, best, step) - 1))});
  }
  return table;
}

std::string report_section(const Study& study, const CostModel& costs) {
  std::string html = fmt::format("<h2>{}</h2>\n", html_escaped(title_of(study)));
  if (!study.reading.empty())
    html += fmt::format("<p>Read as {}.</p>\n", html_escaped(study.reading));
  html += "<h3>Faults</h3>\n";
  html += embedded_picture(plot_faults({&study, 1}, PictureFormat::svg),
                           "Faults against frames, as in the table below");
  html += as_html(fault_table(study).whole());
  for (const std::string& sentence : remarks_on(study)) {
    html += fmt::format("<p>{}</p>\n", html_escaped(sentence));
  }
  if (online_contenders(study).size() > 1) {
    html += "<h3>Best policy</h3>\n" + as_html(winner_table(study));
  }
  html += "<h3>Pages touched over time</h3>\n";
  html += embedded_picture(plot_activity({&study, 1}, PictureFormat::svg),
                           "References to each page over time");
  return html + fmt::format("<details><summary>Every count</summary>\n{}</details>\n",
                            as_html(detail_table(study, costs).whole()));
}

}  // namespace

std::string html_report(std::span<const Study> studies, const CostModel& costs,
                        std::span<const std::string> command) {
  std::vector<std::string> words(command.size());
  std::ranges::transform(command, words.begin(), shell_word);
  std::string body =
      fmt::format("<p>To reproduce it with mtvm {}:</p>\n<pre>{}</pre>\n", MTVM_VERSION,
                  html_escaped(fmt::format("{}", fmt::join(words, " "))));
  if (!online_contenders(studies.front()).empty()) {
    body +=
        "<h2>Overview</h2>\n<p>Faults as a multiple of OPT's: the geometric mean over the numbers "
        "of frames. Lower is better, and 1 cannot be beaten.</p>\n" +
        as_html(overview_table(studies));
  }
  for (const Study& study : studies) body += report_section(study, costs);
  return html_page(have_several_subjects(studies) ? "Paging report"
                                                  : "Paging report: " + studies.front().subject,
                   body);
}

}  // namespace mtvm::frontend::lab
