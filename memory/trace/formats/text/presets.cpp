
#include <algorithm>

#include "memory/trace/formats/requests/columns.h"
#include "memory/trace/formats/text/meanings.h"
#include "memory/trace/formats/text/text_formats.h"
#include "memory/trace/formats/text/values.h"
#include "memory/trace/formats/text/words.h"

namespace mtvm::memory::trace {

namespace {

// Columns count from 1 here, as in the presets and the manual.
template <class Test>
bool mostly(const TableSurvey& table, std::size_t column, Test test) {
  return table.mostly(column - 1, test);
}

// Beside R and W, small numbers and single letters are more often pages than addresses.
bool shows_address(std::string_view value) {
  return parse_unsigned(value, true).value_or(0) >= default_page_size &&
         (!is_whole(value) || value.starts_with('0'));
}

}  // namespace

const Preset rw_preset{[](const TableSurvey& table) {
                         const bool is_reversed = column_beside_accesses(table) == 1;
                         return ColumnChoice{.key = is_reversed ? "2" : "1",
                                             .access = is_reversed ? "1" : "2",
                                             .unit = 1,
                                             .spelling = Spelling::hexadecimal};
                       },
                       [](const TableSurvey& table) {
                         const std::optional<std::size_t> column = column_beside_accesses(table);
                         const auto is_hexadecimal = [](std::string_view value) {
                           return parse_unsigned(value, true).has_value();
                         };
                         const auto has_prefix = [](std::string_view value) {
                           return value.starts_with("0x");
                         };
                         return column && table.mostly(*column, is_hexadecimal) &&
                                (table.mostly(*column, has_prefix) ||
                                 std::ranges::any_of(table.values(*column), shows_address));
                       }};

// Microsoft Research Cambridge: timestamp,host,disk,Read|Write,offset,size,latency.
const Preset msr_preset{
    [](const TableSurvey& /*table*/) {
      return ColumnChoice{.key = "5", .size = "6", .access = "4", .volume = "2,3", .unit = 1};
    },
    [](const TableSurvey& table) {
      return table.filled_columns().size() == 7 && !mostly(table, 2, is_numeric) &&
             mostly(table, 3, is_whole) && mostly(table, 4, is_read_or_write) &&
             mostly(table, 5, is_whole) && mostly(table, 6, is_whole);
    }};

// The Storage Performance Council's: volume,lba,size,r|w,time, and perhaps more.
const Preset spc_preset{
    [](const TableSurvey& /*table*/) {
      return ColumnChoice{
          .key = "2", .size = "3", .access = "4", .volume = "1", .unit = sector_size};
    },
    [](const TableSurvey& table) {
      const auto is_in_sectors = [](std::string_view size) {
        return parse_unsigned(size, false).value_or(1) % sector_size == 0;
      };
      const auto is_small = [](std::string_view volume) {
        return is_whole(volume) && volume.size() <= 3;
      };
      return table.width >= 5 && mostly(table, 1, is_small) && mostly(table, 2, is_whole) &&
             mostly(table, 3, is_in_sectors) && mostly(table, 4, is_read_or_write) &&
             mostly(table, 5, is_numeric);
    }};

// The traces of Megiddo and Modha's ARC paper: first block, count, ignored, number of the request.
const Preset arc_preset{
    [](const TableSurvey& /*table*/) { return ColumnChoice{.key = "1", .count = "2"}; },
    [](const TableSurvey& table) {
      std::uint64_t request = 0;
      const auto is_next = [&](std::string_view number) {
        return parse_unsigned(number, false) == request++;
      };
      return table.delimiter == any_blanks && table.width == 4 && table.rows.size() > 2 &&
             mostly(table, 1, is_whole) && mostly(table, 2, is_whole) &&
             mostly(table, 3, [](std::string_view ignored) { return ignored == "0"; }) &&
             std::ranges::all_of(table.values(3), is_next);
    }};

// Twitter's cache clusters: time,key,key size,value size,client,operation,ttl.
const Preset twitter_preset{
    [](const TableSurvey& /*table*/) {
      return ColumnChoice{.key = "2", .size = "4", .access = "6", .spelling = Spelling::text};
    },
    [](const TableSurvey& table) {
      const auto is_command = [](std::string_view name) {
        return means_write(name).has_value() && !is_read_or_write(name);
      };
      return table.filled_columns().size() == 7 && mostly(table, 3, is_whole) &&
             mostly(table, 4, is_whole) && mostly(table, 6, is_command) &&
             mostly(table, 7, is_whole);
    }};

ReadOptions Preset::complete(ReadOptions options, const TableSurvey& table) const {
  const std::string none(ColumnChoice::no_column);
  options.columns.fill_from(columns(table));
  options.columns.fill_from({.size = none,
                             .count = none,
                             .access = none,
                             .volume = none,
                             .unit = ColumnChoice::whole_pages,
                             .spelling = Spelling::decimal});
  return options;
}

}  // namespace mtvm::memory::trace
