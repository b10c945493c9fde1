#pragma once

// The readers and writers of the formats that are text. Each group below has a file.

#include <memory>
#include <string_view>
#include <vector>

#include "memory/trace/formats/bytes/output.h"
#include "memory/trace/formats/text/survey.h"
#include "memory/trace/trace.h"

namespace mtvm::memory::trace {

// table.cpp reads a table with a request in each row. `csv` is any such table, and most other text
// formats are this with their columns already chosen; `format` is the name to give in the account.
std::unique_ptr<Reader> open_table(std::unique_ptr<Input> input, const ReadOptions& options,
                                   const TableSurvey& table, std::string_view format);

// presets.cpp has the tables with fixed columns. To add one, write its Preset there, declare it
// here, and list it in formats.cpp.
struct Preset {
  // The survey is for a format whose columns may come in several orders.
  ColumnChoice (*columns)(const TableSurvey& table);
  // Whether a table without a header can hardly be anything else.
  bool (*fits)(const TableSurvey& table);

  // Fills in every column that the user has not chosen, so that nothing is left to infer.
  [[nodiscard]] ReadOptions complete(ReadOptions options, const TableSurvey& table) const;
};
extern const Preset rw_preset;
extern const Preset msr_preset;
extern const Preset spc_preset;
extern const Preset arc_preset;
extern const Preset twitter_preset;

// list.cpp reads `pages`: nothing but keys, either one a line or as a list.
std::unique_ptr<Reader> open_pages(std::unique_ptr<Input> input, const ReadOptions& options,
                                   const TableSurvey& survey);
// Whether a label or a bracket introduces a list, as in "Reference string: 7, 0, 1" or "[7, 0, 1]".
bool looks_like_list(Input& input, const ReadOptions& options);

// addresses.cpp reads traces of a processor's accesses. The space `code` is their instruction
// fetches, and `data` the rest.
// `din`, Dinero's: a label and a hexadecimal address a line, and in Dinero IV a size.
std::unique_ptr<Reader> open_din(std::unique_ptr<Input> input, const ReadOptions& options);
// `lackey`: what `valgrind --tool=lackey --trace-mem=yes` prints.
std::unique_ptr<Reader> open_lackey(std::unique_ptr<Input> input, const ReadOptions& options);
bool looks_like_lackey(Input& input);

// writers.cpp has the formats that `convert` writes, with a line for each reference.
std::unique_ptr<Writer> create_pages(Output& output, const std::vector<Stream>& streams);
std::unique_ptr<Writer> create_csv(Output& output, const std::vector<Stream>& streams);
std::unique_ptr<Writer> create_din(Output& output, const std::vector<Stream>& streams);
std::unique_ptr<Writer> create_lackey(Output& output, const std::vector<Stream>& streams);
std::unique_ptr<Writer> create_rw(Output& output, const std::vector<Stream>& streams);

}  // namespace mtvm::memory::trace
