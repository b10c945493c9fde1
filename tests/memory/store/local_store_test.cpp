#include <catch2/catch.hpp>
#include <map>
#include <random>

#include "tests/memory/local_stores.h"

namespace mtvm::memory {
namespace {

TEST_CASE("a local store does the requests for a page in order, however many are under way") {
  constexpr std::size_t page_size = 16384;
  constexpr std::uint64_t page_count = 200;
  struct Request {
    std::vector<std::byte> buffer;
    std::vector<std::byte> expected;
    Ticket ticket = 0;
  };
  std::vector<Request> requests(600);
  const auto store = open_store({.address = GENERATE(from_range(testing::local_stores())),
                                 .page_size = page_size,
                                 .page_count = page_count});
  std::map<std::uint64_t, std::byte> model;
  std::mt19937 random(7);
  for (Request& request : requests) {
    const std::uint64_t count = 1 + random() % 6;
    const std::uint64_t first = random() % (page_count - count);
    const auto choice = random() % 8;
    if (choice == 0) {
      store->drop({PageId{first}, count}, 0);
      model.erase(model.lower_bound(first), model.lower_bound(first + count));
      continue;
    }
    const auto filling = static_cast<std::byte>(random());
    request.buffer.assign(count * page_size, filling);
    request.expected = request.buffer;
    std::vector<PageWrite> writes;
    std::vector<PageRead> reads;
    for (std::uint64_t index = count; index-- != 0;) {
      const std::uint64_t page = first + index;
      if (choice < 4) {
        model[page] = filling;
        writes.push_back({PageId{page}, &request.buffer[index * page_size]});
      } else if (model.contains(page)) {
        std::fill_n(&request.expected[index * page_size], page_size, model[page]);
        reads.push_back({PageId{page}, &request.buffer[index * page_size]});
      }
    }
    request.ticket = choice < 4 ? store->write(writes, 0) : store->read(reads);
  }
  CHECK(std::ranges::count_if(requests, [&](const Request& request) {
          store->wait(request.ticket);
          return request.buffer != request.expected;
        }) == 0);
}

}  // namespace
}  // namespace mtvm::memory
