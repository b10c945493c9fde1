#include "memory/trace/formats/formats.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/case_conv.hpp>
#include <utility>

#include "memory/trace/formats/binary/native.h"
#include "memory/trace/formats/binary/records.h"
#include "memory/trace/formats/bytes/decompression.h"
#include "memory/trace/formats/text/meanings.h"
#include "memory/trace/formats/text/text_formats.h"

namespace mtvm::memory::trace {

namespace {

constexpr unsigned table_traits = Format::is_text | Format::has_columns | Format::has_unit;

constexpr std::array formats{
    Format{"mtvm", open_native, create_native, Format::holds_spaces},
    Format{"pages", nullptr, create_pages, Format::is_text | Format::has_unit},
    Format{"csv", nullptr, create_csv, table_traits},
    Format{"rw", nullptr, create_rw, table_traits, "", &rw_preset},
    Format{"msr", nullptr, nullptr, table_traits, "", &msr_preset},
    Format{"spc", nullptr, nullptr, table_traits, ".spc", &spc_preset},
    Format{"arc", nullptr, nullptr, table_traits, ".lis", &arc_preset},
    Format{"twitter", nullptr, nullptr, table_traits, "", &twitter_preset},
    Format{"din", open_din, create_din, Format::is_text | Format::holds_flushes, ".din"},
    Format{"lackey", open_lackey, create_lackey, Format::is_text},
    Format{"oracle-general", open_oracle_general, create_oracle_general, 0},
    Format{"vscsi", open_vscsi, nullptr, Format::has_unit, ".vscsi"},
};

// What --record selects. It has no name of its own for --format.
constexpr Format described_records{"--record", open_records, nullptr,
                                   Format::has_columns | Format::has_unit};

// Whether to read a table as this preset. A user who gives --column may want that column's plain
// numbers, so the preset is then used only if it would not scale them unasked: its keys are pages
// too, or the file's name or --page-size speaks for it.
bool suits(const Format& format, std::string_view file_name, const TableSurvey& table,
           const ReadOptions& options) {
  constexpr std::size_t narrowest_by_name = 4;
  const ColumnChoice own = format.preset->columns(table);
  const bool is_named = !format.ending.empty() && file_name.ends_with(format.ending) &&
                        table.width >= narrowest_by_name;
  const bool agrees =
      options.columns.key.empty() ||
      (options.columns.key == own.key && (is_named || !own.unit || options.page_size != 0));
  return agrees && (is_named || format.preset->fits(table));
}

std::string_view recognise_text(Input& input, std::string_view file_name,
                                const ReadOptions& options, const TableSurvey& table) {
  const bool has_header = table.names.size() > 1;
  const bool names_key = has_header && table.header_names_key;
  // Words with spaces between may also be the start of a list, as in "pages = [7,0,1]".
  if (names_key && table.delimiter != any_blanks) return "csv";
  const bool has_columns = options.columns.names_a_column();
  if (!has_columns && looks_like_list(input, options)) return "pages";
  if (names_key) return "csv";
  for (const Format& format : formats) {
    if (format.preset != nullptr && suits(format, file_name, table, options)) return format.name;
  }
  const bool is_table =
      (has_header && table.delimiter != any_blanks && table.filled_columns().size() > 1) ||
      (table.rows.size() > 1 && column_beside_accesses(table));
  return has_columns || is_table ? "csv" : "pages";
}

// Contents count before names, wherever contents can tell. If it has to survey the input as a
// table, it leaves the survey in `table`.
std::string_view recognise(Input& input, const ReadOptions& options,
                           std::optional<TableSurvey>& table) {
  const std::string_view start = input.peek(Input::window_size);
  if (start.starts_with(native_magic) || (!start.empty() && native_magic.starts_with(start)))
    return "mtvm";
  if (looks_like_vscsi(start)) return "vscsi";
  const std::string file_name =
      boost::to_lower_copy(input.name().substr(input.name().rfind('/') + 1));
  const std::string_view name = without_compression_ending(file_name);
  if (looks_like_oracle_general(start, name)) return "oracle-general";
  for (const Format& format : formats) {
    if (format.preset == nullptr && !format.ending.empty() && name.ends_with(format.ending))
      return format.name;
  }
  if (looks_like_lackey(input)) return "lackey";
  return recognise_text(input, name, options, table.emplace(input, options));
}

void refuse_unsuitable(const Format& format, const ReadOptions& options) {
  const auto refuse_if = [&](bool unsuitable, std::string_view option) {
    if (unsuitable) {
      throw std::invalid_argument(
          fmt::format("{} does not apply to a trace in the {} format", option, format.name));
    }
  };
  const ColumnChoice& columns = options.columns;
  const bool is_text = format.has(Format::is_text);
  refuse_if(!options.record.empty() && &format != &described_records, "--record");
  refuse_if(columns.names_a_column() && !format.has(Format::has_columns),
            columns.key.empty() ? "choosing a column" : "--column");
  refuse_if(columns.unit && !format.has(Format::has_unit), "--unit");
  refuse_if(options.page_size != 0 && !is_text && !format.has(Format::has_unit), "--page-size");
  refuse_if(columns.spelling == Spelling::hexadecimal && !is_text, "--hex");
  refuse_if(columns.spelling.value_or(Spelling::hexadecimal) != Spelling::hexadecimal &&
                !(is_text && format.has(Format::has_unit)),
            "--keys");
  refuse_if(options.skipped_lines && !is_text, "--skip-lines");
}

}  // namespace

std::string format_names(FormatUse use) {
  std::vector<std::string_view> names;
  for (const Format& format : formats) {
    if (use == FormatUse::reading || format.create != nullptr) names.push_back(format.name);
  }
  return fmt::format("{}", fmt::join(names, ", "));
}

const Format& find_format(std::string_view name, FormatUse use) {
  const auto* found = std::ranges::find(formats, name, &Format::name);
  if (found == formats.end()) {
    throw std::invalid_argument(
        fmt::format("unknown trace format '{}': choose from {}", name, format_names(use)));
  }
  if (use == FormatUse::writing && found->create == nullptr) {
    throw std::invalid_argument(
        fmt::format("the {} format is only read: choose from {}", name, format_names(use)));
  }
  return *found;
}

std::unique_ptr<Reader> open_trace(std::unique_ptr<Input> input, const ReadOptions& options) {
  std::optional<TableSurvey> table;
  const Format& format = !options.format.empty() ? find_format(options.format, FormatUse::reading)
                         : !options.record.empty()
                             ? described_records
                             : find_format(recognise(*input, options, table), FormatUse::reading);
  refuse_unsuitable(format, options);
  if (format.open != nullptr) return format.open(std::move(input), options);
  if (!table) table.emplace(*input, options);
  if (!format.has(Format::has_columns)) return open_pages(std::move(input), options, *table);
  return open_table(std::move(input),
                    format.preset != nullptr ? format.preset->complete(options, *table) : options,
                    *table, format.name);
}

}  // namespace mtvm::memory::trace
