#include "frontend/lab/presentation/results.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "memory/options.h"

namespace mtvm::frontend::lab {

namespace {

using Record = nlohmann::ordered_json;

// All of a study's records have the same keys. What a policy cannot tell is null.
std::vector<Record> records_of(const Study& study, const CostModel& costs) {
  const memory::trace::Totals& totals = study.totals;
  const memory::trace::Detail detail = study.stream.detail;
  std::vector<Record> records;
  for (std::size_t contender = 0; contender < study.contenders.size(); ++contender) {
    for (std::size_t step = 0; step < study.frames.size(); ++step) {
      const memory::trace::Counts& counts = study.at(contender, step);
      Record& record = records.emplace_back();
      record["policy"] = study.contenders[contender].name;
      record["frames"] = study.frames[step];
      record["references"] = totals.references;
      record["faults"] = counts.faults;
      record["fault_rate"] = static_cast<double>(counts.faults) /
                             static_cast<double>(std::max<std::uint64_t>(totals.references, 1));
      record["evictions"] = counts.faults - std::min(study.frames[step], totals.footprint);
      const auto traffic = [&](std::uint64_t memory::trace::Traffic::*count) {
        return counts.traffic ? Record((*counts.traffic).*count) : Record();
      };
      if (detail != memory::trace::Detail::pages) {
        record["reads"] = traffic(&memory::trace::Traffic::reads);
        record["writes"] = traffic(&memory::trace::Traffic::writes);
      }
      if (detail == memory::trace::Detail::contents) {
        record["collector_faults"] = traffic(&memory::trace::Traffic::collector_faults);
      }
      if (costs.in_use()) {
        record["modelled_seconds"] =
            costs.seconds(study.accesses.value_or(totals.references), counts.faults);
      }
    }
  }
  return records;
}

// With what a table leaves to its heading.
std::vector<Record> full_records_of(std::span<const Study> studies, const CostModel& costs) {
  const bool several_subjects = have_several_subjects(studies);
  std::vector<Record> all;
  for (const Study& study : studies) {
    for (Record& record : records_of(study, costs)) {
      record["footprint"] = study.totals.footprint;
      if (!study.stream.space.empty()) record["space"] = study.stream.space;
      if (several_subjects) record["trace"] = study.subject;
      all.push_back(std::move(record));
    }
  }
  return all;
}

// Traces of different formats tell different things, so a record may lack a column.
template <class Spell>
Table table_of(const std::vector<Record>& records, Spell spell) {
  Record blank;
  for (const Record& record : records) {
    for (const auto& entry : record.items()) blank[entry.key()] = nullptr;
  }
  Table table;
  for (const auto& entry : blank.items()) table.header.push_back(entry.key());
  for (const Record& record : records) {
    Table::Row& row = table.rows.emplace_back();
    for (const std::string& key : table.header) {
      const Record value = record.value(key, Record());
      row.push_back(value.is_string() ? value.get<std::string>() : spell(key, value));
    }
  }
  return table;
}

}  // namespace

std::string summary_of(const Study& study) {
  const memory::trace::Stream& stream = study.stream;
  return fmt::format("{}{}{} to {}{}", printable(stream.space), stream.space.empty() ? "" : ": ",
                     counted(study.totals.references, "reference"),
                     counted(study.totals.footprint, "page"),
                     stream.page_size == 0 ? "" : fmt::format(" of {} bytes", stream.page_size));
}

std::string title_of(const Study& study, Folders folders) {
  const std::size_t start = folders == Folders::shown ? 0 : study.subject.rfind('/') + 1;
  return fmt::format("{} — {}", printable(study.subject.substr(start)), summary_of(study));
}

Table fault_table(const Study& study) {
  Table table{.header = {"frames"}, .text_columns = 0};
  for (const std::uint64_t frames : study.frames) table.rows.push_back({grouped(frames)});
  for (std::size_t contender = 0; contender < study.contenders.size(); ++contender) {
    table.header.push_back(study.contenders[contender].name);
    for (std::size_t step = 0; step < study.frames.size(); ++step) {
      table.rows[step].push_back(grouped(study.at(contender, step).faults));
    }
  }
  return table;
}

Table detail_table(const Study& study, const CostModel& costs) {
  Table table = table_of(records_of(study, costs), [](std::string_view key, const Record& value) {
    if (value.is_number_float()) {
      return key == "fault_rate" ? fmt::format("{:.3f}%", 100 * value.get<double>())
                                 : fmt::format("{:.6f}", value.get<double>());
    }
    return value.is_null() ? "-" : grouped(value.get<std::uint64_t>());
  });
  for (std::string& name : table.header) std::ranges::replace(name, '_', ' ');
  return table;
}

std::vector<std::string> remarks_on(const Study& study) {
  std::vector<std::string> sentences;
  if (study.totals.footprint <= study.frames.front() &&
      study.stream.page_size > memory::min_page_size && study.contenders.size() > 1) {
    sentences.emplace_back(
        "Every page has a frame, so no policy had a choice. A smaller --page-size makes more "
        "pages.");
  }
  for (std::size_t contender = 0; contender < study.contenders.size(); ++contender) {
    const auto faults = [&](std::size_t step) { return study.at(contender, step).faults; };
    std::size_t worst = 0;
    double worst_ratio = 1;
    for (std::size_t step = 1; step < study.frames.size(); ++step) {
      const double ratio = static_cast<double>(faults(step)) /
                           static_cast<double>(std::max<std::uint64_t>(faults(step - 1), 1));
      if (ratio > worst_ratio) {
        worst = step;
        worst_ratio = ratio;
      }
    }
    if (worst != 0) {
      sentences.push_back(
          fmt::format("Belady's anomaly: {} has {} faults with {} frames, but {} with {}.",
                      printable(study.contenders[contender].name), grouped(faults(worst - 1)),
                      study.frames[worst - 1], grouped(faults(worst)), study.frames[worst]));
    }
  }
  return sentences;
}

std::string results_as_text(std::span<const Study> studies, const CostModel& costs, bool detailed) {
  const bool grid =
      !detailed && !costs.in_use() && std::ranges::any_of(studies, [](const Study& study) {
        return study.contenders.size() > 1 && study.frames.size() > 1;
      });
  std::string text;
  for (const Study& study : studies) {
    text += fmt::format("{}{}{}\n", text.empty() ? "" : "\n",
                        have_several_subjects(studies) ? title_of(study) : summary_of(study),
                        grid ? "; faults by policy" : "");
    text += as_text(grid ? fault_table(study) : detail_table(study, costs));
    for (const std::string& sentence : remarks_on(study)) text += sentence + '\n';
  }
  return text;
}

std::string results_as_csv(std::span<const Study> studies, const CostModel& costs) {
  return as_csv(
      table_of(full_records_of(studies, costs), [](std::string_view /*key*/, const Record& value) {
        return value.is_null() ? "" : value.dump();
      }));
}

std::string results_as_json(std::span<const Study> studies, const CostModel& costs) {
  std::string json;
  for (const Record& record : full_records_of(studies, costs)) {
    json += json.empty() ? "[\n  " : ",\n  ";
    json += record.dump(-1, ' ', false, Record::error_handler_t::replace);
  }
  return json + "\n]\n";
}

}  // namespace mtvm::frontend::lab
