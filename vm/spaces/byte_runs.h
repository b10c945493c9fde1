#pragma once

// Bytes that may span the pages of any space. Everything here may fault.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

#include "memory/pager.h"
#include "vm/object.h"

namespace mtvm::vm {

// Calls `visit(run, done)` with each page's part of the bytes, and how many came before it. It must
// not use the pager.
template <memory::Access access, class Visit>
void for_each_run(memory::Pager& pager, std::uint64_t address, std::uint64_t bytes, Visit visit) {
  for (std::uint64_t done = 0; done < bytes;) {
    const std::uint64_t size = std::min(bytes - done, pager.bytes_left_in_page(address + done));
    const std::uint64_t cells = (size + cell_size - 1) / cell_size;
    visit(std::span{pager.translate<access>(address + done, cells), size}, done);
    done += size;
  }
}

inline void read_runs(memory::Pager& pager, std::uint64_t from, std::span<std::byte> to) {
  for_each_run<memory::Access::read>(pager, from, to.size(), [&](auto run, std::uint64_t done) {
    std::memcpy(&to[done], run.data(), run.size());
  });
}

inline void write_runs(memory::Pager& pager, std::uint64_t to, std::span<const std::byte> from) {
  for_each_run<memory::Access::write>(pager, to, from.size(), [&](auto run, std::uint64_t done) {
    std::memcpy(run.data(), &from[done], run.size());
  });
}

}  // namespace mtvm::vm
