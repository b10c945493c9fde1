#pragma once

#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "memory/page_id.h"

namespace mtvm::memory::trace {

// A trace that cannot be read. The message names the file and the cause.
class TraceError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The numbers are part of the file format.
enum class Action : std::uint8_t {
  read = 0,     // A reference.
  write = 1,    // A reference, during which the page is written.
  rewrite = 2,  // The page last referenced is written, without a new reference.
  forget = 3,   // The page's contents are dead.
  preload = 4,  // The page has contents before the first reference.
  flush = 5,    // Every page leaves its frame. Of the formats that users keep, only din has this.
};

struct Event {
  Action action = Action::read;
  bool by_collector = false;

  [[nodiscard]] bool is_reference() const { return action <= Action::write; }
};

// How much a trace tells.
enum class Detail : std::uint8_t {
  pages,     // Only which pages are referenced.
  accesses,  // Also which are written. Every page counts as being in the store from the start.
  contents,  // Also which have contents. A page has none until it is preloaded or written.
};

// One reference string of a trace.
struct Stream {
  std::string space{};
  std::uint64_t page_size = 0;  // Zero if the trace does not say.
  Detail detail = Detail::pages;
};

// How a trace was read, so that the user can tell whether it was understood.
struct Account {
  // The format, what its columns were taken to mean, and every line or record that was left out.
  // Empty for our own format, which leaves nothing to decide.
  std::string reading{};
  std::vector<std::string> warnings{};
};

// Yields one stream's events.
class Reader {
 public:
  virtual ~Reader() = default;

  [[nodiscard]] virtual Stream stream() const = 0;

  // Fills the front of two spans of equal size, at least 4, and returns how many events that took;
  // zero at the end. With Detail::pages, `events` is left alone. Throws TraceError: a trace is
  // known to be whole only once this has returned zero.
  virtual std::size_t read(std::span<PageId> pages, std::span<Event> events) = 0;

  // The share of the file that has been read, or zero for a pipe.
  [[nodiscard]] virtual double progress() const = 0;

  // It is complete only once `read` has returned zero.
  [[nodiscard]] virtual Account account() const = 0;

  // A page that has been read, as the trace itself calls it.
  [[nodiscard]] virtual std::string name_of(PageId page) const {
    return std::to_string(number(page));
  }
};

class Writer {
 public:
  virtual ~Writer() = default;

  // `stream` indexes those that the writer was made with.
  virtual void write(std::size_t stream, PageId page, Event event) = 0;
  virtual void finish() = 0;
};

// Calls `visit(page, event)` for the rest of a stream.
template <class Visit>
void for_each_event(Reader& reader, const Visit& visit) {
  constexpr std::size_t batch_size = 4096;
  std::vector<PageId> pages(batch_size);
  std::vector<Event> events(batch_size);
  while (const std::size_t count = reader.read(pages, events)) {
    for (std::size_t index = 0; index < count; ++index) visit(pages[index], events[index]);
  }
}

}  // namespace mtvm::memory::trace
