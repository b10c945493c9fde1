#include "frontend/cli/dispatch.h"

#include <fmt/core.h>
#include <malloc.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdio>
#include <new>

#include "frontend/cli/progress.h"
#include "frontend/cli/run.h"
#include "frontend/session/interrupt_handler.h"
#include "memory/store/store.h"
#include "memory/system/file_descriptor.h"
#include "memory/system/out_of_memory.h"
#include "memory/system/output_file.h"
#include "memory/system/usable_memory.h"
#include "memory/trace/trace.h"
#include "vm/io/console.h"

namespace mtvm::frontend {

#define MTVM_COMMAND(name, summary) int name##_command(CommandLine& line);
#include "frontend/cli/commands.h"
#undef MTVM_COMMAND

namespace {

struct Subcommand {
  std::string_view name;
  const char* summary;
  int (*perform)(CommandLine&);
};

constexpr std::array commands{
#define MTVM_COMMAND(name, summary) Subcommand{#name, summary, name##_command},
#include "frontend/cli/commands.h"
#undef MTVM_COMMAND
};

const Subcommand* find_command(const std::vector<std::string>& words) {
  const auto* found =
      std::ranges::find(commands, words.empty() ? "" : words.front(), &Subcommand::name);
  return found == commands.end() ? nullptr : found;
}

int run_without_command(std::vector<std::string> words) {
  CommandLine line("mtvm", "Scheme on four paged spaces. With no program, starts the REPL.",
                   std::move(words));
  std::string footer = "Commands (each has its own --help):";
  for (const Subcommand& command : commands) {
    footer += fmt::format("\n  mtvm {:<25}{}", command.name, command.summary);
  }
  line.footer(std::move(footer));
  RunOptions options;
  add_run_options(line, options);
  line.operands("[FILE [ARG...]]", options.operands, CommandLine::Operands::program);
  line.parse();
  if (const Subcommand* command = find_command(options.operands);
      command != nullptr && !options.expression) {
    throw UsageError(fmt::format("options go after the command: mtvm {} OPTIONS", command->name));
  }
  options.diverts_output = line.takes_standard_output();
  return run(options);
}

int dispatch(std::vector<std::string> words) {
  const Subcommand* command = find_command(words);
  if (command == nullptr) return run_without_command(std::move(words));
  words.erase(words.begin());
  CommandLine line(fmt::format("mtvm {}", command->name), command->summary, std::move(words));
  return command->perform(line);
}

// Ends the process by `signal`, or by SIGINT, SIGTERM or SIGHUP if one of those has been received.
[[noreturn]] void end_as_if_by(int signal) {
  end_by_signal(ending_signal() != 0 ? ending_signal() : signal);
}

int fail(int status, const char* message) {
  static_cast<void>(std::fprintf(stderr, "mtvm: %s\n", message));
  return status;
}

int dispatch_and_report(int count, char** arguments) {
  try {
    return dispatch({arguments + std::min(count, 1), arguments + count});
  } catch (const HelpShown&) {
    return exit_status::success;
  } catch (const vm::Interrupted&) {
    end_as_if_by(SIGINT);
  } catch (const vm::ReaderHasGone&) {
    // `mtvm run FILE | head` ends quietly, as any filter does.
    end_as_if_by(SIGPIPE);
  } catch (const std::invalid_argument& error) {
    return fail(exit_status::wrong_usage, error.what());
  } catch (const memory::trace::TraceError& error) {
    return fail(exit_status::wrong_usage, error.what());
  } catch (const memory::WriteError& error) {
    if (error.code() == std::errc::broken_pipe) end_as_if_by(SIGPIPE);
    return fail(exit_status::program_error, error.what());
  } catch (const memory::StoreError& error) {
    return fail(exit_status::failed_store, error.what());
  } catch (const std::bad_alloc& failure) {
    return fail(exit_status::program_error, memory::message_of(failure));
  } catch (const std::exception& error) {
    return fail(exit_status::program_error, error.what());
  }
}

}  // namespace

int run_command_line(int count, char** arguments) {
  block_progress_signal();
  memory::reserve_standard_descriptors();
  // If SIGCHLD were inherited as ignored, `waitpid` could not get a child's exit status.
  static_cast<void>(std::signal(SIGCHLD, SIG_DFL));
  // With SIGXFSZ ignored, a write beyond `ulimit -f` fails with an error, as on a full disk.
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  catch_ending_signals();
  // By default malloc reserves 64 MiB of address space for each thread, which would use up a small
  // `ulimit -v`.
  if (memory::address_space_limit() != memory::no_memory_limit) mallopt(M_ARENA_MAX, 1);
  const int status = dispatch_and_report(count, arguments);
  // Ending by the signal lets a shell stop the loop or script that this run is part of.
  if (ending_signal() != 0) end_by_signal(ending_signal());
  return status;
}

}  // namespace mtvm::frontend
