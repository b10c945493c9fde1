#include "frontend/cli/options/lab_options.h"
#include "frontend/session/exit_status.h"

namespace mtvm::frontend {

namespace {

void convert(lab::TraceChoice trace, const std::string& path, const memory::trace::Format& format) {
  const bool holds_several = format.layout == memory::trace::Layout::streams;
  if (holds_several && trace.reading.space.empty()) trace.reading.space = "all";
  std::vector<std::unique_ptr<memory::trace::Reader>> readers;
  std::vector<memory::trace::Stream> streams;
  for (const lab::TraceSource& source : sources_of(trace)) {
    streams.push_back(readers.emplace_back(source.open())->stream());
  }
  if (streams.size() > 1 && !holds_several) {
    throw UsageError("only the mtvm format holds several spaces; choose one --space");
  }
  memory::trace::Output output(path);
  const std::unique_ptr<memory::trace::Writer> writer = format.create(output, streams);
  for (std::size_t index = 0; index < readers.size(); ++index) {
    lab::copy_stream(*readers[index], *writer, index);
  }
  writer->finish();
  output.commit();
}

}  // namespace

int convert_command(CommandLine& line) {
  lab::TraceChoice trace;
  std::vector<std::string> operands;
  const memory::trace::Format* format = nullptr;
  line.operands("TRACE OUT", operands, CommandLine::Operands::inputs_then_output);
  line.option("--to", "F",
              memory::trace::format_names() + "; an OUT that ends in .zst is compressed",
              [&](const std::string& text) { format = &memory::trace::find_format(text); });
  add_reading_options(line, trace);
  line.parse();
  if (operands.size() != (trace.references ? 1 : 2) || format == nullptr) {
    throw UsageError("convert needs TRACE (or --refs), OUT and --to FORMAT");
  }
  trace.paths.assign(operands.begin(), operands.end() - 1);
  convert(trace, operands.back(), *format);
  return exit_status::success;
}

}  // namespace mtvm::frontend
