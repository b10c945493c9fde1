#include "memory/store/swap_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <system_error>

namespace mtvm::memory {

SwapFile::SwapFile() {
  const char* chosen = std::getenv("TMPDIR");
  directory_ = chosen != nullptr && *chosen != '\0' ? chosen : "/var/tmp";
  std::string path = directory_ + "/mtvm-XXXXXX";
  descriptor_ = mkostemp(path.data(), O_CLOEXEC);
  if (descriptor_ < 0) {
    fail(errno, "create");
  }
  unlink(path.c_str());
  // The pager reads ahead itself, and knows better what comes next.
  posix_fadvise(descriptor_, 0, 0, POSIX_FADV_RANDOM);
}

SwapFile::~SwapFile() { close(descriptor_); }

void SwapFile::fail(int error, const char* verb) const {
  throw std::system_error(
      error, std::generic_category(),
      fmt::format("cannot {} a temporary file in {} (set TMPDIR to use another directory)", verb,
                  directory_));
}

template <class SystemCall>
void SwapFile::transfer(std::span<Piece> pieces, SystemCall call, const char* verb) const {
  std::ranges::stable_sort(pieces, {}, &Piece::offset);
  std::array<iovec, 256> parts;
  while (!pieces.empty()) {
    const std::uint64_t offset = pieces.front().offset;
    std::size_t count = 0;
    for (std::uint64_t next = offset;
         count < std::min(pieces.size(), parts.size()) && pieces[count].offset == next; ++count) {
      parts[count] = {pieces[count].buffer, pieces[count].size};
      next += pieces[count].size;
    }
    const ssize_t result = TEMP_FAILURE_RETRY(
        call(descriptor_, parts.data(), static_cast<int>(count), static_cast<off_t>(offset)));
    if (result <= 0) {
      fail(result == 0 ? ENODATA : errno, verb);
    }
    auto moved = static_cast<std::size_t>(result);
    for (; !pieces.empty() && moved >= pieces.front().size; pieces = pieces.subspan(1)) {
      moved -= pieces.front().size;
    }
    if (moved != 0) {
      Piece& partial = pieces.front();
      partial = {partial.offset + moved, partial.buffer + moved, partial.size - moved};
    }
  }
}

void SwapFile::read(std::span<Piece> pieces) const { transfer(pieces, preadv, "read"); }

void SwapFile::write(std::span<Piece> pieces) const { transfer(pieces, pwritev, "write"); }

// A file system that cannot make holes keeps the room until the pages are used again.
void SwapFile::free(std::span<const Piece> pieces) const {
  for (const Piece& piece : pieces) {
    fallocate(descriptor_, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
              static_cast<off_t>(piece.offset), static_cast<off_t>(piece.size));
  }
}

}  // namespace mtvm::memory
