#include "frontend/lab/presentation/plots.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/predicate.hpp>
#include <stdexcept>
#include <system_error>

#include "frontend/lab/messages.h"
#include "frontend/lab/presentation/results.h"
#include "memory/system/child_process.h"
#include "memory/system/output_file.h"
#include "memory/system/temporary_file.h"

namespace mtvm::frontend::lab {

namespace {

constexpr int panel_width = 860;
constexpr int panel_height = 440;

// Okabe and Ito's colours, which colour-blind readers can tell apart. Black is OPT's.
constexpr std::array<std::string_view, 6> curve_colours{"#0072B2", "#D55E00", "#009E73",
                                                        "#CC79A7", "#E69F00", "#56B4E9"};

// Runs gnuplot and returns the picture's bytes. Gnuplot reads the script from standard input and
// writes the picture to standard output, so no file's name has to be quoted in the script.
std::string draw(std::string_view script, PictureFormat format, int width, int height) {
  const memory::TemporaryFile commands;
  const memory::TemporaryFile picture;
  const memory::TemporaryFile errors;
  memory::OutputFile(commands.path())
      .commit(fmt::format(
          "set encoding utf8\nset terminal {} size {},{} noenhanced background 'white'\n{}",
          format == PictureFormat::svg ? "svg font 'sans-serif,13'" : "pngcairo font 'sans,10'",
          width, height, script));
  try {
    memory::ChildProcess gnuplot(
        "gnuplot", {"gnuplot", "--default-settings"},
        {commands.descriptor(), picture.descriptor(), errors.descriptor()});
    if (!gnuplot.succeeds()) throw std::runtime_error("gnuplot failed: " + errors.contents());
  } catch (const std::system_error& error) {
    throw std::runtime_error(
        fmt::format("pictures need gnuplot (Debian: gnuplot-nox): {}", error.what()));
  }
  return picture.contents();
}

// A string literal in which gnuplot expands nothing.
std::string gnuplot_quoted(std::string_view text) {
  std::string quoted = "'";
  for (const char letter : printable(text)) {
    // Gnuplot looks for `commands` and @macros by counting quotes, before it parses strings, and
    // copies some titles into SVG unescaped. Escaping would not be enough, so each special
    // character is replaced by one that only looks like it.
    switch (letter) {
      case '\'': quoted += "’"; break;
      case '`': quoted += "‘"; break;
      case '"': quoted += "”"; break;
      case '\\': quoted += "⧵"; break;
      case '<': quoted += "‹"; break;
      case '>': quoted += "›"; break;
      case '&': quoted += "＆"; break;
      default: quoted += letter;
    }
  }
  return quoted + '\'';
}

std::string axis_commands(char axis, std::uint64_t least, std::uint64_t most) {
  constexpr std::uint64_t widest_linear_ratio = 40;
  if (least == 0 || most <= widest_linear_ratio * least) {
    constexpr std::uint64_t most_ticks = 12;
    return fmt::format("set {}tics {}\n", axis, most <= most_ticks ? "1" : "autofreq");
  }
  return fmt::format("set logscale {0} {1}\nset {0}tics autofreq\n", axis, axis == 'x' ? 2 : 10);
}

std::string fault_bars(const Study& study) {
  std::string script = "$faults << END\n";
  std::string labels;
  for (std::size_t index = 0; index < study.contenders.size(); ++index) {
    const Contender& contender = study.contenders[index];
    script += fmt::format("{} {} 0x{}\n", index, study.at(index, 0).faults,
                          contender.is_opt() ? "000000" : curve_colours[0].substr(1));
    labels += fmt::format("{}{} {}", index == 0 ? "" : ", ", gnuplot_quoted(contender.name), index);
  }
  const std::uint64_t most =
      std::ranges::max(study.counts.cells(), {}, &memory::trace::Counts::faults).faults;
  return script + "END\n" + axis_commands('y', 0, most) +
         fmt::format(
             "set xtics ({})\nset xlabel 'with {} frames'\nset xrange [-0.6:{}.6]\n"
             "set yrange [0:1<*]\nset boxwidth 0.7\nset style fill solid noborder\n"
             "plot $faults using 1:2:3 with boxes linecolor rgb variable notitle\n",
             labels, study.frames[0], study.contenders.size() - 1);
}

std::string fault_curves(const Study& study) {
  std::string script = "$faults << END\n";
  for (std::size_t step = 0; step < study.frames.size(); ++step) {
    script += std::to_string(study.frames[step]);
    for (std::size_t index = 0; index < study.contenders.size(); ++index) {
      script += fmt::format(" {}", study.at(index, step).faults);
    }
    script += '\n';
  }
  const auto [least, most] =
      std::ranges::minmax(study.counts.cells(), {}, &memory::trace::Counts::faults);
  script +=
      "END\nset xlabel 'frames'\nset autoscale xfix\nset key outside right top Left reverse\n";
  script += axis_commands('x', study.frames.front(), study.frames.back());
  script += axis_commands('y', least.faults, most.faults);
  constexpr std::size_t most_marked_points = 40;
  // These markers are hollow, so that curves that coincide can all be seen.
  constexpr std::array point_types{6, 4, 8, 10, 12, 2, 1};
  for (std::size_t index = 0; index < study.contenders.size(); ++index) {
    const Contender& contender = study.contenders[index];
    const bool opt = contender.is_opt();
    script += fmt::format(
        "{} $faults using 1:{} title {} with linespoints linewidth 1.6 linecolor rgb '{}' "
        "dashtype {} pointtype {} pointsize 0.8",
        index == 0 ? "plot" : ",", index + 2, gnuplot_quoted(contender.name),
        opt ? "black" : curve_colours[index % curve_colours.size()],
        opt ? 2 : 1 + 3 * (index / curve_colours.size() % 2),
        opt || study.frames.size() > most_marked_points ? -1
                                                        : point_types[index % point_types.size()]);
  }
  return script + '\n';
}

std::string fault_panel(const Study& study) {
  return "set ylabel 'faults'\nset grid linecolor rgb '#cccccc'\n" +
         (study.frames.size() == 1 ? fault_bars(study) : fault_curves(study));
}

std::string activity_panel(const Study& study) {
  const Activity& activity = *study.activity;
  // Gnuplot cannot draw an image with fewer than two rows or columns.
  const std::size_t rows = std::max<std::size_t>(activity.rows(), 2);
  const std::size_t columns = std::max<std::size_t>(activity.columns(), 2);
  std::string script = "$cells << END\n";
  std::uint64_t busiest = 10;
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t column = 0; column < columns; ++column) {
      script += fmt::format("{} ", activity.at(row, column));
      busiest = std::max(busiest, activity.at(row, column));
    }
    script += '\n';
  }
  return script +
         fmt::format(
             "END\nset xlabel 'time, in references'\nset ylabel 'page, in order of appearance'\n"
             "set cblabel 'references'\nset logscale cb\nset cbrange [0.9:{}]\nset autoscale xfix\n"
             "set autoscale yfix\nset tics out\n"
             "set palette defined (0 'white', 0.001 '#9ecae1', 0.5 '#2171b5', 1 '#08143b')\n"
             "plot $cells matrix using (($1+0.5)*{}):(($2+0.5)*{}):($3>0?$3:0.9) with image "
             "notitle\n",
             busiest, activity.references_a_column(), activity.pages_a_row());
}

std::string draw_panels(std::span<const Study> studies, PictureFormat format,
                        std::string (*panel)(const Study&)) {
  // A long path may not fit in a title, so its folders are shown only when there are several
  // traces, which may differ in nothing else.
  const Folders folders = have_several_subjects(studies) ? Folders::shown : Folders::hidden;
  std::string script = fmt::format("set multiplot layout {},1\n", studies.size());
  for (const Study& study : studies) {
    script += fmt::format(
        "unset logscale\nset autoscale\nset tics nomirror\nset xtics autofreq\nset ytics autofreq\n"
        "set border 3\nset format '%.10g'\nset title {}\n{}",
        gnuplot_quoted(title_of(study, folders)), panel(study));
  }
  return draw(script + "unset multiplot\n", format, panel_width,
              panel_height * static_cast<int>(studies.size()));
}

}  // namespace

PictureFormat picture_format_of(std::string_view path) {
  if (boost::iends_with(path, ".png")) return PictureFormat::png;
  if (!boost::iends_with(path, ".svg") && path != memory::standard_stream_path) {
    throw std::invalid_argument(fmt::format("a plot's name must end in .svg or .png: '{}'", path));
  }
  return PictureFormat::svg;
}

std::string plot_faults(std::span<const Study> studies, PictureFormat format) {
  return draw_panels(studies, format, fault_panel);
}

std::string plot_activity(std::span<const Study> studies, PictureFormat format) {
  return draw_panels(studies, format, activity_panel);
}

}  // namespace mtvm::frontend::lab
