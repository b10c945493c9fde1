#include <fmt/core.h>

#include <bit>
#include <cstdio>

#include "frontend/cli/lab_options.h"
#include "frontend/cli/run.h"
#include "frontend/lab/sweep.h"
#include "frontend/lab/trace_commands.h"
#include "memory/option_values.h"
#include "vm/io/console.h"
#include "vm/spaces/code_space.h"

namespace mtvm::frontend {

namespace {

void add_inquiry_options(CommandLine& line, lab::InquiryOptions& options) {
  options.command = line.invocation();
  const auto append_to = [](std::string& list) {
    return [&list](const std::string& text) { list += (list.empty() ? "" : ",") + text; };
  };
  const auto output_path = [](std::string& path) {
    return [&path](const std::string& text) { path = text; };
  };
  line.group("The question");
  line.option("--policy", "P,...", "Policies, or 'all' (default fifo,dll-lru,clock,opt)",
              append_to(options.policies));
  line.option("--policy-file", "FILE.scm", "Also a policy written in Scheme",
              [&](const std::string& text) { options.policy_files.push_back(text); });
  line.option("--frames", "N,...",
              "Counts, ranges (1-8, 100-1000:100, 2-4096:x2) and shares of the footprint (10%); by "
              "default from 2 to the footprint",
              append_to(options.frames));
  line.option("-j,--jobs", "N", "Threads (default: one a core)", [&](const std::string& text) {
    options.jobs = static_cast<unsigned>(memory::parse_count(text, 1, 1024));
  });
  line.group("The answer");
  line.flag("--details", "Every count, and not only a grid of faults", options.details);
  line.flag("--csv", "Print CSV", options.csv);
  line.flag("--json", "Print JSON", options.json);
  line.output("--plot", "FILE", "Draw faults against frames, beside OPT (.svg or .png)",
              output_path(options.plot));
  line.output("--plot-pages", "FILE", "Draw the pages touched over time",
              output_path(options.plot_pages));
  line.output("--report", "FILE.html", "Write one page with the plots and tables",
              output_path(options.report));
  add_cost_options(
      line, [&options]() -> auto& { return options.costs; });
}

void add_reading_options(CommandLine& line, lab::TraceChoice& trace) {
  memory::trace::ReadOptions& reading = trace.reading;
  line.group("The trace ('-' is standard input; any may be zstd-compressed)");
  line.option("--refs", "1,2,3", "Page numbers, in place of a file",
              [&](const std::string& text) { trace.references = text; });
  line.option("--space", "S,...",
              "Of an mtvm trace: heap (default), stack, symbol, code, all. Of din or lackey: code, "
              "data (default: both as one)",
              reading.space);
  line.option(
      "--format", "F",
      "mtvm, pages, csv, oracle-general, din or lackey (default: by name and contents)",
      [&](const std::string& text) { reading.format = memory::trace::find_format(text).name; });
  line.option("--page-size", "SIZE", "Numbers are byte addresses (din and lackey: default 4K)",
              [&](const std::string& text) {
                reading.page_size = memory::parse_size(text, 1, std::uint64_t{1} << 30U);
                if (!std::has_single_bit(reading.page_size)) {
                  throw UsageError(fmt::format("expected a power of two, got '{}'", text));
                }
              });
  line.option("--column", "NAME|N", "The column of a CSV file that holds the pages",
              reading.column);
  line.flag("--hex", "Numbers without 0x are hexadecimal too", reading.hexadecimal);
}

// A file that cannot be read or written is the caller's to mend, like a missing program.
template <class Work>
int refusing_bad_files(const Work& work) {
  try {
    return work();
  } catch (const memory::trace::TraceError& error) {
    throw UsageError(error.what());
  }
}

class SweepExtension final : public RunExtension {
 public:
  explicit SweepExtension(lab::Sweep& sweep) : sweep_(sweep) {}

  void attach(Session& session) override {
    session.machine().memory().add_listener(sweep_.listener());
    // Standard output is for the answer alone, so that CSV and JSON can be piped.
    vm::set_console_output(session.machine(), [](std::string_view text) {
      static_cast<void>(std::fwrite(text.data(), 1, text.size(), stderr));
    });
  }
  void finish(Session& session) override {
    sweep_.stop(session.machine().memory());
    started_ = !session.machine().code().procedures().empty();
  }

  // False if the program did not compile.
  [[nodiscard]] bool started() const { return started_; }

 private:
  lab::Sweep& sweep_;
  bool started_ = false;
};

}  // namespace

int sweep_command(CommandLine& line) {
  RunOptions options;
  lab::InquiryOptions inquiry;
  std::string spaces;
  add_run_options(line, options);
  add_inquiry_options(line, inquiry);
  line.group("The question");
  line.option("--space", "S,...", "heap (default), stack, symbol, code or all", spaces);
  line.parse();
  if (!options.has_program()) {
    throw UsageError("sweep needs a FILE, or -e EXPR");
  }
  options.session.machine.memory.observed |= inquiry.costs.in_use();
  return refusing_bad_files([&] {
    lab::Sweep sweep(spaces, inquiry, options.session.machine.memory);
    const auto extension = std::make_shared<SweepExtension>(sweep);
    options.extensions.insert(options.extensions.begin(), extension);
    const int status = run(options);
    if (status != exit_status::success) {
      if (!extension->started()) {
        return status;
      }
      fmt::print(stderr, "mtvm: the program ended with status {}; the counts go up to there\n",
                 status);
    }
    sweep.answer(options.expression ? "-e" : options.operands.front());
    return status;
  });
}

int replay_command(CommandLine& line) {
  lab::TraceChoice trace;
  lab::InquiryOptions inquiry;
  std::vector<std::string> operands;
  bool steps = false;
  line.operands("TRACE", operands);
  add_reading_options(line, trace);
  add_inquiry_options(line, inquiry);
  line.flag("--steps", "Print the frames, hit or fault, and victim at each reference", steps);
  line.parse();
  if (operands.size() > 1) {
    throw UsageError(fmt::format("replay takes one TRACE, and got '{}' too", operands[1]));
  }
  trace.path = operands.empty() ? "" : operands.front();
  return refusing_bad_files([&] {
    lab::replay_trace(trace, inquiry, steps);
    return exit_status::success;
  });
}

int convert_command(CommandLine& line) {
  lab::TraceChoice trace;
  std::vector<std::string> operands;
  std::string format;
  line.operands("TRACE OUT", operands);
  line.option("--to", "F", "The format to write; an OUT that ends in .zst is compressed", format);
  add_reading_options(line, trace);
  line.parse();
  if (operands.size() != (trace.references ? 1 : 2) || format.empty()) {
    throw UsageError("convert needs TRACE (or --refs), OUT and --to FORMAT");
  }
  line.check_output(operands.back());
  trace.path = trace.references ? "" : operands.front();
  return refusing_bad_files([&] {
    lab::convert_trace(trace, parse_output_path(operands.back()), format);
    return exit_status::success;
  });
}

int policies_command(CommandLine& line) {
  line.parse();
  lab::list_policies();
  return exit_status::success;
}

}  // namespace mtvm::frontend
