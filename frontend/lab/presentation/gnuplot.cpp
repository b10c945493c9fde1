#include "frontend/lab/presentation/gnuplot.h"

#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <stdexcept>

#include "frontend/lab/presentation/table.h"
#include "memory/trace/formats/input.h"
#include "memory/trace/formats/output.h"
#include "memory/trace/formats/text.h"

namespace mtvm::frontend::lab {

namespace {

std::string contents_of(const memory::trace::ScratchFile& file) {
  memory::trace::Input input(file.path());
  std::string contents;
  for (std::string_view piece; !(piece = input.peek(1)).empty(); input.skip(piece.size())) {
    contents += piece;
  }
  return contents;
}

}  // namespace

PictureFormat picture_format_of(std::string_view path) {
  const std::string name = memory::trace::lower_case(path);
  if (!name.ends_with(".svg") && !name.ends_with(".png")) {
    throw std::invalid_argument(fmt::format("a plot's name must end in .svg or .png: '{}'", path));
  }
  return name.ends_with(".svg") ? PictureFormat::svg : PictureFormat::png;
}

// No file's name reaches the script: gnuplot has its three standard streams and nothing else.
std::string draw(std::string_view script, PictureFormat format, int width, int height) {
  const std::array<memory::trace::ScratchFile, 3> streams;
  memory::trace::Output commands(streams[STDIN_FILENO].path());
  commands.write(fmt::format(
      "set encoding utf8\nset terminal {} size {},{} noenhanced background 'white'\n{}",
      format == PictureFormat::svg ? "svg font 'sans-serif,13'" : "pngcairo font 'sans,10'", width,
      height, script));
  commands.commit();

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    posix_spawn_file_actions_adddup2(&actions, streams.at(stream).descriptor(), stream);
  }
  std::string program = "gnuplot";
  std::string no_startup_file = "--default-settings";
  const std::array<char*, 3> arguments{program.data(), no_startup_file.data(), nullptr};
  pid_t child = 0;
  const int error =
      posix_spawnp(&child, program.c_str(), &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    throw std::runtime_error(fmt::format(
        "pictures need gnuplot (Debian: gnuplot-nox), which did not start: {}", strerror(error)));
  }
  int status = 0;
  if (waitpid(child, &status, 0) != child || status != 0) {
    throw std::runtime_error("gnuplot failed: " + contents_of(streams[STDERR_FILENO]));
  }
  return contents_of(streams[STDOUT_FILENO]);
}

std::string gnuplot_quoted(std::string_view text) {
  std::string quoted = "'";
  for (const char letter : printable(text)) {
    // Gnuplot looks for `commands` and @macros by counting quotes, before it parses strings, and
    // copies some titles into SVG unescaped. Look-alikes are safe in both.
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

}  // namespace mtvm::frontend::lab
