#pragma once

// One command's arguments. A command declares its options, calls `parse`, and does its work:
//
//   int serve_command(CommandLine& line) {
//     std::uint64_t quota = 0;
//     line.option("--quota", "SIZE", "The most to hold", [&](auto& text) { quota =
//     parse_size(text); }); line.parse();
//
// This is all that the commands see of CLI11, which is slow to compile.

#include <functional>
#include <string>
#include <vector>

#include "memory/options.h"

namespace mtvm::frontend {

// Ends the program with one message and status 2, as any std::invalid_argument does.
using UsageError = memory::OptionError;

// Thrown when `--help` or `--version` has been answered.
struct HelpShown {};

std::string parse_output_path(std::string_view text);

class CommandLine {
 public:
  // May throw std::invalid_argument; the option's name is put in front of the message.
  using Take = std::function<void(const std::string& value)>;

  CommandLine(std::string name, std::string summary, std::vector<std::string> words);

  // `names` is like "--seed" or "-I,--include". Declaring the same names again replaces the option.
  // Options take effect in the order of their declaration, a repeated one once for each value.
  void option(std::string names, std::string value_name, std::string help, Take take);
  void option(std::string names, std::string value_name, std::string help, std::string& value);
  void flag(std::string names, std::string help, bool& value);
  // An option that names a file to write. `parse` refuses Scheme source, and calls `check_output`.
  void output(std::string names, std::string value_name, std::string help, Take take);
  // The heading, in the help, of the options that follow.
  void group(std::string heading) { group_ = std::move(heading); }
  void footer(std::string text) { footer_ = std::move(text); }
  // Adds `--config FILE`. The file's options take effect before those of the command line.
  void allow_config_file() { allows_config_file_ = true; }

  // `usage` is like "TRACE OUT". The command checks how many it got.
  void operands(std::string usage, std::vector<std::string>& values);
  // The same, but the first operand ends the options: what follows belongs to a program.
  void program_operands(std::string usage, std::vector<std::string>& values);

  // The whole command, a word at a time.
  [[nodiscard]] std::vector<std::string> invocation() const;

  // Throws UsageError and HelpShown.
  void parse();

  // Throws UsageError if the file to write is named twice among the operands and the options
  // that take a FILE. For an operand, call it after `parse`.
  void check_output(const std::string& path) const;

 private:
  struct Option {
    std::string names;
    std::string value_name;  // Empty for a flag.
    std::string help;
    std::string group;
    Take take;
    bool writes = false;
    std::vector<std::string> files{};  // The values that it took, if they name files.

    [[nodiscard]] std::string long_name() const { return names.substr(names.rfind(',') + 1); }
    void apply(const std::string& value, const std::string& place);
  };

  void take_operands(const std::vector<std::string>& left_over) const;
  void apply_config_file(const std::string& path);
  [[noreturn]] void refuse_unknown(const std::string& name, const std::string& place) const;

  std::string name_;
  std::string summary_;
  std::vector<std::string> words_;
  std::vector<Option> options_;
  std::vector<std::string> config_files_;
  std::string group_ = "Options";
  std::string footer_;
  std::string operand_usage_;
  std::vector<std::string>* operands_ = nullptr;
  bool operands_end_options_ = false;
  bool allows_config_file_ = false;
};

}  // namespace mtvm::frontend
