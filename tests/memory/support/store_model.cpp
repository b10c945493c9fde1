#include "tests/memory/support/store_model.h"

#include <cstring>
#include <stdexcept>

namespace mtvm::testing {

memory::StoreOptions remote_options(const std::string& address, unsigned replicas) {
  return {.address = address,
          .page_size = 4096,
          .page_count = std::uint64_t{1} << 24,
          .remote = {.replicas = replicas, .timeout_seconds = 30}};
}

StoreModel::StoreModel(const memory::StoreOptions& options, unsigned seed)
    : page_size_(options.page_size), random_(seed), store_(memory::open_store(options)) {}

// Near the boundaries between the first few stripes.
std::uint64_t StoreModel::random_page() {
  const std::uint64_t stripe = (1 << 20) / page_size_;
  const std::uint64_t reach = std::min<std::uint64_t>(stripe, 40);
  return (1 + random_() % 6) * stripe - reach + random_() % (2 * reach);
}

void StoreModel::append_contents(std::vector<std::byte>& bytes, std::uint64_t version) const {
  bytes.resize(bytes.size() + page_size_);
  std::byte* page = &bytes[bytes.size() - page_size_];
  std::memset(page, static_cast<int>(version % 256), page_size_);
  // Noise of a varying length and spacing makes pages compress to every size, in either
  // arrangement, and some not at all.
  std::minstd_rand noise(version);
  const std::size_t end = std::min(page_size_, noise() % (page_size_ / 4 * 5));
  const std::size_t stride = noise() % 4 == 0 ? 16 : 1;
  for (std::size_t at = 0; at < end; at += stride) page[at] = static_cast<std::byte>(noise() >> 8);
  std::memcpy(page + version % (page_size_ - sizeof version), &version, sizeof version);
}

void StoreModel::exercise(int requests) {
  for (int request = 0; request < requests; ++request) {
    const std::size_t count = 1 + random_() % (random_() % 16 == 0 ? 100 : 4);
    if (const std::uint64_t choice = random_() % 10; choice < 4) {
      write(count);
    } else if (choice < 9) {
      read(random_page(), count);
    } else {
      const std::uint64_t first = random_page();
      versions_.erase(versions_.lower_bound(first), versions_.lower_bound(first + count));
      store_->drop({static_cast<memory::PageId>(first), count}, 0);
    }
    // Requests need not be waited for in the order in which they were made.
    if (request % 8 == 0 && !unfinished_.empty()) store_->wait(unfinished_.back().ticket);
    finish_all_but(random_() % 24);
  }
}

void StoreModel::write(std::size_t count) {
  Unfinished& request = unfinished_.emplace_back();
  request.buffer.reserve(count * page_size_);
  std::vector<memory::PageWrite> pages;
  for (std::uint64_t page = random_page(); pages.size() < count; ++page) {
    append_contents(request.buffer, versions_[page] = random_());
    pages.push_back(
        {static_cast<memory::PageId>(page), &request.buffer[pages.size() * page_size_]});
  }
  request.ticket = store_->write(pages, 0);
}

void StoreModel::read(std::uint64_t first, std::size_t count) {
  Unfinished& request = unfinished_.emplace_back();
  request.buffer.resize(count * page_size_);
  std::vector<memory::PageRead> pages;
  for (auto page = versions_.lower_bound(first); page != versions_.end() && pages.size() < count;
       ++page) {
    append_contents(request.expected, page->second);
    pages.push_back(
        {static_cast<memory::PageId>(page->first), &request.buffer[pages.size() * page_size_]});
  }
  request.ticket = store_->read(pages);
}

void StoreModel::finish_all_but(std::size_t count) {
  while (unfinished_.size() > count) {
    const Unfinished& request = unfinished_.front();
    if (request.ticket % 2 == 0 || !store_->is_done(request.ticket)) store_->wait(request.ticket);
    if (!request.expected.empty() &&
        std::memcmp(request.buffer.data(), request.expected.data(), request.expected.size()) != 0) {
      throw std::logic_error("the store returned a wrong page");
    }
    unfinished_.pop_front();
  }
}

void StoreModel::check_all() {
  read(0, versions_.size());
  finish_all_but(0);
}

}  // namespace mtvm::testing
