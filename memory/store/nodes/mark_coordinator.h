#pragma once

#include <memory>
#include <vector>

#include "memory/store/marking.h"
#include "memory/store/nodes/site.h"

namespace mtvm::memory::node {

// Starts a thread that has the nodes scan the roots and mark the heap, relays tasks between them,
// and merges the results. The stripes that a chain of pointers keeps crossing between are copied to
// one node, the *gatherer*, which then follows the chain alone. When a node fails, it starts again
// on the snapshot's other holders. `root_sites` has an entry for each of the request's root ranges.
std::unique_ptr<Mark> coordinate_mark(MarkRequest request, SnapshotSites heap_sites,
                                      std::vector<SnapshotSites> root_sites,
                                      net::Duration patience);

}  // namespace mtvm::memory::node
