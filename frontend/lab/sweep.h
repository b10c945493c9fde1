#pragma once

#include <string_view>
#include <vector>

#include "frontend/lab/inquiry.h"
#include "memory/paged_memory.h"
#include "memory/trace/recorder.h"

namespace mtvm::frontend::lab {

// Records one run in a temporary trace, and then answers for every combination.
class Sweep {
 public:
  // `spaces` is a list of names, or "all". Throws as Inquiry does.
  Sweep(std::string_view spaces, const InquiryOptions& options,
        const memory::MemoryOptions& memory);

  memory::PageListener& listener() { return recorder_; }

  // Call when the run ends, before anything else touches a page.
  void stop(memory::PagedMemory& memory);
  void answer(std::string_view subject);

 private:
  Inquiry inquiry_;
  std::vector<memory::Space> spaces_;
  memory::trace::ScratchFile file_;
  memory::trace::Recorder recorder_;
  std::array<std::optional<std::uint64_t>, memory::space_count> accesses_;
};

}  // namespace mtvm::frontend::lab
