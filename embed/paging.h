#pragma once

// Between the public settings, counters and errors of paging, and those of memory/.

#include "memory/options.h"
#include "memory/pager.h"
#include "memory/store/store.h"
#include "mtvm/errors.h"
#include "mtvm/paging.h"

namespace mtvm::embed {

template <class Setting>
void apply_if_given(const Setting& given, Setting& setting) {
  if (given != Setting{}) setting = given;
}

void apply(const SpaceOptions& given, memory::SpaceOptions& space);
void apply(const RemoteOptions& given, memory::RemoteOptions& remote);

Counters counters_of(memory::Pager& pager);

template <class Work>
auto with_public_store_errors(const Work& work) {
  try {
    return work();
  } catch (const memory::StoreError& error) {
    throw StoreError(error.what());
  }
}

}  // namespace mtvm::embed
