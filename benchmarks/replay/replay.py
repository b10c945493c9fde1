"""Times `mtvm replay`, the whole process on one core, and prints Markdown tables.

The trace is oracle-general records: Zipf references to 100,000 sparse ids, replayed with 10,000
frames from the page cache. Each figure is the best of several runs.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
IDS = 100_000
FRAMES = 10_000
BASELINES = {"fifo": "fifo", "dll-lru": "lru", "opt": "opt"}
CACHESIM_NAMES = {"fifo": "fifo", "dll-lru": "lru", "opt": "belady"}


def parse_options():
    parser = argparse.ArgumentParser(prog="scripts/bench-replay", description=__doc__)
    parser.add_argument("--mtvm", type=Path, help="use this build")
    parser.add_argument("--cachesim", type=Path, help="also time libCacheSim's cachesim program")
    parser.add_argument("--quick", action="store_true", help="2 million references, not 20")
    parser.add_argument("--cpu", action="store_true", help="CPU time, for a busy machine")
    parser.add_argument("--repeat", type=int, default=3)
    return parser.parse_args()


class Bench:
    def __init__(self, options, directory):
        self.options = options
        self.directory = directory
        self.references = 2_000_000 if options.quick else 20_000_000
        self.baseline = directory / "baseline"
        self.trace = directory / "zipf.oracleGeneral"
        subprocess.run(["g++", "-std=c++20", "-O2", HERE / "baseline.cpp", "-o", self.baseline],
                       check=True)
        subprocess.run([self.baseline, "generate", self.trace, str(self.references), str(IDS)],
                       check=True)
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})

    def run(self, command):
        """Returns the best time and the output."""
        times = []
        for _ in range(self.options.repeat):
            start = time.perf_counter()
            with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=self.directory) as process:
                output = process.stdout.read()
                _, status, usage = os.wait4(process.pid, 0)
                process.returncode = os.waitstatus_to_exitcode(status)
            if process.returncode != 0:
                sys.exit(f"failed: {' '.join(map(str, command))}")
            times.append(usage.ru_utime + usage.ru_stime if self.options.cpu
                         else time.perf_counter() - start)
        return min(times), output

    def replay(self, trace, policy, frames=FRAMES):
        seconds, output = self.run([self.options.mtvm, "replay", trace, "--json",
                                    "--policy", policy, "--frames", str(frames)])
        return seconds, json.loads(output)

    def rate(self, seconds):
        return f"{self.references / seconds / 1e6:.0f}"

    def policies(self):
        print("| Policy | Faults | Million references a second | Bare loop | mtvm's share of it |"
              + (" libCacheSim | mtvm's multiple of it |" if self.options.cachesim else ""))
        print("|---" + "|--:" * (6 if self.options.cachesim else 4) + "|")
        listing = subprocess.check_output([self.options.mtvm, "policies"], text=True)
        for policy in [line.split()[0] for line in listing.splitlines()[1:]]:
            seconds, [row] = self.replay(self.trace, policy)
            cells = [f"`{policy}`", f"{row['faults']:,}", self.rate(seconds), "", ""]
            if policy in BASELINES:
                bare, faults = self.run([self.baseline, BASELINES[policy], self.trace, str(FRAMES)])
                if int(faults) != row["faults"]:
                    sys.exit(f"{policy}: mtvm counts {row['faults']}, the bare loop {int(faults)}")
                cells[3:] = [self.rate(bare), f"{bare / seconds:.0%}"]
            if self.options.cachesim and policy in CACHESIM_NAMES:
                theirs, _ = self.run([self.options.cachesim.resolve(), self.trace, "oracleGeneral",
                                      CACHESIM_NAMES[policy], str(FRAMES)])
                cells += [self.rate(theirs), f"{theirs / seconds:.1f}"]
            print("| " + " | ".join(cells) + " |", flush=True)
        seconds, rows = self.replay(self.trace, "lru", f"100-{IDS}:100")
        print(f"| `lru`, {len(rows):,} frame counts at once | | {self.rate(seconds)} | | |")

    def formats(self):
        print("\n| Format, with `fifo` | Bytes a reference | Million references a second |")
        print("|---|--:|--:|")
        # Addresses must fit 64 bits, so din and lackey get each id's high bits as their page.
        narrow = self.directory / "narrow.mtvm"
        pages = self.directory / "ids.txt"
        high_bits = self.directory / "high-bits.txt"
        convert = [self.options.mtvm, "convert", "--to"]
        subprocess.run([*convert, "pages", self.trace, pages], check=True)
        subprocess.run([*convert, "csv", pages, high_bits, "--page-size", "8M"], check=True)
        subprocess.run([*convert, "mtvm", high_bits, narrow], check=True)
        pages.unlink()
        high_bits.unlink()
        for name, ending in [("oracle-general", "oracleGeneral.zst"), ("mtvm", "mtvm"),
                             ("pages", "txt"), ("csv", "csv"), ("din", "din"),
                             ("lackey", "lackey")]:
            path = self.directory / f"converted.{ending}"
            source = narrow if name in ("din", "lackey") else self.trace
            subprocess.run([*convert, name, source, path], check=True)
            seconds, [row] = self.replay(path, "fifo")
            count = row["references"]
            print(f"| `{name}`{', zstd' if ending.endswith('zst') else ''} "
                  f"| {path.stat().st_size / count:.1f} | {count / seconds / 1e6:.0f} |", flush=True)
            path.unlink()


def main():
    options = parse_options()
    if not options.mtvm:
        subprocess.run([HERE / "../../scripts/build"], check=True)
    options.mtvm = (options.mtvm or HERE / "../../build/mtvm").resolve()
    with tempfile.TemporaryDirectory() as directory:
        bench = Bench(options, Path(directory))
        bench.policies()
        bench.formats()


if __name__ == "__main__":
    main()
