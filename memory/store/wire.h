#pragma once

#include <cstddef>
#include <span>

#include "memory/page_packing.h"
#include "memory/store/link_gauge.h"
#include "memory/store/store.h"

namespace mtvm::memory {

// How the pages of one remote store travel: it decides whether they are compressed, packs and
// unpacks them, and counts their bytes.
class Wire {
 public:
  Wire(const StoreOptions& options, StoreTraffic& traffic)
      : page_size_(options.page_size),
        compress_(options.remote.compress),
        traffic_(traffic),
        packer_(options.page_size) {}

  [[nodiscard]] bool compresses() const {
    return compress_ == AutoSwitch::automatic ? gauge_.is_slow() : compress_ == AutoSwitch::on;
  }

  // The packed page to send. It is good until the next call.
  std::span<const std::byte> outgoing(const std::byte* page) {
    const auto packed = compresses() ? packer_.pack(page) : std::span(page, page_size_);
    traffic_.bytes_written += packed.size();
    return packed;
  }
  // Unpacks a page that has come. Returns false if it is damaged.
  [[nodiscard]] bool incoming(std::span<const std::byte> packed, std::byte* page) {
    traffic_.bytes_read += packed.size();
    return packer_.unpack(packed, page);
  }

  // The store starts each read or write, and does each wait, through one of these two.
  template <class Start>
  void time_request(Ticket ticket, std::size_t pages, Start start) {
    const net::Clock::time_point began = net::Clock::now();
    start();
    gauge_.note_request(ticket, pages * page_size_, began, net::Clock::now());
  }
  template <class Wait>
  void time_wait(Ticket ticket, Wait wait) {
    const net::Clock::time_point began = net::Clock::now();
    wait();
    gauge_.note_wait(ticket, began, net::Clock::now());
  }

 private:
  std::size_t page_size_;
  AutoSwitch compress_;
  StoreTraffic& traffic_;
  PagePacker packer_;
  LinkGauge gauge_;
};

}  // namespace mtvm::memory
