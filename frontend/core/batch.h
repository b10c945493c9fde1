#pragma once

// What a language hands to the compiler. Work flows one way: a language fills a Batch, and then the
// compiler makes one object of it and links that. Neither calls the other.

#include <functional>
#include <memory>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "frontend/core/core.h"

namespace mtvm::core {

// The one way in which a failed expansion or compilation is undone. Whoever changes something that
// outlives a Batch says here how to change it back. Unless the transaction has been committed, its
// destructor does that, for the latest change first.
class Transaction {
 public:
  Transaction() = default;
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction() {
    for (; !undoings_.empty(); undoings_.pop_back()) undoings_.back()();
  }

  // `undo` must not throw.
  void on_failure(std::function<void()> undo) { undoings_.push_back(std::move(undo)); }
  // Notes the object's present value, and returns the object to be changed.
  template <class Object>
  Object& change(Object& object) {
    on_failure([&object, before = object]() mutable { object = std::move(before); });
    return object;
  }
  // Likewise for one entry of a map, which is added if it is absent.
  template <class Map>
  typename Map::mapped_type& change(Map& map, const typename Map::key_type& key) {
    if (const auto entry = map.find(key); entry != map.end()) return change(entry->second);
    on_failure([&map, key] { map.erase(key); });
    return map[key];
  }
  void commit() { undoings_.clear(); }

 private:
  std::vector<std::function<void()>> undoings_;
};

// Top-level forms that run in order. Its value is that of the last.
struct Unit {
  std::vector<Expression*> forms;
  // No later Unit will define or assign these globals: true of a library, and of a program that
  // has no way to reach its own environment.
  bool closed = false;
  // How many of the forms each statement of the source became. In a program they cover the last
  // forms. A continuation that re-enters a statement does not run the later ones again.
  std::vector<std::size_t> statement_sizes{};
  // Globals of earlier Units that an import has given a new meaning.
  std::vector<Global*> reimported{};
};

using Keepers = std::vector<std::shared_ptr<const void>>;

struct Batch {
  Arena arena;              // Holds the expressions, until the compiler has copied them.
  std::vector<Unit> units;  // They run in order. There is at least one.
  // The procedure that the machine calls with an error that an instruction or a primitive reports.
  Global* raise = nullptr;
  // The value of each system variable that is not written yet and that the units, `raise` or one of
  // these values mentions, itself or through `imported`. The compiler uses only those that it
  // needs.
  std::unordered_map<const Global*, Expression*> system_definitions;
  // These keep alive the library globals that the units mention. The compiler holds them for as
  // long as it keeps a tree of this batch for one of a program's globals.
  Keepers keepers;
  Transaction changes;  // The compiler commits it once the object is linked.
};

// The system's variables and primitives, for a language to use while it fills a batch.
class SystemDefinitions {
 public:
  virtual ~SystemDefinitions() = default;
  // The one of that name, which may be private. There must be one.
  virtual Global& global(std::string_view name) = 0;
  // Fills in `raise` and `system_definitions`, given every global that the batch's units mention.
  virtual void complete(Batch& batch, std::vector<Global*> mentioned) = 0;
};

}  // namespace mtvm::core
