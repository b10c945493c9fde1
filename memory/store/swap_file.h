#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

namespace mtvm::memory {

// An unlinked temporary file, moved a batch of pages at a time. Threads may share it. Failures are
// std::system_error, and name the directory.
class SwapFile {
 public:
  struct Piece {
    std::uint64_t offset;
    std::byte* buffer;
    std::size_t size;
  };

  SwapFile();
  SwapFile(const SwapFile&) = delete;
  SwapFile& operator=(const SwapFile&) = delete;
  ~SwapFile();

  // Each sorts the pieces, and makes one system call for every stretch that has no gap.
  void read(std::span<Piece> pieces) const;
  void write(std::span<Piece> pieces) const;
  void free(std::span<const Piece> pieces) const;

 private:
  template <class SystemCall>
  void transfer(std::span<Piece> pieces, SystemCall call, const char* verb) const;
  [[noreturn]] void fail(int error, const char* verb) const;

  std::string directory_;
  int descriptor_;
};

}  // namespace mtvm::memory
