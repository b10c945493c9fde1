#include "frontend/session/interrupt_handler.h"

#include <atomic>

namespace mtvm::frontend {
namespace {

std::atomic<vm::Attention*> interrupt_target{nullptr};

}  // namespace

InterruptHandler::InterruptHandler(vm::Machine& machine, Second second)
    : previous_target_(interrupt_target.exchange(&machine.attention())) {
  sigaction(SIGINT, nullptr, &previous_action_);
  if (previous_action_.sa_handler == SIG_IGN) return;
  struct sigaction action {};
  action.sa_handler = [](int) { interrupt_target.load()->request(vm::Attention::interrupt); };
  action.sa_flags = second == Second::kills ? static_cast<int>(SA_RESETHAND) : 0;
  sigaction(SIGINT, &action, nullptr);
}

InterruptHandler::~InterruptHandler() {
  sigaction(SIGINT, &previous_action_, nullptr);
  interrupt_target = previous_target_;
}

}  // namespace mtvm::frontend
