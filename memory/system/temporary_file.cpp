#include "memory/system/temporary_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <system_error>

namespace mtvm::memory {

namespace {

constexpr std::string_view temporary_prefix = "mtvm-";

std::string temporary_file_in(const std::string& directory) {
  return fmt::format("a temporary file in {} (set TMPDIR to use another directory)", directory);
}

}  // namespace

std::string TemporaryFile::describe(const std::string& path) {
  std::error_code not_a_link;
  const std::filesystem::path target = std::filesystem::read_symlink(path, not_a_link);
  const std::string name = target.filename();
  // This is how the kernel shows the descriptor of a file that has been unlinked.
  const bool is_temporary = name.starts_with(temporary_prefix) && name.ends_with(" (deleted)");
  return is_temporary ? temporary_file_in(target.parent_path()) : path;
}

TemporaryFile::TemporaryFile() {
  const char* chosen = std::getenv("TMPDIR");
  directory_ = chosen != nullptr && *chosen != '\0' ? chosen : "/var/tmp";
  std::string name = fmt::format("{}/{}XXXXXX", directory_, temporary_prefix);
  file_ = FileDescriptor(mkostemp(name.data(), O_CLOEXEC));
  if (descriptor() < 0) fail(errno, "create");
  unlink(name.c_str());
}

std::string TemporaryFile::contents() const {
  std::string bytes(std::filesystem::file_size(path()), '\0');
  Piece whole{0, reinterpret_cast<std::byte*>(bytes.data()), bytes.size()};
  read({&whole, 1});
  return bytes;
}

void TemporaryFile::fail(int error, const char* verb) const {
  throw std::system_error(error, std::generic_category(),
                          fmt::format("cannot {} {}", verb, temporary_file_in(directory_)));
}

template <class SystemCall>
bool TemporaryFile::transfer(std::span<Piece> pieces, SystemCall call, const char* verb) const {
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
        call(descriptor(), parts.data(), static_cast<int>(count), static_cast<off_t>(offset)));
    if (result < 0 && errno == EAGAIN) return false;
    if (result < 0 || (result == 0 && pieces.front().size != 0)) {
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
  return true;
}

void TemporaryFile::read(std::span<Piece> pieces) const {
  if (!transfer(pieces, preadv, "read")) fail(EAGAIN, "read");
}

bool TemporaryFile::read_if_cached(std::span<Piece> pieces) const {
  const auto read_now = [](int file, const iovec* parts, int count, off_t offset) {
    const ssize_t result = preadv2(file, parts, count, offset, RWF_NOWAIT);
    // tmpfs, which has no disk to wait for, refuses the flag.
    return result < 0 && errno == EOPNOTSUPP ? preadv(file, parts, count, offset) : result;
  };
  return transfer(pieces, read_now, "read");
}

void TemporaryFile::prefetch(std::span<const Piece> pieces) const {
  // Linux ignores what a call asks for beyond the device's read-ahead, which is 128 KiB by default.
  constexpr std::uint64_t most_in_call = 128 << 10;
  while (!pieces.empty()) {
    std::uint64_t begin = pieces.front().offset;
    std::uint64_t end = begin;
    for (; !pieces.empty(); pieces = pieces.subspan(1)) {
      const Piece& next = pieces.front();
      if (next.offset != end && next.offset + next.size != begin) break;
      begin = std::min(begin, next.offset);
      end = std::max(end, next.offset + next.size);
    }
    for (; begin < end; begin += most_in_call) {
      posix_fadvise(descriptor(), static_cast<off_t>(begin),
                    static_cast<off_t>(std::min(end - begin, most_in_call)), POSIX_FADV_WILLNEED);
    }
  }
}

void TemporaryFile::write(std::span<Piece> pieces) const {
  if (!transfer(pieces, pwritev, "write")) fail(EAGAIN, "write");
}

Mapping TemporaryFile::map(std::uint64_t offset, std::size_t size) const {
  const int error =
      posix_fallocate(descriptor(), static_cast<off_t>(offset), static_cast<off_t>(size));
  if (error != 0) fail(error, "write");
  return {descriptor(), offset, size};
}

void TemporaryFile::free(std::span<const Piece> pieces) const {
  for (const Piece& piece : pieces) {
    fallocate(descriptor(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
              static_cast<off_t>(piece.offset), static_cast<off_t>(piece.size));
  }
}

}  // namespace mtvm::memory
