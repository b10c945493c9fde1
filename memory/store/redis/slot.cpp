#include "memory/store/redis/slot.h"

#include <boost/crc.hpp>

namespace mtvm::memory::redis {

std::size_t slot_of(std::string_view key) {
  boost::crc_xmodem_t crc;
  crc.process_bytes(key.data(), key.size());
  return crc.checksum() % slot_count;
}

}  // namespace mtvm::memory::redis
