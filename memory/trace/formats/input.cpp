#include "memory/trace/formats/input.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/stat.h>
#include <zstd.h>

#include <cerrno>
#include <cstring>
#include <utility>

#include "memory/system/output_file.h"
#include "memory/trace/trace.h"

namespace mtvm::memory::trace {

struct Input::Decompressor {
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context{ZSTD_createDCtx(), ZSTD_freeDCtx};
  std::string compressed;
  ZSTD_inBuffer pending{};
  bool inside_frame = true;
};

Input::Input(const std::string& path)
    : name_(path == standard_stream_path ? "standard input" : path) {
  open(path);
}

Input::Input(std::string name, const TemporaryFile& file) : name_(std::move(name)) {
  open(file.path());
}

Input::Input(std::string name, std::string text)
    : name_(std::move(name)), buffer_(std::move(text)), window_(buffer_), ended_(true) {}

Input::~Input() = default;

void Input::open(const std::string& path) {
  file_ = FileDescriptor(path == standard_stream_path ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                                      : ::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status {};
  if (file_.get() < 0 || fstat(file_.get(), &status) != 0) fail(std::strerror(errno));
  file_size_ = S_ISREG(status.st_mode) ? status.st_size : 0;
  buffer_.resize(window_size);
  window_ = std::string_view(buffer_).substr(window_size);

  std::uint32_t magic = 0;
  if (peek(sizeof magic).size() >= sizeof magic) std::memcpy(&magic, window_.data(), sizeof magic);
  // pzstd starts its files with this skippable frame.
  if (magic == ZSTD_MAGICNUMBER || magic == ZSTD_MAGIC_SKIPPABLE_START) start_decompressing();
}

// What has been read so far becomes the decompressor's input.
void Input::start_decompressing() {
  decompressor_ = std::make_unique<Decompressor>();
  decompressor_->compressed = buffer_;
  decompressor_->pending = {decompressor_->compressed.data(), window_.size(), 0};
  // Public traces are often compressed with --long.
  ZSTD_DCtx_setParameter(decompressor_->context.get(), ZSTD_d_windowLogMax,
                         ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
  skip(window_.size());
  ended_ = false;
}

double Input::progress() const {
  return file_size_ == 0 ? 0 : static_cast<double>(bytes_read_) / static_cast<double>(file_size_);
}

void Input::fail(std::string_view cause) const {
  throw TraceError(fmt::format("{}: {}", name_, cause));
}

void Input::refill() {
  const std::size_t kept = window_.size();
  std::memmove(buffer_.data(), window_.data(), kept);
  const std::size_t room = buffer_.size() - kept;
  const std::size_t added =
      decompressor_ ? decompress(&buffer_[kept], room) : read_file(&buffer_[kept], room);
  ended_ = added < room;
  window_ = {buffer_.data(), kept + added};
}

std::size_t Input::read_file(char* bytes, std::size_t size) {
  std::size_t count = 0;
  while (count < size) {
    const ssize_t got = TEMP_FAILURE_RETRY(read(file_.get(), bytes + count, size - count));
    if (got == 0) break;
    if (got > 0) {
      count += got;
    } else if (errno == EAGAIN) {
      await_descriptor(file_.get(), POLLIN);
    } else {
      fail(std::strerror(errno));
    }
  }
  bytes_read_ += count;
  return count;
}

std::size_t Input::decompress(char* bytes, std::size_t size) {
  Decompressor& zstd = *decompressor_;
  ZSTD_outBuffer output{bytes, size, 0};
  while (output.pos < output.size) {
    if (zstd.pending.pos == zstd.pending.size) {
      zstd.pending.pos = 0;
      zstd.pending.size = read_file(zstd.compressed.data(), zstd.compressed.size());
    }
    const bool file_ended = zstd.pending.size == 0;
    if (file_ended && !zstd.inside_frame) break;
    const std::size_t before = output.pos;
    const std::size_t result = ZSTD_decompressStream(zstd.context.get(), &output, &zstd.pending);
    if (ZSTD_isError(result) != 0) {
      fail(fmt::format("the compressed data is damaged ({})", ZSTD_getErrorName(result)));
    }
    zstd.inside_frame = result != 0;
    if (file_ended && zstd.inside_frame && output.pos == before) {
      fail("the compressed data is truncated");
    }
  }
  return output.pos;
}

}  // namespace mtvm::memory::trace
