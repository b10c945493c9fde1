#include "memory/space/preview.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "memory/space/paged_space.h"

namespace mtvm::memory {
namespace {

// Roughly, in instructions of the scout.
constexpr std::int64_t translation_work = 2;
constexpr std::int64_t cells_for_work = 8;

// The spare page, and each space's copies of its top page and the next.
constexpr std::uint64_t least_copies = 1 + 2 * space_count;

}  // namespace

void end_preview() { throw PreviewEnds{}; }

std::uintptr_t Preview::View::open(std::uint64_t page, Access access) {
  if (page >= space_.page_count()) end_preview();
  const auto copy = copies_.find(page);
  bool is_copy = copy != copies_.end();
  const std::byte* contents = is_copy ? copy->second : nullptr;
  if (!is_copy) {
    const bool is_blank = !space_.has_contents(PageId{page});
    if (!is_blank) contents = original(PageId{page});
    if (!is_blank && contents == nullptr) return 0;
    if (is_blank || access == Access::write) {
      std::byte* room = copies_[page] = preview_.take_copy(space_.page_size());
      is_blank ? std::memset(room, 0, space_.page_size())
               : std::memcpy(room, contents, space_.page_size());
      contents = room;
      is_copy = true;
    }
  }
  const auto entry = reinterpret_cast<std::uintptr_t>(contents) - (page << space_.page_shift());
  known_[page % known_.size()] = {page, entry, is_copy ? entry : 0};
  return entry;
}

const std::byte* Preview::View::original(PageId page) {
  if (const std::byte* resident = space_.peek(page)) return resident;
  if (const std::byte* leaving = space_.backing_.leaving(page)) return leaving;
  // The scout cannot go on without its code, its stack or a global variable.
  if (this != &preview_.view(Space::heap)) end_preview();
  const std::byte* contents = space_.backing_.reader().glimpse(page);
  preview_.note_glimpse(page);
  return contents;
}

std::byte* Preview::View::locate(std::uint64_t address, Access access) {
  const std::uint64_t page = address >> space_.page_shift();
  std::uintptr_t entry =
      access == Access::read ? find<Access::read>(page) : find<Access::write>(page);
  if (entry == 0) entry = open(page, access);
  return entry == 0 ? nullptr : reinterpret_cast<std::byte*>(entry + address);
}

const std::byte* Preview::View::read(std::uint64_t address) {
  return locate(address, Access::read);
}

bool Preview::View::is_resident(std::uint64_t address) const {
  const PageId page{address >> space_.page_shift()};
  return number(page) < space_.page_count() && space_.peek(page) != nullptr;
}

bool Preview::View::is_at_hand(std::uint64_t address) const {
  const std::uint64_t page = address >> space_.page_shift();
  return is_resident(address) || (page < space_.page_count() && !preview_.is_demanded(address) &&
                                  space_.records_[page].staging != Staging::none);
}

std::byte* Preview::View::translate(std::uint64_t address, std::size_t cells, Access access) {
  preview_.spend(translation_work + static_cast<std::int64_t>(cells) / cells_for_work);
  if (cells > (space_.bytes_left_in_page(address) + cell_size - 1) / cell_size) end_preview();
  std::byte* found = locate(address, access);
  if (found == nullptr) {
    preview_.spend(exception_work);
    throw NotAtHand{};
  }
  return found;
}

Preview::Preview(const std::array<PagedSpace*, space_count>& spaces, std::uint64_t copy_bytes)
    : copies_(0) {
  for (const Space space : all_spaces) {
    PagedSpace& each = *spaces[index_of(space)];
    views_[index_of(space)] = std::make_unique<View>(*this, each);
    copy_bytes = std::max(copy_bytes, least_copies * each.page_size());
  }
  copies_.grow(copy_bytes);
}

Preview::Scope::Scope(Preview& preview, PageId demanded, Allowance allowance) : preview_(preview) {
  preview.demanded_ = demanded;
  preview.allowance_ = allowance;
  preview.fuel_ = allowance.idle_work;
  preview.earlier_work_ = exception_work;
  preview.at_start_ = preview.now_ = preview.view(Space::heap).space_.backing_.reader().scouted();
  preview.asked_in_a_row_ = 0;
  preview.is_full_ = false;
  preview.copied_bytes_ = 0;
  for (const auto& view : preview.views_) {
    preview.copied_bytes_ =
        std::max<std::uint64_t>(preview.copied_bytes_, view->space_.page_size());
    view->space_.divert(view.get());
  }
}

Preview::Scope::~Scope() {
  for (const auto& view : preview_.views_) {
    view->space_.divert(nullptr);
    view->known_.fill({});
    view->copies_.clear();
  }
}

bool Preview::is_demanded(std::uint64_t address) const {
  return address >> views_[index_of(Space::heap)]->space_.page_shift() == number(demanded_);
}

// Coming to a page that it asked for earlier counts as a find too, since the next may lie beyond.
void Preview::note_glimpse(PageId page) {
  const ScoutCounters before =
      std::exchange(now_, view(Space::heap).space_.backing_.reader().scouted());
  if (now_.asked != before.asked || now_.revisited != before.revisited) {
    earlier_work_ = work();
    fuel_ = allowance_.idle_work;
  }
  if (now_.asked != before.asked) {
    // Reading ahead follows a run for nothing, where the scout would do all the program's work.
    constexpr std::uint64_t run_length = 16;
    const std::uint64_t distance = number(page) - std::exchange(last_asked_, number(page));
    asked_in_a_row_ = distance + 1 <= 2 ? asked_in_a_row_ + 1 : 1;
    if (asked_in_a_row_ == run_length) end_full();
  }
  if (pages_asked() >= allowance_.asks ||
      pages_asked() + now_.glimpsed - at_start_.glimpsed >= allowance_.slots) {
    end_full();
  }
}

std::byte* Preview::take_copy(std::size_t bytes) {
  if (copied_bytes_ + bytes > copies_.size()) end_full();
  spend(static_cast<std::int64_t>(bytes / cell_size) / cells_for_work);
  return copies_.data() + std::exchange(copied_bytes_, copied_bytes_ + bytes);
}

void Preview::end_full() {
  is_full_ = true;
  end_preview();
}

}  // namespace mtvm::memory
