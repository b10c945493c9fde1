#include "frontend/lab/trace_commands.h"

#include <sys/stat.h>

#include <algorithm>

#include "frontend/lab/presentation/step_table.h"
#include "frontend/lab/presentation/table.h"
#include "memory/trace/formats/native_format.h"

namespace mtvm::frontend::lab {

namespace {

using memory::trace::Input;

bool is_regular_file(const std::string& path) {
  struct stat status {};
  // A path that is missing gets its message on opening.
  return path != "-" && (stat(path.c_str(), &status) != 0 || S_ISREG(status.st_mode));
}

// One for each space that is wanted.
std::vector<TraceSource> sources_of(const TraceChoice& trace, bool all_by_default) {
  if (trace.references.has_value() == !trace.path.empty()) {
    throw std::invalid_argument("give either a trace file or --refs");
  }
  const bool can_reopen = trace.references || is_regular_file(trace.path);
  const std::string& wanted = trace.reading.space;
  std::vector<std::string> spaces;
  if (wanted != "all" && !wanted.empty()) {
    for (const std::string_view space : split_list(wanted)) {
      spaces.emplace_back(space);
    }
  } else if (!trace.references && can_reopen && (all_by_default || wanted == "all")) {
    Input input(trace.path);
    if (input.peek(Input::window_size).starts_with(memory::trace::native_magic)) {
      for (const memory::trace::Stream& stream : memory::trace::native_streams(input)) {
        spaces.push_back(stream.space);
      }
    }
  }
  if (!can_reopen && (spaces.size() > 1 || wanted == "all")) {
    throw std::invalid_argument("a pipe can be read for only one space; save the trace first");
  }
  spaces.resize(std::max<std::size_t>(spaces.size(), 1));

  std::vector<TraceSource> sources;
  for (const std::string& space : spaces) {
    TraceChoice one = trace;
    one.reading.space = space;
    if (one.references) {
      one.reading.format = "pages";
    }
    const auto open = [one] {
      return open_trace(one.references ? std::make_unique<Input>("--refs", *one.references)
                                       : std::make_unique<Input>(one.path),
                        one.reading);
    };
    sources.push_back({open, can_reopen});
  }
  return sources;
}

}  // namespace

void replay_trace(const TraceChoice& trace, const InquiryOptions& options, bool steps) {
  if (steps && (options.csv || options.json ||
                !(options.plot + options.plot_pages + options.report).empty())) {
    throw std::invalid_argument("--steps prints its own table, and no CSV, JSON, plot or report");
  }
  Inquiry inquiry(options);
  std::vector<Study> studies;
  for (const TraceSource& source : sources_of(trace, false)) {
    if (steps) {
      print_result(step_tables(source, inquiry.question()));
    } else {
      studies.push_back(conduct(source, inquiry.question()));
    }
  }
  if (!steps) {
    inquiry.present(studies, trace.references ? "--refs" : trace.path);
  }
}

void convert_trace(const TraceChoice& trace, const std::string& output_path,
                   std::string_view format) {
  const memory::trace::Format& target = memory::trace::find_format(format);
  const bool holds_several = target.name == "mtvm";
  std::vector<std::unique_ptr<memory::trace::Reader>> readers;
  std::vector<memory::trace::Stream> streams;
  for (const TraceSource& source : sources_of(trace, holds_several)) {
    streams.push_back(readers.emplace_back(source.open())->stream());
  }
  if (streams.size() > 1 && !holds_several) {
    throw std::invalid_argument("only the mtvm format holds several spaces; choose one --space");
  }
  memory::trace::Output output(output_path);
  const std::unique_ptr<memory::trace::Writer> writer = target.create(output, streams);
  for (std::size_t index = 0; index < readers.size(); ++index) {
    copy_stream(*readers[index], *writer, index);
  }
  writer->finish();
  output.commit();
}

void list_policies() {
  Table table{.header = {"policy", "what it is"}, .text_columns = 2};
  for (const policies::PolicyKind& kind : policies::online_policies()) {
    table.rows.push_back({kind.name, kind.summary});
  }
  table.rows.push_back({policies::Opt::name, policies::Opt::summary});
  print_result(as_text(table));
}

}  // namespace mtvm::frontend::lab
