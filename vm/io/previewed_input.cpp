#include "vm/io/previewed_input.h"

#include <algorithm>
#include <array>
#include <map>

#include "vm/io/file_table.h"
#include "vm/machine.h"

namespace mtvm::vm {
namespace {

class PreviewedFile final : public BufferedSource {
 public:
  explicit PreviewedFile(const InputFile& file) : file_(file) {
    set_buffer(file.buffered().begin(), file.buffered().end());
  }

  [[nodiscard]] std::string name() const override { return file_.name(); }

 private:
  bool refill() override {
    const std::string_view kept = buffered();
    char* end = std::copy(kept.begin(), kept.end(), buffer_.data());
    const std::size_t added = file_.read_past_buffer(distance_, {end, buffer_.end()});
    if (added == 0) memory::end_preview();
    distance_ += added;
    set_buffer(buffer_.data(), end + added);
    return true;
  }

  const InputFile& file_;
  std::uint64_t distance_ = 0;
  std::array<char, file_buffer_size> buffer_;
};

struct PreviewedFiles {
  explicit PreviewedFiles(Machine& /*machine*/) {}
  std::map<std::size_t, PreviewedFile> by_number;
};

}  // namespace

BufferedSource& previewed_input(Machine& machine, std::size_t number) {
  const InputFile& file = machine.state<FileTable>().input(number);
  return machine.preview_state<PreviewedFiles>().by_number.try_emplace(number, file).first->second;
}

}  // namespace mtvm::vm
