#pragma once

#include <array>
#include <memory>
#include <utility>

#include "memory/trace/formats/output.h"
#include "memory/trace/trace.h"

namespace mtvm::memory::trace {

// Writes a line for each reference: `spell(buffer, page, event)` returns the end of its text.
template <class Spell>
std::unique_ptr<Writer> make_line_writer(Output& output, Spell spell) {
  class LineWriter final : public Writer {
   public:
    LineWriter(Output& target, Spell function) : output_(&target), spell_(std::move(function)) {}

    void write(std::size_t /*stream*/, PageId page, Event event) override {
      if (event.is_reference()) {
        output_->write({line_.data(), spell_(line_.data(), number(page), event)});
      }
    }
    void finish() override {}

   private:
    Output* output_;
    Spell spell_;
    std::array<char, 64> line_{};
  };
  return std::make_unique<LineWriter>(output, std::move(spell));
}

}  // namespace mtvm::memory::trace
