#include "frontend/cli/parser/command_line.h"

#include <fmt/core.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <sstream>
#include <utility>

#include "frontend/cli/parser/config_file.h"
#include "frontend/lab/messages.h"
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

}  // namespace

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

void CommandLine::output(std::string names, std::string value_name, std::string help,
                         std::string& path) {
  option(std::move(names), std::move(value_name), std::move(help), path);
  options_.back().output_path = &path;
}

void CommandLine::operands(std::string usage, std::vector<std::string>& values, Operands kind) {
  operand_usage_ = std::move(usage);
  operands_ = &values;
  operand_kind_ = kind;
}

void CommandLine::apply(const Option& declared, const std::string& value,
                        const std::string& place) {
  try {
    if (value.empty() && declared.value_name != "EXPR") {
      throw UsageError(fmt::format("expected {}, got nothing", declared.value_name));
    }
    declared.take(value);
  } catch (const std::invalid_argument& error) {
    throw UsageError(fmt::format("{}{}: {}", place, declared.long_name(), error.what()));
  }
  if (declared.value_name.starts_with("FILE") && declared.output_path == nullptr) {
    files_.add_input(value);
  }
}

bool CommandLine::declares(const std::string& word) const {
  return std::ranges::count(options_, word.substr(0, word.find('=')), &Option::long_name) > 0;
}

void CommandLine::refuse_unknown(const std::string& name, const std::string& place) const {
  throw UsageError(fmt::format("{}unknown option {} ('{} --help' lists them)", place, name, name_));
}

void CommandLine::apply_config_file(const std::string& path) {
  files_.add_input(path);
  const std::string place = path + ": ";
  const std::vector<Setting> settings = read_settings(path);
  for (const Setting& setting : settings) {
    const auto known = std::ranges::find(options_, setting.option, &Option::long_name);
    if (known == options_.end()) refuse_unknown(setting.option, place);
    if (setting.values.size() != 1 && known->value_name != "DIR" &&
        !known->value_name.ends_with(",...")) {
      throw UsageError(fmt::format("{}{}: expected one value, got {}", place, setting.option,
                                   setting.values.size()));
    }
  }
  for (const Option& declared : options_) {
    // Lists and expressions add up, so the file's would not give way. Folders are meant to add up.
    if (!declared.given.empty() && declared.value_name != "DIR") continue;
    for (const Setting& setting : settings) {
      if (setting.option == declared.long_name()) {
        std::ranges::for_each(setting.values, [&](auto& value) { apply(declared, value, place); });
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
    if (!options_ended && word.size() > 1 && word.starts_with('-')) refuse_unknown(word, "");
    if (operands_ == nullptr) throw UsageError(fmt::format("unexpected argument '{}'", word));
    operands_->push_back(word);
    options_ended |= operand_kind_ == Operands::program;
  }
}

// It may say yes too often, which costs only time.
bool CommandLine::mentions(const std::string& names) const {
  return std::ranges::any_of(words_, [&](const std::string& word) {
    const std::size_t length = word.starts_with("--") ? word.find('=') : 2;
    return word.starts_with('-') && names.find(word.substr(0, length)) != std::string::npos;
  });
}

std::vector<std::string> CommandLine::split_words() {
  CLI::App app(summary_, name_);
  app.formatter(std::make_shared<HelpFormatter>(operand_usage_));
  app.footer(footer_);
  app.set_version_flag("--version", "mtvm " MTVM_VERSION);
  // Operands are left over, not declared: CLI11 would split one that looks like [a,b].
  app.allow_extras()->prefix_command(operand_kind_ == Operands::program);
  app.option_defaults()->take_all();
  const CLI::Option* config_files =
      allows_config_file_
          ? app.add_option("--config")->description("Options from a TOML file")->type_name("FILE")
          : nullptr;

  // CLI11 compares each new option with all earlier ones. Leaving out those that no word mentions
  // takes `mtvm -e 1` from 3.5 to 2.5 million instructions (callgrind).
  const bool wants_help = mentions("-h,--help");
  std::vector<std::pair<Option*, const CLI::Option*>> added;
  for (Option& declared : options_) {
    if (wants_help || mentions(declared.names)) {
      CLI::Option* parsed = declared.value_name.empty()
                                ? app.add_flag(declared.names)
                                : app.add_option(declared.names)->type_name(declared.value_name);
      added.emplace_back(&declared, parsed->description(declared.help)->group(declared.group));
    }
  }

  try {
    app.parse(std::vector<std::string>(words_.rbegin(), words_.rend()));
  } catch (const CLI::Success& answered) {
    std::ostringstream answer;
    app.exit(answered, answer);
    lab::print_result(answer.str());
    throw HelpShown{};
  } catch (const CLI::ArgumentMismatch&) {
    // Any word can be a value, so only the last one can lack its own.
    throw UsageError(fmt::format("{} needs a value", words_.back()));
  } catch (const CLI::ParseError& error) {
    throw UsageError(error.what());
  }
  take_operands(app.remaining());
  for (const auto& [declared, parsed] : added) declared->given = parsed->results();
  return config_files != nullptr ? config_files->results() : std::vector<std::string>{};
}

void CommandLine::check_files() {
  for (const Option& declared : options_) {
    if (declared.output_path != nullptr && !declared.output_path->empty()) {
      files_.add_output(*declared.output_path);
    }
  }
  for (std::size_t index = 0; operands_ != nullptr && index < operands_->size(); ++index) {
    if (operand_kind_ == Operands::inputs_then_output && index + 1 == operands_->size()) {
      files_.add_output(operands_->back());
    } else {
      files_.add_input((*operands_)[index]);
    }
  }
  files_.check();
}

void CommandLine::parse() {
  for (const std::string& path : split_words()) apply_config_file(path);
  for (const Option& declared : options_) {
    for (const std::string& value : declared.given) apply(declared, value, "");
  }
  check_files();
}

}  // namespace mtvm::frontend
