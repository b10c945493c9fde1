#include "memory/option_values.h"

#include <catch2/catch.hpp>

namespace mtvm::memory {
namespace {

TEST_CASE("sizes are bytes, with a unit that is a power of 1024") {
  CHECK(parse_size("4096") == 4096);
  CHECK(parse_size("010") == 10);
  CHECK(parse_size("256B") == 256);
  CHECK(parse_size("4k") == 4096);
  CHECK(parse_size("64 MB") == 64 << 20);
  CHECK(parse_size("1.5GiB") == 3U << 29);
  CHECK(parse_size("2T") == std::uint64_t{2} << 40);
  CHECK_THROWS_AS(parse_size(GENERATE("", "K", "-1", "4X", "4KK", "4iB", "4KKiB", "1e3", "nan",
                                      "inf", "1,5G", "0x10", "99999999999999999999")),
                  OptionError);
  CHECK_THROWS_WITH(parse_size("2G", 0, 3U << 29), "expected at most 1536M, got '2G'");
  CHECK_THROWS_WITH(parse_size("1", 1000), "expected at least 1000, got '1'");
}

TEST_CASE("a bandwidth is in bits or bytes a second, with a unit that is a power of 1000") {
  CHECK(parse_bandwidth(GENERATE("1Gbit", "1gbit", "1000Mbit/s", "1 Gbps", "1Gb/s", "125MB/s")) ==
        125e6);
  CHECK(parse_bandwidth("2.5Gbit") == 312.5e6);
  CHECK_THROWS_WITH(parse_bandwidth(GENERATE("", "100", "100M", "1GB", "Gbit", "1Gibit")),
                    Catch::StartsWith("expected a rate like 100Mbit"));
  CHECK_THROWS_WITH(parse_bandwidth(GENERATE("0bit", "-1Gbit", "2Tbit", "nanbit")),
                    Catch::StartsWith("expected a rate from 1Mbit to 1Tbit"));
}

TEST_CASE("a list's items are trimmed, and empty ones are kept to be refused") {
  CHECK(split_list(" a b,\tc ,,") == std::vector<std::string>{"a b", "c", "", ""});
  CHECK(split_list("").empty());
}

}  // namespace
}  // namespace mtvm::memory
