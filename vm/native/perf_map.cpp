#include "vm/native/perf_map.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <system_error>

#include "memory/paged_memory.h"
#include "memory/space/page_reader.h"
#include "vm/spaces/code_space.h"

namespace mtvm::vm::native {

// Anybody may write in /tmp, so a link that is there already is not followed.
PerfMap::PerfMap(Machine& machine) : machine_(machine) {
  const std::string path = fmt::format("/tmp/perf-{}.map", getpid());
  file_ = memory::FileDescriptor{
      open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_CLOEXEC, 0600)};
  if (file_.get() < 0) {
    memory::write_all(STDERR_FILENO, fmt::format("mtvm: warning: cannot write {}: {}\n", path,
                                                 std::generic_category().message(errno)));
  }
}

void PerfMap::add(CodeAddress address, Code begin, Code end) {
  if (file_.get() < 0) return;
  memory::PagedSpace& symbol_pages = machine_.memory().space(memory::Space::symbol);
  constexpr std::uint64_t buffer_pages = 4;
  memory::PageReader reader(symbol_pages, buffer_pages * symbol_pages.page_size());
  std::string name = "lambda";
  machine_.symbols().read_uncounted(reader, [&] {
    const Value symbol = machine_.code().procedure_name(address);
    if (symbol.is_symbol()) name = machine_.symbols().name(symbol);
  });
  std::ranges::replace(name, '\n', ' ');
  memory::write_all(
      file_.get(),
      fmt::format("{:x} {:x} {}\n", reinterpret_cast<std::uintptr_t>(begin), end - begin, name));
}

}  // namespace mtvm::vm::native
