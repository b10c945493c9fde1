#include "frontend/cli/options/run_options.h"

#include <fmt/format.h>

#include "frontend/lab/scheme_policy.h"
#include "memory/option_values.h"
#include "memory/store/store.h"
#include "policies/registry.h"

namespace mtvm::frontend {
namespace {

struct SpaceSetting {
  const char* name;
  const char* value_name;
  std::string help;
  void (*set)(memory::SpaceOptions&, const std::string&);
};

std::vector<SpaceSetting> space_settings() {
  return {
      SpaceSetting{"policy", "NAME", "Which page leaves ('mtvm policies' lists them)",
                   [](memory::SpaceOptions& space, const std::string& text) {
                     if (lab::is_policy_file(text)) {
                       space.custom_policy = lab::load_policy_file(text);
                     } else {
                       space.policy = policies::find_policy(text).name;
                       space.custom_policy = nullptr;
                     }
                   }},
      SpaceSetting{"policy-file", "FILE.scm", "A policy written in Scheme",
                   [](memory::SpaceOptions& space, const std::string& text) {
                     space.custom_policy = lab::load_policy_file(text);
                   }},
      SpaceSetting{"frames", "N", "Pages held locally; 'auto' (the default) shares --memory",
                   [](memory::SpaceOptions& space, const std::string& text) {
                     space.frames = memory::parse_frames(text);
                   }},
      SpaceSetting{"page-size", "SIZE", "A power of two from 256 to 1M (default 4K)",
                   [](memory::SpaceOptions& space, const std::string& text) {
                     space.page_size = memory::parse_page_size(text);
                   }},
      SpaceSetting{
          "store", "STORE",
          fmt::format("{}, or a comma-separated list of nodes (default file)",
                      fmt::join(memory::store_forms(), ", ")),
          [](memory::SpaceOptions& space, const std::string& text) { space.store = text; }},
  };
}

void apply_preset(memory::MemoryOptions& memory, const std::string& name) {
  if (name != "mt") throw UsageError(fmt::format("expected mt, got '{}'", name));
  for (memory::SpaceOptions& space : memory.spaces) space.custom_policy = nullptr;
  memory[memory::Space::heap].policy = "fifo";
  memory[memory::Space::stack].policy = "stack-lru";
  memory[memory::Space::symbol].policy = "fifo";
  memory[memory::Space::code].policy = "dll-lru";
}

// Options are applied in the order of their declaration. Those for a single space are declared
// last, so they win wherever they stand on the command line.
void add_space_options(CommandLine& line, memory::MemoryOptions& memory) {
  const std::vector<SpaceSetting> settings = space_settings();
  line.group("Paging, for all four spaces");
  for (const SpaceSetting& setting : settings) {
    line.option(fmt::format("--{}", setting.name), setting.value_name, setting.help,
                [&memory, set = setting.set](const std::string& text) {
                  for (memory::SpaceOptions& space : memory.spaces) set(space, text);
                });
  }
  line.option("--SPACE-OPTION", "VALUE",
              "The same for only heap, stack, symbol or code, as in --heap-frames 64",
              [](const std::string& /*text*/) {
                throw UsageError("this is a pattern; write, for example, --heap-frames 64");
              });
  line.group(CommandLine::unlisted);
  for (const memory::Space space : memory::all_spaces) {
    for (const SpaceSetting& setting : settings) {
      line.option(fmt::format("--{}-{}", name_of(space), setting.name), setting.value_name, "",
                  [&memory, space, set = setting.set](const std::string& text) {
                    set(memory[space], text);
                  });
    }
  }
}

void add_memory_options(CommandLine& line, vm::MachineOptions& machine) {
  line.group("Memory");
  line.option("--memory", "SIZE",
              "Local memory, taken only as used (default 1G, or what fits a small machine)",
              [&](const std::string& text) {
                machine.memory.budget = memory::parse_size(text, 0, 16 * largest_space);
                machine.memory.budget_is_explicit = true;
              });
  line.option(
      "--max-heap", "SIZE", "Limit on the whole heap (default 4G)", [&](const std::string& text) {
        machine.collector.max_heap = memory::parse_size(text, smallest_space, largest_space);
      });
  line.option("--max-stack", "SIZE", "Limit on the whole stack (default 1G)",
              [&](const std::string& text) {
                machine.max_stack = memory::parse_size(text, smallest_space, largest_space);
              });
  line.option(
      "--run-ahead", "auto|on|off",
      "Look for the next pages while waiting for one (default auto: where it pays)",
      [&](const std::string& text) { machine.memory.run_ahead = memory::parse_auto_switch(text); });
  line.option(
      "--gc", "on|off", "off only allocates, like the original MT machine",
      [&](const std::string& text) { machine.collector.enabled = memory::parse_switch(text); });
  line.option("--nursery", "SIZE", "Allocation between minor collections (default 4M)",
              [&](const std::string& text) {
                machine.collector.nursery_size = memory::parse_size(text, 256, largest_space);
              });
  line.flag("--gc-stress", "Collect at every chance and verify the heap", machine.collector.stress);
  line.flag("--move-frames", "Move a page at every miss, to expose stale pointers in mtvm",
            machine.memory.moves_frames);
}

}  // namespace

void add_run_options(CommandLine& line, RunOptions& options) {
  SessionOptions& session = options.session;
  line.allow_config_file();
  line.operands("FILE [ARG...]", options.operands, CommandLine::Operands::program);
  line.option("-e,--eval", "EXPR", "Run this text in place of a file",
              [&](const std::string& text) {
                options.expression = options.expression ? *options.expression + '\n' + text : text;
              });
  line.option("-I,--include", "DIR", "Also look here for libraries and included files",
              [&](const std::string& text) { session.search_path.push_back(text); });
  line.option("--seed", "N", "For random (default 1)",
              [&](const std::string& text) { session.machine.seed = memory::parse_count(text); });
  line.option("--no-optimize", "", "Compile without optimising",
              [&](const std::string& text) { session.optimize = !memory::parse_switch(text); });
  line.option("--native", "on|off", "Translate hot code for the processor (default on, on x86-64)",
              [&](const std::string& text) {
                session.machine.native = text == "eager"              ? vm::NativeCode::eager
                                         : memory::parse_switch(text) ? vm::NativeCode::on
                                                                      : vm::NativeCode::off;
              });
  line.flag("--perf-map", "Name native code in /tmp/perf-PID.map, for perf",
            session.machine.writes_perf_map);
  line.option("--preset", "mt",
              "The MT design's policies: fifo, but stack-lru for the stack and dll-lru for code",
              [&](const std::string& text) { apply_preset(session.machine.memory, text); });

  add_space_options(line, session.machine.memory);
  add_memory_options(line, session.machine);
  add_remote_options(line, options);

  add_observation_options(line, options);
}

}  // namespace mtvm::frontend
