#include <catch2/catch.hpp>

#include "tests/frontend/cli/runs.h"

namespace mtvm::frontend::runs {
namespace {

TEST_CASE("a configuration file sets options, and the command line overrides it") {
  const TemporaryDirectory directory;
  directory.write("a #b/one.scm", "(define one 1)");
  const std::string file = directory.write(
      "c.toml",
      "\xEF\xBB\xBF# saved on Windows\r\npage_size = \"1K\" # small\r\ngc = false\r\n"
      "stack.frames = 5\r\ninclude = [\r\n  \"x\",\r\n  \"" +
          directory.path("a #b") + "\"]\r\n[heap]\r\nframes = 9\r\npolicy = 'mru'");
  const auto spaces =
      statistics_of({"--policy", "clock", "--config", file}, "(include \"one.scm\")")["spaces"];
  CHECK(spaces["heap"]["frames"] == 9);
  CHECK(spaces["heap"]["policy"] == "clock");
  CHECK(spaces["stack"]["frames"] == 5);
  CHECK(spaces["code"]["page_size"] == 1024);

  const auto refusal = [&](std::string_view text) {
    return run_mtvm({"--config", directory.write("bad.toml", text), "-e", "1"});
  };
  check_one_message(refusal("frame = 3"), 2, "bad.toml: unknown option --frame");
  check_one_message(refusal("# an old Mac's line ends\rframe = 3\r"), 2, "bad.toml:1:");
  check_one_message(refusal("frames = 1"), 2, "bad.toml: --frames: expected");
  check_one_message(refusal("frames = [3, 4]"), 2, "expected one value");
  check_one_message(refusal("\nmemory = 64M"), 2, "bad.toml:2:");
  check_one_message(refusal("heap_frames = 3\n[heap]\nframes = 4"), 2,
                    "--heap-frames is set twice");
}

TEST_CASE("a file's nursery may suit a --max-heap that only the command line gives") {
  const TemporaryDirectory directory;
  const std::string file = directory.write("c.toml", "nursery = '5G'");
  CHECK(run_mtvm({"--config", file, "--max-heap", "32G", "-e", "(display 1)"}).output == "1");
}

TEST_CASE("--preset overrides a configuration file's policy, also one written in Scheme") {
  const TemporaryDirectory directory;
  const std::string file = directory.write(
      "c.toml", "policy_file = '" + source_path("examples/policies/lru-2.scm") + "'");
  CHECK(statistics_of({"--config", file})["spaces"]["code"]["policy"] == "lru-2");
  CHECK(statistics_of({"--config", file, "--preset", "mt"})["spaces"]["code"]["policy"] ==
        "dll-lru");
}

TEST_CASE("a list in a configuration file may be an array") {
  const TemporaryDirectory directory;
  const std::string file = directory.write("c.toml", "policy = ['fifo', 'mru']\nframes = [2, 3]");
  CHECK(output_of({"sweep", "--config", file, "-e", "1"}) ==
        output_of({"sweep", "--policy", "fifo,mru", "--frames", "2,3", "-e", "1"}));
  CHECK(output_of({"sweep", "--config", file, "--frames", "5", "-e", "1"}) ==
        output_of({"sweep", "--policy", "fifo,mru", "--frames", "5", "-e", "1"}));
}

}  // namespace
}  // namespace mtvm::frontend::runs
