#include "memory/net/endpoint.h"

#include <catch2/catch.hpp>

#include "memory/options.h"

namespace mtvm::memory::net {
namespace {

TEST_CASE("addresses are parsed or refused") {
  CHECK(parse_endpoint("host:1").to_string() == "tcp://host:1");
  CHECK(parse_endpoint("tcp://[::1]:65535/").host == "::1");
  CHECK(parse_endpoint("tcp://[::1]:2").to_string() == "tcp://[::1]:2");
  CHECK(parse_endpoint("unix:/a:b").path == "/a:b");
  for (const char* bad : {"", "host", "tcp://:1", "tcp://a:", "tcp://a:65536", "tcp://a:1x",
                          "tcp://::1:2", "http://a:1", "unix:"}) {
    CHECK_THROWS_AS(parse_endpoint(bad), OptionError);
  }
}

}  // namespace
}  // namespace mtvm::memory::net
