#include "frontend/lab/presentation/report.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "frontend/lab/presentation/plots.h"
#include "frontend/lab/presentation/results.h"

namespace mtvm::frontend::lab {

namespace {

constexpr std::string_view report_style = R"(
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

std::string shell_word(std::string_view word) {
  const auto plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("%+,-./:=@_").find(letter) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, plain)) {
    return std::string(word);
  }
  std::string quoted = "'";
  for (const char letter : word) {
    quoted += letter == '\'' ? std::string_view("'\\''") : std::string_view(&letter, 1);
  }
  return quoted + '\'';
}

// As an image, and not inline, an SVG can run nothing and its ids cannot clash.
std::string embedded_picture(std::string_view svg, std::string_view description) {
  std::string html = fmt::format(R"(<img alt="{}" src="data:image/svg+xml,)", description);
  for (const unsigned char byte : svg) {
    if (byte < ' ' || byte > '~' ||
        std::string_view("\"#%&<>").find(byte) != std::string_view::npos) {
      html += fmt::format("%{:02X}", byte);
    } else {
      html += static_cast<char>(byte);
    }
  }
  return html + "\">\n";
}

// The online policies that fault least at each number of frames, and how far that is from OPT.
Table winner_table(const Study& study) {
  Table table{.header = {"fewest faults, of the online policies", "frames", "faults", "over OPT"}};
  for (std::size_t step = 0; step < study.frames.size(); ++step) {
    std::uint64_t fewest = ~std::uint64_t{0};
    std::uint64_t optimum = 0;
    std::string names;
    std::size_t online = 0;
    std::size_t winners = 0;
    for (std::size_t index = 0; index < study.contenders.size(); ++index) {
      const std::uint64_t faults = study.at(index, step).faults;
      if (study.contenders[index].kind == nullptr) {
        optimum = faults;
        continue;
      }
      ++online;
      if (faults < fewest) {
        fewest = faults;
        names.clear();
        winners = 0;
      }
      if (faults == fewest) {
        names.append(winners++ == 0 ? "" : ", ").append(study.contenders[index].name);
      }
    }
    if (online > 1 && optimum > 0) {
      const double excess = static_cast<double>(fewest - optimum) / static_cast<double>(optimum);
      table.rows.push_back({winners == online ? "all alike" : names, grouped(study.frames[step]),
                            grouped(fewest), fmt::format("{:.1f}%", 100 * excess)});
    }
  }
  return table;
}

std::string scrolling(const Table& table) {
  return fmt::format("<div class=\"wide\">{}</div>\n", as_html(table));
}

std::string report_section(const Study& study, const CostModel& costs, std::string_view subject) {
  std::string html = fmt::format("<h2>{}</h2>\n<h3>Faults</h3>\n", html_escaped(summary_of(study)));
  html += embedded_picture(plot_faults({&study, 1}, subject, PictureFormat::svg),
                           "Faults against frames, as in the table below");
  html += scrolling(fault_table(study));
  for (const std::string& sentence : anomalies_of(study)) {
    html += fmt::format("<p>{}</p>\n", html_escaped(sentence));
  }
  if (const Table winners = winner_table(study); !winners.rows.empty()) {
    html += "<h3>Best policy</h3>\n" + scrolling(winners);
  }
  html += "<h3>Pages touched over time</h3>\n";
  html += embedded_picture(plot_activity({&study, 1}, subject, PictureFormat::svg),
                           "References to each page over time");
  return html + fmt::format("<details><summary>Every count</summary>\n{}</details>\n",
                            scrolling(detail_table(study, costs)));
}

}  // namespace

std::string html_report(std::span<const Study> studies, const CostModel& costs,
                        std::string_view subject, std::span<const std::string> command) {
  std::string words;
  for (const std::string& word : command) {
    words.append(words.empty() ? "" : " ").append(shell_word(word));
  }
  std::string html = fmt::format(
      R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Paging report: {0}</title>
<style>{1}</style>
</head>
<body>
<h1>Paging report: {0}</h1>
<p>To reproduce it with mtvm {2}:</p>
<pre>{3}</pre>
)",
      html_escaped(subject), report_style, MTVM_VERSION, html_escaped(words));
  for (const Study& study : studies) {
    html += report_section(study, costs, subject);
  }
  return html + "</body>\n</html>\n";
}

}  // namespace mtvm::frontend::lab
