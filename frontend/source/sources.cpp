#include "frontend/source/sources.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/container_hash/hash.hpp>
#include <limits>
#include <tuple>

#include "frontend/source/text_file.h"
#include "vm/machine.h"
#include "vm/machine_options.h"
#include "vm/spaces/code_space.h"
#include "vm/text/utf8.h"

namespace mtvm::frontend {
namespace {

// Enough that the texts of an ordinary program or session stay where they are.
constexpr std::size_t max_resident_bytes = std::size_t{2} << 20;
// More files than a program reloads in turn, and few enough to keep in ordinary memory.
constexpr std::size_t max_recent_texts = 4096;

Location location_in(const Source& source, vm::SourcePosition position) {
  const std::string_view text = source.text;
  const std::size_t offset = source.offset(position);
  Location location{&source, source.first_line, 1, {}};
  std::size_t line_start = 0;
  for (std::size_t index = 0; index < offset; ++index) {
    if (text[index] == '\n' || (text[index] == '\r' && text.substr(index + 1, 1) != "\n")) {
      ++location.line;
      location.column = 1;
      line_start = index + 1;
    } else if (!vm::is_continuation_byte(text[index])) {
      ++location.column;
    }
  }
  location.line_text = text.substr(line_start, text.find_first_of("\r\n", line_start) - line_start);
  return location;
}

}  // namespace

std::string Location::label() const { return fmt::format("{}:{}:{}", source->name, line, column); }

Sources::Sources(vm::Machine& machine)
    : machine_(machine), records_(machine.symbols()), archive_(machine.symbols()) {}

const Source& Sources::add_part(std::string name, std::string text, std::size_t first_line) {
  return enter({.name = std::move(name), .first_line = first_line}, std::move(text));
}

const Source& Sources::add_file(const std::string& path, vm::SourcePosition wanted_at) {
  return enter({.name = path, .wanted_at = wanted_at}, read_text_file(path, wanted_at));
}

const Source& Sources::add_standard_input() { return add("<stdin>", read_standard_input()); }

const Source& Sources::add_system(std::string name, std::string_view text) {
  return enter({.name = std::move(name), .text = text, .is_system = true}, {});
}

const Source& Sources::enter(Source source, std::string text) {
  vm::SourcePosition* recent = nullptr;
  if (!source.is_system) {
    if (recent_.size() == max_recent_texts) recent_.clear();
    const auto key = [](const Source& each, std::string_view its_text) {
      return std::tuple{std::string_view{each.name}, its_text, each.wanted_at, each.first_line};
    };
    recent = &recent_[boost::hash_value(key(source, text))];
    const Source* earlier = find(*recent);
    if (earlier != nullptr && key(*earlier, earlier->text) == key(source, text)) return *earlier;
  }
  const std::size_t size = source.is_system ? source.text.size() : text.size();
  if (size >= std::numeric_limits<std::uint32_t>::max() - next_position_) {
    throw SourceError("one run may read at most 4 GiB of source text", {});
  }
  source.first_position = next_position_;
  records_.push_back({next_position_, source.wanted_at, static_cast<std::uint32_t>(size),
                      source.is_system, source.first_line});
  bytes_before_sweep_ -= static_cast<std::int64_t>(sizeof(Record) + size);
  if (recent != nullptr) *recent = source.position(0);
  next_position_ += static_cast<std::uint32_t>(size) + 1;  // The end is a position too.
  return make_resident({std::move(source), std::move(text)});
}

const Source& Sources::make_resident(Resident resident) const {
  const std::uint32_t position = resident.source.first_position;
  Resident& placed = resident_.emplace(position, std::move(resident)).first->second;
  if (!placed.source.is_system) {
    placed.source.text = placed.text;
    resident_bytes_ += placed.bytes();
  }
  return placed.source;
}

Sources::Hold Sources::hold(vm::SourcePosition position) {
  Hold& hold = holds_[position];
  if (hold == nullptr) hold = std::make_shared<vm::SourcePosition>(position);
  return hold;
}

std::vector<bool> Sources::find_needed(const Source* in_use) {
  std::vector<bool> is_needed(records_.size());
  std::optional<Record> last;  // Neighbouring positions are mostly in the same text.
  const auto need = [&](vm::SourcePosition position) {
    ++bytes_before_sweep_;
    if (last && last->has(position)) return;
    if (const std::optional<std::size_t> index = index_of(position)) {
      is_needed[*index] = true;
      last = records_[*index];
    }
  };
  if (in_use != nullptr) need(in_use->position(0));
  std::erase_if(holds_, [](const auto& entry) { return entry.second.use_count() == 1; });
  for (const auto& [position, hold] : holds_) need(position);
  const vm::CodeSpace& code = machine_.code();
  code.for_each_object([&](const vm::CodeSpace::Object& object) {
    code.for_each_origin(object, [&](const vm::Origin& origin) { need(origin.position); });
  });
  // A text is newer than the one that wanted it.
  for (std::size_t index = records_.size(); index-- > 0;) {
    if (is_needed[index]) need(records_[index].wanted_at);
  }
  return is_needed;
}

void Sources::sweep(const Source* in_use) {
  bytes_before_sweep_ = 0;
  const std::vector<bool> is_needed = find_needed(in_use);
  std::size_t kept = 0;
  for (std::size_t index = 0; index < is_needed.size(); ++index) {
    const Record record = records_[index];
    if (is_needed[index] || record.is_system) {
      records_.set(kept++, record);
      // Half, since some of these texts belong to code that the next collection will free.
      bytes_before_sweep_ += static_cast<std::int64_t>(sizeof(Record) + record.text_size) / 2;
      continue;
    }
    archive_.free(record.archived);
    if (const auto entry = resident_.extract(record.first_position)) {
      resident_bytes_ -= entry.mapped().bytes();
    }
  }
  records_.truncate(kept);
}

// A text that had to be fetched stays until as much again has been read. Otherwise a long file
// would be fetched anew after each short one that it loads.
void Sources::put_away(const Source* in_use) {
  const vm::CollectorOptions& collector = machine_.options().collector;
  // Stress sweeps after every new text, so that a missing Hold shows.
  if (collector.stress && collector.enabled && bytes_before_sweep_ < 0) {
    sweep(in_use);
    bytes_before_sweep_ = 0;
  }
  const std::size_t spared = (in_use != nullptr ? in_use->text.size() : 0) + 2 * largest_fetched_;
  if (resident_bytes_ <= max_resident_bytes + spared) return;
  largest_fetched_ = 0;
  if (collector.enabled && bytes_before_sweep_ < 0) sweep(in_use);
  for (auto entry = resident_.begin(); entry != resident_.end();) {
    const Source& source = entry->second.source;
    if (source.is_system || &source == in_use) {
      ++entry;
      continue;
    }
    const std::size_t index = index_of(source.position(0)).value();
    if (Record record = records_[index]; record.archived.size == 0) {
      record.archived = archive_.add<char>(entry->second.text + source.name);
      records_.set(index, record);
      // The text cannot go until its code has, so it must bring the next collection nearer.
      machine_.symbols().charge(record.archived.size);
    }
    resident_bytes_ -= entry->second.bytes();
    entry = resident_.erase(entry);
  }
}

std::optional<std::size_t> Sources::index_of(vm::SourcePosition position) const {
  const std::size_t after = records_.partition_point([&](const Record& record) {
    return record.first_position <= static_cast<std::uint32_t>(position);
  });
  if (after == 0 || !records_[after - 1].has(position)) return std::nullopt;
  return after - 1;
}

Sources::Resident Sources::fetch(std::size_t index) const {
  const Record record = records_[index];
  const std::vector<char> bytes = archive_.get(record.archived);
  const auto name = bytes.begin() + record.text_size;
  return {
      {{name, bytes.end()}, {}, record.first_position, false, record.wanted_at, record.first_line},
      {bytes.begin(), name}};
}

const Source* Sources::find_resident(vm::SourcePosition position) const {
  const auto nearest = resident_.lower_bound(static_cast<std::uint32_t>(position));
  if (nearest == resident_.end()) return nullptr;
  const Source& source = nearest->second.source;
  return source.offset(position) <= source.text.size() ? &source : nullptr;
}

const Source* Sources::find(vm::SourcePosition position) const {
  if (position == vm::SourcePosition::unknown) return nullptr;
  if (const Source* source = find_resident(position)) return source;
  const std::optional<std::size_t> index = index_of(position);
  if (!index) return nullptr;
  const Source& source = make_resident(fetch(*index));
  largest_fetched_ = std::max(largest_fetched_, source.text.size());
  return &source;
}

std::vector<const Source*> Sources::inclusion_chain(vm::SourcePosition position) const {
  std::vector<const Source*> chain;
  for (const Source* source = find(position); source != nullptr; source = find(source->wanted_at)) {
    chain.push_back(source);
  }
  return chain;
}

std::optional<Location> Sources::locate(vm::SourcePosition position) const {
  const Source* source = find(position);
  if (source == nullptr) return std::nullopt;
  return location_in(*source, position);
}

void Sources::peek(vm::SourcePosition position,
                   const std::function<void(const Location&)>& visit) const {
  if (const Source* source = find_resident(position)) return visit(location_in(*source, position));
  if (const std::optional<std::size_t> index = index_of(position)) {
    Resident fetched = fetch(*index);
    fetched.source.text = fetched.text;
    visit(location_in(fetched.source, position));
  }
}

}  // namespace mtvm::frontend
