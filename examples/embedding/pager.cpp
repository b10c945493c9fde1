// Pages an array of 64 pages through 48 frames, and scans it five times under three policies.

#include <mtvm/pager.h>

#include <iostream>

int main() {
  constexpr std::uint64_t size = 64 * 4096;
  for (const char* policy : {"fifo", "lru", "mru"}) {
    mtvm::Pager pager(size, {.policy = policy, .frames = 48, .page_size = 4096});
    for (int pass = 0; pass < 5; ++pass) {
      for (std::uint64_t address = 0; address < size; address += sizeof(double)) {
        pager.store(address, pager.load<double>(address) + 0.5);
      }
    }
    const std::uint64_t faults = pager.counters().faults;
    std::cout << policy << ": " << faults << " faults, ends with " << pager.load<double>(0) << '\n';
  }
}

// Output:
// fifo: 320 faults, ends with 2.5
// lru: 320 faults, ends with 2.5
// mru: 128 faults, ends with 2.5
