#pragma once

// A view of the four spaces in which a program can be run on, with no effect, to learn which pages
// it will want. While it is open it takes every access that the pagers are asked to translate:
//
// - A page that is resident or staged is read where it is. No policy, counter or listener hears.
// - A page is copied when it is first written, and the copies are thrown away at the end.
// - Any other page is asked of the store, and is not at hand for as long as the view stays open.
//
// Pointers that it gives out are good until it closes. It takes any address, however wrong.

#include <array>
#include <cstdint>
#include <memory>
#include <unordered_map>

#include "memory/backing/read_ahead.h"
#include "memory/options.h"
#include "memory/pager.h"
#include "memory/system/mapping.h"

namespace mtvm::memory {

class PagedSpace;

class Preview {
 public:
  // What throwing and catching an exception costs, roughly, in instructions of the scout.
  static constexpr std::int64_t exception_work = 600;

  // How far one preview may go. Work is counted in instructions of the scout.
  struct Allowance {
    std::uint64_t asks;      // Heap pages that it may ask for.
    std::uint64_t slots;     // Heap pages that it may ask for or glimpse, together.
    std::int64_t idle_work;  // Between one page that it finds and the next.
  };

  class View final : public Diversion {
   public:
    View(Preview& preview, PagedSpace& space) : preview_(preview), space_(space) {}
    virtual ~View() = default;

    // These two return an entry as a pager's table has it, or zero. The first is quick, but knows
    // only of some pages. The second asks for a page that is not at hand. Throws PreviewEnds.
    template <Access access>
    [[nodiscard]] std::uintptr_t find(std::uint64_t page) const {
      const Known& known = known_[page % known_.size()];
      return known.page != page       ? 0
             : access == Access::read ? known.for_reading
                                      : known.for_writing;
    }
    std::uintptr_t open(std::uint64_t page, Access access);

    // Null if the page is not at hand, and then it has been asked for.
    const std::byte* read(std::uint64_t address);
    // These two ask for nothing. A page is at hand if it is resident or staged.
    [[nodiscard]] bool is_resident(std::uint64_t address) const;
    [[nodiscard]] bool is_at_hand(std::uint64_t address) const;

    std::byte* translate(std::uint64_t address, std::size_t cells, Access access) override;

   private:
    friend class Preview;
    struct Known {
      std::uint64_t page = 0;
      std::uintptr_t for_reading = 0;
      std::uintptr_t for_writing = 0;
    };

    std::byte* locate(std::uint64_t address, Access access);
    const std::byte* original(PageId page);

    Preview& preview_;
    PagedSpace& space_;
    std::array<Known, 1024> known_{};
    std::unordered_map<std::uint64_t, std::byte*> copies_;
  };

  // Keeps the preview open.
  class Scope {
   public:
    Scope(Preview& preview, PageId demanded, Allowance allowance);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    Preview& preview_;
  };

  // `copy_bytes` is the room for the pages that are written.
  Preview(const std::array<PagedSpace*, space_count>& spaces, std::uint64_t copy_bytes);

  View& view(Space space) { return *views_[index_of(space)]; }
  // Room of the size of any page, with nothing in it that matters.
  [[nodiscard]] std::byte* spare_page() const { return copies_.data(); }

  // Whether this heap address is on the page that the program is waiting for.
  [[nodiscard]] bool is_demanded(std::uint64_t address) const;

  // Throws PreviewEnds once too much has been spent without finding a page.
  void spend(std::int64_t work) {
    fuel_ -= work;
    if (fuel_ < 0) [[unlikely]] {
      end_preview();
    }
  }
  // These describe the preview that is open, or else the last one.
  [[nodiscard]] std::int64_t work() const { return earlier_work_ + allowance_.idle_work - fuel_; }
  [[nodiscard]] std::uint64_t pages_asked() const { return now_.asked - at_start_.asked; }
  // Whether it stopped only because it had found as much as there is room for.
  [[nodiscard]] bool is_full() const { return is_full_; }

 private:
  void note_glimpse(PageId page);
  std::byte* take_copy(std::size_t bytes);
  [[noreturn]] void end_full();

  std::array<std::unique_ptr<View>, space_count> views_;
  Mapping copies_;
  std::uint64_t copied_bytes_ = 0;
  PageId demanded_{};
  Allowance allowance_{};
  std::int64_t fuel_ = 0;
  std::int64_t earlier_work_ = 0;  // Before the last find.
  ScoutCounters at_start_;
  ScoutCounters now_;
  std::uint64_t last_asked_ = 0;
  std::uint64_t asked_in_a_row_ = 0;  // Neighbouring pages, up to `last_asked_`.
  bool is_full_ = false;
};

}  // namespace mtvm::memory
