#include "vm/gc/marking_rules.h"

#include <xxhash.h>

#include <stdexcept>

#include "vm/gc/marker.h"

namespace mtvm::vm {
namespace {

class HeapMarkingRules final : public memory::MarkingRules {
 public:
  // A change to the table of kinds changes the version by itself.
  [[nodiscard]] std::uint64_t layout_version() const override {
    constexpr std::uint64_t revision = 1;  // Of tags, headers, tasks and parameters.
#define MTVM_KIND(kind, name, element_size, traced) #kind #element_size #traced
    constexpr std::string_view kinds = MTVM_OBJECT_KINDS(MTVM_KIND);
#undef MTVM_KIND
    return XXH3_64bits_withSeed(kinds.data(), kinds.size(), revision);
  }

  [[nodiscard]] std::unique_ptr<memory::Marker> make_marker(
      memory::SnapshotPages& pages, std::span<const std::uint64_t> parameters,
      std::span<std::uint64_t> bitmap) const override {
    if (parameters.size() != 2) throw std::invalid_argument("a mark takes two parameters");
    return std::make_unique<HeapMarker>(pages, MarkedSpan{parameters[0], parameters[1]}, bitmap);
  }

  void find_roots(std::span<const std::uint64_t> cells,
                  std::vector<memory::MarkTask>& roots) const override {
    // The frames of a deep recursion tend to hold the same few objects.
    std::array<std::uint64_t, 16> recent{};
    for (const std::uint64_t cell : cells) {
      if (!Value::from_bits(cell).is_pointer()) continue;
      std::uint64_t& seen = recent[cell / granule_size % recent.size()];
      if (seen != cell) roots.push_back({cell, 0});
      seen = cell;
    }
  }
};

}  // namespace

const memory::MarkingRules& marking_rules() {
  static const HeapMarkingRules rules;
  return rules;
}

}  // namespace mtvm::vm
