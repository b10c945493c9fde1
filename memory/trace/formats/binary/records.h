#pragma once

// Files of binary records that all have one size: those that --record describes, oracle-general and
// vscsi. Each has a file.

#include <algorithm>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "memory/trace/formats/bytes/input.h"
#include "memory/trace/formats/bytes/output.h"
#include "memory/trace/formats/read_options.h"
#include "memory/trace/trace.h"

namespace mtvm::memory::trace {

// The whole records at the start of the bytes. A Record is packed, and may alias.
template <class Record>
std::span<const Record> records_in(std::string_view bytes) {
  return {reinterpret_cast<const Record*>(bytes.data()), bytes.size() / sizeof(Record)};
}

// Bytes that hold at least one record, or none at the end. Refuses a last record that is cut
// short; `taken` records have gone before it.
std::string_view peek_records(Input& input, std::size_t record_size, std::uint64_t taken);

// Records as `--record` describes them. Their fields are columns.
std::unique_ptr<Reader> open_records(std::unique_ptr<Input> input, const ReadOptions& options);

// libCacheSim's binary format. Every object counts as one page, whatever its size.
std::unique_ptr<Reader> open_oracle_general(std::unique_ptr<Input> input,
                                            const ReadOptions& options);
std::unique_ptr<Writer> create_oracle_general(Output& output, const std::vector<Stream>& streams);

// The format has no header, so this goes by whether a file's first records agree with one another.
// Less will do if its name, in lower case, points to the format.
bool looks_like_oracle_general(std::string_view start, std::string_view name);

// VMware's traces of SCSI commands, versions 1 and 2.
std::unique_ptr<Reader> open_vscsi(std::unique_ptr<Input> input, const ReadOptions& options);

// Whether every record at the start of a file has the same version and a command of one byte.
bool looks_like_vscsi(std::string_view start);

}  // namespace mtvm::memory::trace
