#pragma once

// Which way the scout goes at a branch whose test it cannot make.
//
// The aim is not to be right. It is to leave the work that depends on the missing page, such as one
// look-up, and to come to the next piece that does not. So a guess that led to a new page is made
// again, and one that only led back to the same branch is reversed.

#include <array>
#include <cstdint>

#include "vm/value.h"

namespace mtvm::vm {

class Guesses {
 public:
  // The scout could make the test, and this was its outcome.
  void note(CodeAddress branch, bool is_taken) {
    std::uint8_t& count = site_of(branch).outcomes[is_taken ? 1 : 0];
    count += static_cast<std::uint8_t>(count != 0xff);
  }
  // `finds` is how many pages this pass has asked for.
  bool takes(CodeAddress branch, std::uint64_t finds);
  // `was_lost` says that the pass stopped with room for more pages.
  void end_pass(std::uint64_t finds, bool was_lost);

 private:
  struct Site {
    std::array<std::uint8_t, 2> outcomes;  // How often it was not taken, and taken.
    bool has_guess;
    bool guess;
    std::uint16_t pass;        // Of the last guess.
    std::uint16_t finds;       // At the last guess.
    std::uint8_t idle_visits;  // Guesses in a row with no find between them.
  };

  // Branches that share a place here only make the guesses worse.
  Site& site_of(CodeAddress branch) {
    return sites_[static_cast<std::uint32_t>(branch) / sizeof(Value) % sites_.size()];
  }

  std::array<Site, 4096> sites_{};
  std::uint16_t pass_ = 1;
  // The first free guess after the latest find, which is to blame if the pass finds no more.
  Site* suspect_ = nullptr;
  bool suspect_guess_ = false;
  std::uint64_t suspect_finds_ = 0;
};

}  // namespace mtvm::vm
