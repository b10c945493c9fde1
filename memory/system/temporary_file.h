#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "memory/system/file_descriptor.h"
#include "memory/system/mapping.h"

namespace mtvm::memory {

// A file with no name, in $TMPDIR or else /var/tmp, so it cannot outlive the process. Threads may
// share it. Failures are std::system_error, and name the directory.
class TemporaryFile {
 public:
  struct Piece {
    std::uint64_t offset;
    std::byte* buffer;
    std::size_t size;
  };

  TemporaryFile();

  // For messages. If `path` is some TemporaryFile's, which would tell a user nothing, this says
  // where that file is. Any other path is returned as it is.
  static std::string describe(const std::string& path);

  [[nodiscard]] int descriptor() const { return file_.get(); }
  // A path by which the file can be opened again, from its start.
  [[nodiscard]] std::string path() const { return file_.path(); }
  [[nodiscard]] std::string contents() const;

  // These two sort and modify the pieces, and move adjacent ones with a single system call.
  void read(std::span<Piece> pieces) const;
  void write(std::span<Piece> pieces) const;
  // As `read`, but returns false if it would have to wait for the disk. The pieces then describe a
  // read that is still to be done.
  [[nodiscard]] bool read_if_cached(std::span<Piece> pieces) const;
  // Has the disk fetch the pieces into the system's cache, all at once, and does not wait for it.
  void prefetch(std::span<const Piece> pieces) const;
  // Gives the pieces' room back, if the file system can make holes.
  void free(std::span<const Piece> pieces) const;
  // Maps part of the file. Its room on the disk is allocated at once, since a write to a mapping
  // has no way to report a full disk.
  [[nodiscard]] Mapping map(std::uint64_t offset, std::size_t size) const;

 private:
  // Returns false if a call would have blocked.
  template <class SystemCall>
  [[nodiscard]] bool transfer(std::span<Piece> pieces, SystemCall call, const char* verb) const;
  [[noreturn]] void fail(int error, const char* verb) const;

  std::string directory_;
  FileDescriptor file_;
};

}  // namespace mtvm::memory
