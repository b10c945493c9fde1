#include "frontend/repl/commands.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdlib>
#include <ctime>
#include <memory>
#include <stdexcept>

#include <readline/tilde.h>

#include "frontend/diagnostics/outcome.h"
#include "frontend/lab/scheme_policy.h"
#include "memory/option_values.h"
#include "memory/paged_memory.h"
#include "memory/space/paged_space.h"
#include "policies/registry.h"
#include "vm/code/disassembler.h"
#include "vm/printer/printer.h"

namespace mtvm::frontend {
namespace {

constexpr std::string_view blanks = " \t\r\n";

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string_view first_word(std::string_view text) {
  text = trimmed(text);
  return text.substr(0, text.find_first_of(" \t\r\n(\"'"));
}

// One use of a command.
struct Request {
  Evaluation& evaluation;
  Session& session;
  const Entry& entry;
  std::string_view argument;  // Part of the entry's text.

  // The argument as source text. The command's name is overwritten with blanks rather than removed,
  // so that a message gives the column that the user sees.
  [[nodiscard]] const Source& expression() const {
    std::string text = entry.text;
    std::fill_n(text.begin(), argument.data() - entry.text.data(), ' ');
    return session.sources().add_part(repl_source_name, std::move(text), entry.first_line);
  }

  // The argument, for a command that does not take it as source text.
  [[nodiscard]] std::string_view without_comment() const {
    const std::size_t quoted = argument.starts_with('"') ? argument.find('"', 1) : 0;
    return trimmed(argument.substr(0, argument.find(';', quoted)));
  }

  [[nodiscard]] std::vector<std::string_view> words() const {
    std::vector<std::string_view> found;
    for (std::string_view rest = without_comment(); !rest.empty();) {
      found.push_back(rest.substr(0, rest.find_first_of(blanks)));
      rest = trimmed(rest.substr(found.back().size()));
    }
    return found;
  }
};

void load_file(const Request& request) {
  std::string_view name = request.without_comment();
  if (name.size() > 1 && name.starts_with('"') && name.ends_with('"')) {
    name = name.substr(1, name.size() - 2);
  }
  const std::unique_ptr<char, void (*)(void*)> path(tilde_expand(std::string(name).c_str()),
                                                    std::free);
  request.evaluation.run_silently(request.session.sources().add_file(path.get()));
}

void time_expression(const Request& request) {
  const auto start = std::chrono::steady_clock::now();
  const std::clock_t processor_start = std::clock();
  request.evaluation.run_and_print(request.expression());
  const double processor = static_cast<double>(std::clock() - processor_start) / CLOCKS_PER_SEC;
  const std::chrono::duration<double> real = std::chrono::steady_clock::now() - start;
  print_message(request.session,
                format_times(request.evaluation.last_cost(), real.count(), processor));
}

// Counting every access slows the evaluator, so it lasts only as long as this does.
class Observing {
 public:
  explicit Observing(memory::PagedMemory& memory)
      : memory_(memory), was_observed_(memory.pager(memory::Space::heap).observed()) {
    memory.set_observed(true);
  }
  Observing(const Observing&) = delete;
  Observing& operator=(const Observing&) = delete;
  ~Observing() { memory_.set_observed(was_observed_); }

 private:
  memory::PagedMemory& memory_;
  bool was_observed_;
};

void show_statistics(const Request& request) {
  Evaluation& evaluation = request.evaluation;
  if (!request.argument.empty()) {
    const Observing observing(request.session.machine().memory());
    evaluation.run_and_print(request.expression());
  }
  evaluation.show(format_counts(evaluation.last_cost()));
}

void show_expansion(const Request& request) {
  request.evaluation.show(request.session.language().show_translation(request.expression()));
}

void show_code(const Request& request) {
  vm::Machine& machine = request.session.machine();
  const vm::Value value = request.session.evaluate(request.expression());
  if (!value.is_procedure()) {
    throw std::invalid_argument("expected a procedure, got " + vm::print_to_string(machine, value));
  }
  request.evaluation.show(vm::disassemble(machine, value));
}

constexpr std::size_t page_runs_shown = 200;

// The arguments of a command about spaces. The first word may name one; otherwise all are meant.
struct Selection {
  std::vector<memory::Space> spaces{memory::all_spaces.begin(), memory::all_spaces.end()};
  std::optional<std::string> setting;
};

Selection select_spaces(std::span<const std::string_view> words, std::size_t most_settings) {
  Selection selection;
  const std::optional<memory::Space> named = memory::find_space(words.empty() ? "" : words.front());
  if (named) {
    selection.spaces.assign(1, *named);
    words = words.subspan(1);
  }
  if (words.size() > most_settings) {
    throw std::invalid_argument(
        named ? fmt::format("expected nothing more, got {}", words[most_settings])
              : fmt::format("expected heap, stack, symbol or code, got {}", words.front()));
  }
  if (!words.empty()) selection.setting = words.front();
  return selection;
}

std::string summary_line(memory::PagedMemory& memory, memory::Space which) {
  const memory::PagedSpace& space = memory.space(which);
  return fmt::format("{}: {}, {} frames, {} in use\n", name_of(which), space.policy_name(),
                     space.frames(), space.resident_count());
}

std::string summary_lines(memory::PagedMemory& memory, const Selection& selection) {
  std::string text;
  for (const memory::Space space : selection.spaces) text += summary_line(memory, space);
  return text;
}

// " 7* 0-3 9": neighbours are joined, and a star marks the dirty.
std::string page_runs(std::span<const memory::ResidentPage> pages) {
  std::string text;
  for (std::size_t runs = 0; !pages.empty() && runs < page_runs_shown; ++runs) {
    const std::uint64_t first = number(pages.front().page);
    std::size_t length = 1;
    while (length < pages.size() && number(pages[length].page) == first + length &&
           pages[length].dirty == pages.front().dirty) {
      ++length;
    }
    text += fmt::format(" {}{}{}", first, length == 1 ? "" : fmt::format("-{}", first + length - 1),
                        pages.front().dirty ? "*" : "");
    pages = pages.subspan(length);
  }
  return pages.empty() ? text : fmt::format("{} and {} more", text, pages.size());
}

void list_pages(const Request& request) {
  memory::PagedMemory& memory = request.session.machine().memory();
  std::string text;
  for (const memory::Space space : select_spaces(request.words(), 0).spaces) {
    text += summary_line(memory, space);
    const std::string runs = page_runs(memory.space(space).resident_pages());
    if (!runs.empty()) text += fmt::format(" {}\n", runs);
  }
  request.evaluation.show(text +
                          "; the next to be evicted comes first, and * marks a dirty page\n");
}

void change_policy(const Request& request) {
  memory::PagedMemory& memory = request.session.machine().memory();
  const Selection selection = select_spaces(request.words(), 1);
  if (const auto& name = selection.setting) {
    const policies::PolicyKind policy =
        lab::is_policy_file(*name) ? *lab::load_policy_file(*name) : policies::find_policy(*name);
    for (const memory::Space space : selection.spaces) memory.space(space).set_policy(policy);
  }
  request.evaluation.show(summary_lines(memory, selection));
}

void change_frames(const Request& request) {
  memory::PagedMemory& memory = request.session.machine().memory();
  const Selection selection = select_spaces(request.words(), 1);
  if (const auto& count = selection.setting) {
    const std::uint64_t frames = memory::parse_frames(*count);
    for (const memory::Space space : selection.spaces) memory.set_frames(space, frames);
  }
  request.evaluation.show(summary_lines(memory, selection));
}

void show_help(const Request& request);

struct ReplCommand {
  std::string_view name;
  std::string_view parameters;  // Optional ones are in brackets.
  std::string_view summary;
  void (*perform)(const Request&);
};

constexpr auto repl_commands = std::to_array<ReplCommand>({
    {",help", "", "Lists these commands", show_help},
    {",load", "FILE", "Runs a file here, keeping its definitions", load_file},
    {",time", "EXPR", "Evaluates, and says how long it took", time_expression},
    {",stats", "[EXPR]", "What EXPR, or the last entry, did to each space", show_statistics},
    {",expand", "EXPR", "Shows it with its macros expanded", show_expansion},
    {",disassemble", "EXPR", "Shows a procedure's bytecode", show_code},
    {",pages", "[SPACE]", "Resident pages, the next to be evicted first", list_pages},
    {",policy", "[SPACE] [NAME]", "Shows or changes the policy", change_policy},
    {",frames", "[SPACE] [N|auto]", "Shows or changes the frames", change_frames},
    {",quit", "", "Leaves, as Ctrl-D does", [](const Request&) { throw vm::Exit{0}; }},
});

void show_help(const Request& request) {
  std::string text;
  for (const ReplCommand& command : repl_commands) {
    text += fmt::format("{:<26}{}\n", fmt::format("{} {}", command.name, command.parameters),
                        command.summary);
  }
  request.evaluation.show(
      text +
      "\nA command may be shortened. SPACE is heap, stack, symbol or code; none means all.\n"
      "Tab completes, Ctrl-R searches the history, and Ctrl-C stops a computation.\n");
}

std::vector<const ReplCommand*> commands_starting_with(std::string_view prefix) {
  std::vector<const ReplCommand*> found;
  for (const ReplCommand& command : repl_commands) {
    if (command.name.starts_with(prefix)) found.push_back(&command);
  }
  return found;
}

}  // namespace

bool is_command(std::string_view text) { return trimmed(text).starts_with(','); }

void run_command_entry(Evaluation& evaluation, const Entry& entry) {
  const std::string_view name = first_word(entry.text);
  const std::vector<const ReplCommand*> matches = commands_starting_with(name);
  if (matches.size() != 1) {
    throw std::invalid_argument(
        fmt::format("{} {}; ,help lists them",
                    matches.empty() ? "there is no command" : "several commands start with", name));
  }
  const ReplCommand& command = *matches.front();
  const std::string_view argument = trimmed(trimmed(entry.text).substr(name.size()));
  if (argument.empty() && !command.parameters.empty() && !command.parameters.starts_with('[')) {
    throw std::invalid_argument(fmt::format("expected {} {}", command.name, command.parameters));
  }
  command.perform({evaluation, evaluation.session(), entry, argument});
}

Completions complete_word(Session& session, std::string_view before, std::string_view word) {
  if (session.language().scan(before)->in_string()) return {.are_files = true};
  Completions found;
  const auto offer = [&](std::string_view candidate) {
    if (candidate.starts_with(word)) found.words.emplace_back(candidate);
  };
  if (trimmed(before).empty() && is_command(word)) {
    for (const ReplCommand& command : repl_commands) offer(command.name);
    return found;
  }
  const std::vector<const ReplCommand*> commands = commands_starting_with(first_word(before));
  const std::string_view parameters = commands.size() == 1 ? commands.front()->parameters : "";
  if (parameters == "FILE") return {.are_files = true};
  if (parameters.starts_with("[SPACE]")) {
    if (trimmed(before) == first_word(before)) {
      for (const memory::Space space : memory::all_spaces) offer(name_of(space));
    }
    if (parameters.ends_with("[NAME]")) {
      for (const policies::PolicyKind& policy : policies::online_policies()) offer(policy.name);
    }
    return found;
  }
  return {session.language().completions(word)};
}

}  // namespace mtvm::frontend
