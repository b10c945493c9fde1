#include "vm/native/x86_64/conventions.h"

#include <new>

#include "memory/check.h"

namespace mtvm::vm::native::x86_64 {

Emitter::Emitter(Code start) : start_(start) {
  if (holder_.init(asmjit::Environment::host(), reinterpret_cast<std::uint64_t>(start)) != 0) {
    throw std::bad_alloc{};
  }
  holder_.setErrorHandler(this);
  if (holder_.attach(this) != 0) throw std::bad_alloc{};
  addEncodingOptions(asmjit::EncodingOptions::kOptimizeForSize |
                     asmjit::EncodingOptions::kOptimizedAlign);
  if (checked_build) addDiagnosticOptions(asmjit::DiagnosticOptions::kValidateAssembler);
}

Emitter::~Emitter() { holder_.detach(this); }

std::span<const std::byte> Emitter::finished_code() const {
  MTVM_VERIFY(!holder_.hasUnresolvedLinks() && holder_.relocEntries().empty(),
              "native code is complete as it was assembled");
  return {reinterpret_cast<const std::byte*>(bufferData()), offset()};
}

void Emitter::handleError(asmjit::Error error, const char* /*message*/, asmjit::BaseEmitter*) {
  MTVM_VERIFY(error == asmjit::kErrorOutOfMemory, "the translator emits only valid instructions");
  throw std::bad_alloc{};
}

}  // namespace mtvm::vm::native::x86_64
