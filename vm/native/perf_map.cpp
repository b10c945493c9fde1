#include "vm/native/perf_map.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "memory/paged_memory.h"
#include "memory/space/page_reader.h"
#include "vm/spaces/code_space.h"

namespace mtvm::vm::native {

// Anybody may write in /tmp, so a link that is there already is not followed.
PerfMap::PerfMap(Machine& machine)
    : machine_(machine),
      file_(open(fmt::format("/tmp/perf-{}.map", getpid()).c_str(),
                 O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_CLOEXEC, 0600)) {}

void PerfMap::add(CodeAddress address, Code begin, Code end) {
  memory::PagedSpace& symbol_pages = machine_.memory().space(memory::Space::symbol);
  constexpr std::uint64_t buffer_pages = 4;
  memory::PageReader reader(symbol_pages, buffer_pages * symbol_pages.page_size());
  std::string name = "lambda";
  machine_.symbols().read_uncounted(reader, [&] {
    const Value symbol = machine_.code().procedure_name(address);
    if (symbol.is_symbol()) name = machine_.symbols().name(symbol);
  });
  std::ranges::replace(name, '\n', ' ');
  memory::write_within(
      std::chrono::seconds(1), file_.get(),
      fmt::format("{:x} {:x} {}\n", reinterpret_cast<std::uintptr_t>(begin), end - begin, name));
}

}  // namespace mtvm::vm::native
