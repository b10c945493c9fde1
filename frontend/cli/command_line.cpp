#include "frontend/cli/command_line.h"

#include <fmt/core.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <cstring>
#include <filesystem>
#include <utility>

#include "frontend/cli/config_file.h"
#include "memory/option_values.h"

namespace mtvm::frontend {
namespace {

// Operands are shown as the command words them, not as CLI11 would.
class HelpFormatter final : public CLI::Formatter {
 public:
  explicit HelpFormatter(std::string operands) : operands_(std::move(operands)) {
    column_width(32);
  }

  std::string make_usage(const CLI::App* /*app*/, std::string name) const override {
    return fmt::format("\nUsage: {} [OPTIONS] {}\n", name, operands_);
  }

 private:
  std::string operands_;
};

// Also of files that do not exist yet. A device or a pipe loses nothing by being shared.
bool is_same_file(const std::string& output, const std::string& other) {
  namespace fs = std::filesystem;
  std::error_code error;
  if (output == "-") {
    return false;
  }
  if (fs::exists(output, error)) {
    return fs::is_regular_file(output, error) && fs::equivalent(output, other, error);
  }
  return fs::absolute(output, error).lexically_normal() ==
         fs::absolute(other, error).lexically_normal();
}

}  // namespace

std::string parse_output_path(std::string_view text) {
  constexpr std::array<std::string_view, 4> suffixes{".scm", ".sld", ".sls", ".ss"};
  if (std::ranges::any_of(suffixes, [&](auto suffix) { return text.ends_with(suffix); })) {
    throw UsageError(fmt::format("expected a file to write, but '{}' is Scheme source", text));
  }
  return std::string(text);
}

CommandLine::CommandLine(std::string name, std::string summary, std::vector<std::string> words)
    : name_(std::move(name)), summary_(std::move(summary)), words_(std::move(words)) {}

std::vector<std::string> CommandLine::invocation() const {
  std::vector<std::string> words = CLI::detail::split(name_, ' ');
  words.insert(words.end(), words_.begin(), words_.end());
  return words;
}

void CommandLine::option(std::string names, std::string value_name, std::string help, Take take) {
  std::erase_if(options_, [&](const Option& earlier) { return earlier.names == names; });
  options_.push_back(
      {std::move(names), std::move(value_name), std::move(help), group_, std::move(take)});
}

void CommandLine::option(std::string names, std::string value_name, std::string help,
                         std::string& value) {
  option(std::move(names), std::move(value_name), std::move(help),
         [&value](const std::string& text) { value = text; });
}

void CommandLine::flag(std::string names, std::string help, bool& value) {
  option(std::move(names), "", std::move(help),
         [&value](const std::string& text) { value = memory::parse_switch(text); });
}

void CommandLine::output(std::string names, std::string value_name, std::string help, Take take) {
  option(std::move(names), std::move(value_name), std::move(help),
         [take = std::move(take)](const std::string& text) { take(parse_output_path(text)); });
  options_.back().writes = true;
}

void CommandLine::check_output(const std::string& path) const {
  const auto count_in = [&](const std::vector<std::string>& files) {
    return std::ranges::count_if(files, [&](auto& file) { return is_same_file(path, file); });
  };
  auto uses = count_in(config_files_) + (operands_ != nullptr ? count_in(*operands_) : 0);
  for (const Option& declared : options_) {
    uses += count_in(declared.files) > 0 ? 1 : 0;
  }
  if (uses > 1) {
    throw UsageError(
        fmt::format("will not write '{}', which the command also uses for something else", path));
  }
}

void CommandLine::operands(std::string usage, std::vector<std::string>& values) {
  operand_usage_ = std::move(usage);
  operands_ = &values;
}

void CommandLine::program_operands(std::string usage, std::vector<std::string>& values) {
  operands(std::move(usage), values);
  operands_end_options_ = true;
}

void CommandLine::Option::apply(const std::string& value, const std::string& place) {
  try {
    if (value.empty() && value_name != "EXPR") {
      throw UsageError(fmt::format("expected {}, got nothing", value_name));
    }
    take(value);
    if (value_name.starts_with("FILE")) {
      files.push_back(value);
    }
  } catch (const std::invalid_argument& error) {
    throw UsageError(fmt::format("{}{}: {}", place, long_name(), error.what()));
  }
}

void CommandLine::refuse_unknown(const std::string& name, const std::string& place) const {
  throw UsageError(fmt::format("{}unknown option {} ('{} --help' lists them)", place, name, name_));
}

void CommandLine::apply_config_file(const std::string& path) {
  config_files_.push_back(path);
  const std::string place = path + ": ";
  const std::vector<Setting> settings = read_settings(path);
  for (const Setting& setting : settings) {
    const auto known = std::ranges::find(options_, setting.option, &Option::long_name);
    if (known == options_.end()) {
      refuse_unknown(setting.option, place);
    }
    if (setting.values.size() != 1 && known->value_name != "DIR") {
      throw UsageError(fmt::format("{}{}: expected one value, got {}", place, setting.option,
                                   setting.values.size()));
    }
  }
  for (Option& declared : options_) {
    for (const Setting& setting : settings) {
      if (setting.option == declared.long_name()) {
        std::ranges::for_each(setting.values, [&](auto& value) { declared.apply(value, place); });
      }
    }
  }
}

void CommandLine::take_operands(const std::vector<std::string>& left_over) const {
  bool options_ended = false;
  for (const std::string& word : left_over) {
    if (!options_ended && word == "--") {
      options_ended = true;
      continue;
    }
    if (!options_ended && word.size() > 1 && word.starts_with('-')) {
      refuse_unknown(word, "");
    }
    if (operands_ == nullptr) {
      throw UsageError(fmt::format("unexpected argument '{}'", word));
    }
    operands_->push_back(word);
    options_ended |= operands_end_options_;
  }
}

void CommandLine::parse() {
  CLI::App app(summary_, name_);
  app.formatter(std::make_shared<HelpFormatter>(operand_usage_));
  app.footer(footer_);
  app.set_version_flag("--version", "mtvm " MTVM_VERSION);
  // Operands are left over, not declared: CLI11 would split one that looks like [a,b].
  app.allow_extras()->prefix_command(operands_end_options_);
  app.option_defaults()->take_all();
  const CLI::Option* config_file =
      allows_config_file_
          ? app.add_option("--config")->description("Options from a TOML file")->type_name("FILE")
          : nullptr;

  // CLI11 compares each new option with all earlier ones. Leaving out those that no word names
  // keeps that from dominating a small program's run time.
  const auto is_named = [&](const std::string& names) {
    return std::ranges::any_of(words_, [&](const std::string& word) {
      return word.starts_with('-') &&
             names.find(word.substr(0, word.starts_with("--") ? word.find('=') : 2)) !=
                 std::string::npos;
    });
  };
  const bool wants_help = is_named("-h,--help");
  std::vector<std::pair<Option*, const CLI::Option*>> added;
  for (Option& declared : options_) {
    if (wants_help || is_named(declared.names)) {
      CLI::Option* parsed = declared.value_name.empty()
                                ? app.add_flag(declared.names)
                                : app.add_option(declared.names)->type_name(declared.value_name);
      added.emplace_back(&declared, parsed->description(declared.help)->group(declared.group));
    }
  }

  try {
    app.parse(std::vector<std::string>(words_.rbegin(), words_.rend()));
  } catch (const CLI::Success& answered) {
    app.exit(answered);
    throw HelpShown{};
  } catch (const CLI::ArgumentMismatch&) {
    // Any word can be a value, so only the last one can lack its own.
    throw UsageError(fmt::format("{} needs a value", words_.back()));
  } catch (const CLI::ParseError& error) {
    throw UsageError(error.what());
  }
  take_operands(app.remaining());

  if (config_file != nullptr) {
    std::ranges::for_each(config_file->results(), [&](auto& path) { apply_config_file(path); });
  }
  for (const auto& [declared, parsed] : added) {
    for (const std::string& value : parsed->results()) {
      declared->apply(value, "");
    }
  }
  for (const Option& declared : options_) {
    if (declared.writes) {
      std::ranges::for_each(declared.files, [&](auto& path) { check_output(path); });
    }
  }
}

}  // namespace mtvm::frontend
