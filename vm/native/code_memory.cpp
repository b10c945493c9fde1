#include "vm/native/code_memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "memory/check.h"

namespace mtvm::vm::native {
namespace {

std::size_t whole_pages(std::size_t bytes) {
  return round_up_to(static_cast<std::size_t>(getpagesize()), bytes);
}

}  // namespace

CodeMemory::CodeMemory(std::size_t stack_bytes, std::size_t code_bytes)
    : exchange_at_(whole_pages(stack_bytes)),
      code_at_(exchange_at_ + whole_pages(sizeof(Exchange))),
      end_(code_at_),
      mapping_(code_at_ + code_bytes) {}

void CodeMemory::append(std::span<const std::byte> code) {
  MTVM_VERIFY(code.size() <= free_bytes(), "native code fits the room that was kept for it");
  overwrite(end(), code);
  end_ += code.size();
}

void CodeMemory::overwrite(Code place, std::span<const std::byte> code) {
  const auto offset = static_cast<std::size_t>(place - mapping_.data());
  const bool is_open = open_begin_ != open_end_;
  if (!is_open || offset < open_begin_ || offset + code.size() > open_end_) {
    // All up to the end is opened, since one change is mostly followed by others further on.
    const std::size_t page = whole_pages(offset + 1) - whole_pages(1);
    open_begin_ = is_open ? std::min(open_begin_, page) : page;
    open_end_ = whole_pages(std::max(end_, offset + code.size()));
    protect(open_begin_, open_end_, PROT_READ | PROT_WRITE);
  }
  std::memcpy(mapping_.data() + offset, code.data(), code.size());
}

void CodeMemory::seal() {
  protect(open_begin_, open_end_, PROT_READ | PROT_EXEC);
  open_begin_ = open_end_ = 0;
}

void CodeMemory::truncate(Code place) {
  const std::size_t old_end = std::exchange(end_, place - mapping_.data());
  mapping_.release(end_, whole_pages(old_end));
  const auto targets =
      static_cast<std::size_t>(reinterpret_cast<std::byte*>(&exchange().targets) - mapping_.data());
  std::memset(mapping_.data() + targets, 0, whole_pages(targets) - targets);
  mapping_.release(targets, code_at_);
}

void CodeMemory::protect(std::size_t begin, std::size_t end, int protection) {
  if (mprotect(mapping_.data() + begin, end - begin, protection) != 0) throw ExecutionRefused{};
}

}  // namespace mtvm::vm::native
