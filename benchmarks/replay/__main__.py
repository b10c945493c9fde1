"""Times `mtvm replay`, the whole process on one core, and prints Markdown tables.

The trace is oracle-general records: Zipf references to 100,000 sparse ids, replayed with 10,000
frames from the page cache. Each figure is the best of several runs.
"""

import json
import os
import tempfile
from pathlib import Path

from benchmarks.harness.command import Command, absolute, policy_names
from benchmarks.harness.process import Failure, fastest, run
from benchmarks.harness.tables import print_heading, print_row

HERE = Path(__file__).resolve().parent
IDS = 100_000
FRAMES = 10_000
BASELINES = {"fifo": "fifo", "dll-lru": "lru", "opt": "opt"}
CACHESIM_NAMES = {"fifo": "fifo", "dll-lru": "lru", "opt": "belady"}


class Bench:
    def __init__(self, options, directory):
        self.options = options
        self.directory = directory
        self.references = 2_000_000 if options.quick else 20_000_000
        self.baseline = directory / "baseline"
        self.trace = directory / "zipf.oracleGeneral"
        run("g++", "-std=c++20", "-O2", HERE / "baseline.cpp", "-o", self.baseline)
        run(self.baseline, "generate", self.trace, self.references, IDS)
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})

    def time(self, *words):
        """Returns the best time and the output."""
        best = fastest(self.options.repeat, lambda: run(*words), self.options.cpu)
        return best.seconds(self.options.cpu), best.output

    def replay(self, trace, policy, frames=FRAMES):
        seconds, output = self.time(self.options.mtvm, "replay", trace, "--json",
                                    "--policy", policy, "--frames", frames)
        return seconds, json.loads(output)

    def convert(self, source, name, to_format, *flags):
        run(self.options.mtvm, "convert", source, self.directory / name, "--to", to_format, *flags)
        return self.directory / name

    def rate(self, seconds):
        return f"{self.references / seconds / 1e6:.0f}"

    def policies(self):
        print_heading("Policies", "Policy", "Faults", "Million references a second", "Bare loop",
                      "mtvm's share of it",
                      *(["libCacheSim", "mtvm's multiple of it"] if self.options.cachesim else []))
        for policy in policy_names(self.options.mtvm):
            seconds, [row] = self.replay(self.trace, policy)
            cells = [f"`{policy}`", f"{row['faults']:,}", self.rate(seconds), "", ""]
            if policy in BASELINES:
                bare, faults = self.time(self.baseline, BASELINES[policy], self.trace, FRAMES)
                if int(faults) != row["faults"]:
                    raise Failure(f"{policy}: mtvm counts {row['faults']}, the bare loop {faults}")
                cells[3:] = [self.rate(bare), f"{bare / seconds:.0%}"]
            if self.options.cachesim and policy in CACHESIM_NAMES:
                theirs, _ = self.time(self.options.cachesim, self.trace, "oracleGeneral",
                                      CACHESIM_NAMES[policy], FRAMES)
                cells += [self.rate(theirs), f"{theirs / seconds:.1f}"]
            print_row(*cells)
        seconds, rows = self.replay(self.trace, "lru", f"100-{IDS}:100")
        print_row(f"`lru`, {len(rows):,} frame counts at once", "", self.rate(seconds), "", "")

    def formats(self):
        print_heading("Formats", "Format, with `fifo`", "Bytes a reference",
                      "Million references a second")
        # Addresses must fit 64 bits, so din and lackey get each id's high bits as their page.
        ids = self.convert(self.trace, "ids.txt", "pages")
        high_bits = self.convert(ids, "high-bits.txt", "csv", "--page-size", "8M")
        narrow = self.convert(high_bits, "narrow.mtvm", "mtvm")
        ids.unlink()
        high_bits.unlink()
        for name, ending in [("oracle-general", "oracleGeneral.zst"), ("mtvm", "mtvm"),
                             ("pages", "txt"), ("csv", "csv"), ("din", "din"),
                             ("lackey", "lackey")]:
            source = narrow if name in ("din", "lackey") else self.trace
            path = self.convert(source, f"converted.{ending}", name)
            seconds, [row] = self.replay(path, "fifo")
            count = row["references"]
            print_row(f"`{name}`{', zstd' if ending.endswith('zst') else ''}",
                      f"{path.stat().st_size / count:.1f}", f"{count / seconds / 1e6:.0f}")
            path.unlink()


def main(options):
    with tempfile.TemporaryDirectory() as directory:
        bench = Bench(options, Path(directory))
        bench.policies()
        bench.formats()


command = Command("bench-replay", __doc__)
command.add_argument("--cachesim", type=absolute, metavar="FILE",
                     help="also time libCacheSim's cachesim program")
command.add_argument("--quick", action="store_true", help="2 million references, not 20")
command.add_repeat(3)
command.add_cpu()
command.start(main)
