"""Runs the paging experiments, prints their tables, and rewrites docs/experiments/.

A page's table lies between <!-- NAME --> and <!-- end -->. The prose around it is not rewritten, so
read it again when the figures move.
"""

import json
import re
import tempfile
from collections import defaultdict
from itertools import groupby, pairwise, product
from operator import itemgetter
from pathlib import Path
from statistics import geometric_mean

from benchmarks.experiments.pages import PAGES, plot, publish, rewrite
from benchmarks.experiments.workloads import write_workloads
from benchmarks.harness.command import Command, policy_names
from benchmarks.harness.process import ROOT, Failure, fastest, run

# Stacks and code are small, and show nothing in 4 KiB pages.
PAGE_SIZES = {"heap": "4K", "stack": "512", "code": "256"}


class Lab:
    def __init__(self, mtvm, directory):
        self.mtvm = mtvm
        self.programs = write_workloads(directory)

    def run(self, *arguments):
        return run(self.mtvm, *arguments, directory=ROOT)

    def sweep(self, space, policies, frames, *arguments):
        """Returns faults[frames][policy], for the frame counts that do not hold everything."""
        rows = json.loads(self.run("sweep", "--json", "--space", space, "--policy", policies,
                                   "--frames", frames, f"--{space}-page-size", PAGE_SIZES[space],
                                   *arguments).output)
        faults = defaultdict(dict)
        for row in rows:
            if row["frames"] < row["footprint"]:
                faults[row["frames"]][row["policy"]] = row["faults"]
        return faults

    def cpu_seconds(self, *arguments):
        return fastest(3, lambda: run(self.mtvm, "run", *arguments), cpu=True).cpu_seconds


def mean(values):
    values = [value for value in values if value is not None]
    return geometric_mean(values) if values else None


def mean_ratio(faults, policy, other):
    return mean(row[policy] / row[other] for row in faults.values())


DOTS = "0:{0}:xtic(1) with points pointtype 2*{0} pointsize 0.9 linewidth 1.6"
DOT_AXES = "set xtics rotate by -40\nset offsets 0.5, 0.5, 0, 0\nset rmargin 8\n"


def claims(lab):
    header = ["Program", "Heap: FIFO / LRU", "Stack: FIFO / stack-lru", "Stack: stack-lru / OPT",
              "Code: FIFO / LRU"]
    rows = []
    for name, path in lab.programs.items():
        heap = lab.sweep("heap", "fifo,lru", "10,40,160", "--gc", "off", path)
        stack = lab.sweep("stack", "fifo,stack-lru,opt", "10%,25%,50%", "--gc", "off", path)
        code = lab.sweep("code", "fifo,lru", "10%,25%,50%", "--gc", "off", path)
        rows.append([name, mean_ratio(heap, "fifo", "lru"), mean_ratio(stack, "fifo", "stack-lru"),
                     mean_ratio(stack, "stack-lru", "opt"), mean_ratio(code, "fifo", "lru")])
    plot("claims", header, rows, DOT_AXES + "set ylabel 'ratio of faults'", DOTS)
    means = [mean(column) for column in list(zip(*rows))[1:]]
    publish("claims", "ratios", header, rows + [["**Geometric mean**", *means]])


def defaults(lab):
    cases = {
        "Code": ("code", "all", "10%,25%,50%"),
        "Heap, nursery 1/2 of the frames": ("heap", "all", "32", "--nursery", "64K"),
        "Heap, nursery 1/8 of the frames": ("heap", "all", "32", "--nursery", "16K"),
    }
    sweeps = [[lab.sweep(*case, path) for path in lab.programs.values()] for case in cases.values()]
    policies = policy_names(lab.mtvm)[:-1]
    rows = [[policy] + [mean(mean_ratio(faults, policy, "opt") for faults in case)
                        for case in sweeps] for policy in policies]
    header = ["Policy", *cases]
    plot("defaults", header, [row for row in rows if max(row[1:]) < 2.5],
         DOT_AXES + "set ylabel 'faults / OPT'\nset yrange [1:2.5]", DOTS)
    publish("defaults", "faults", header, rows)

    timed = [ROOT / f"benchmarks/programs/{name}.scm"
             for name in ("compiler", "interpreter", "parser", "rewriter", "trees")]
    def seconds(space, policy):
        return mean(lab.cpu_seconds("--heap-policy", "fifo", "--code-policy", "fifo",
                                    f"--{space}-policy", policy, path) for path in timed)
    plain = seconds("heap", "fifo")
    publish("defaults", "times", ["Policy", "On code", "On the heap"],
            [[policy] + [seconds(space, policy) / plain for space in ("code", "heap")]
             for policy in ("clock", "dll-lru")])


def fft(lab):
    output = lab.run("run", "--heap-frames", "32", "examples/fft.scm", "measure").output
    if output.count(" agree") != 2:
        raise Failure(output)
    rows = [[name, *map(int, figures)] for name, *figures in
            re.findall(r"(\S+): (\d+) accesses, (\d+) faults, (\d+) ms", output)]
    publish("fft", "costs", ["Method", "Heap accesses", "Faults", "Stall, ms"], rows)
    methods = [row[0] for row in rows]
    curves = [lab.sweep("heap", "clock", "2-512:x2", "examples/fft.scm", name) for name in methods]
    plot("fft", ["frames", *methods],
         [[frames] + [curve[frames]["clock"] for curve in curves] for frames in curves[0]],
         "set logscale x 2\nset logscale y\nset format y '%.0f'\nset xlabel 'heap frames'\n"
         "set ylabel 'faults'", "1:{0} with linespoints pointtype 2*{0} linewidth 1.6")


def forth(lab):
    result = lab.run("run", "--access-cost", "16@80MHz", "examples/forth.scm", "measure")
    rows = [[name, float(reads), float(ceiling), float(accesses), round(5000 / float(accesses))]
            for name, reads, ceiling, accesses in re.findall(
                r"(.*): \d+ in \d+ words, (\S+) reads a word, at most (\S+) .*mtvm: (\S+)",
                result.output)]
    publish("forth", "words", ["Program", "Reads a word", "Ceiling, million words a second",
                               "mtvm's accesses a word",
                               "Ceiling on mtvm, thousand words a second"], rows)
    plot("forth", ["program", "indirect-threaded", "direct-threaded"],
         [[one[0].split(",")[0], one[2], other[2]] for one, other in zip(rows[::2], rows[1::2])],
         "set style data histograms\nset style fill solid\nset yrange [0:5]\n"
         "set ylabel 'ceiling, million words a second'\n"
         "set arrow from graph 0, first 1.7 to graph 1, first 1.7 nohead dashtype 2 front\n"
         "set label 'reckoned: 1.7' at graph 0.01, first 1.85", "{0}:xtic(1)")

    rows = []
    for name in ("forth", "metacircular", "queens", "ray-tracer", "search", "trees"):
        errors = lab.run("run", "--access-cost", "16@80MHz", lab.programs[name]).errors
        rate, accesses = re.search(r"ceiling: (\S+) .* at (\S+) accesses", errors).groups()
        rows.append([name, float(accesses), int(rate.replace(",", "")) / 1e6])
    publish("forth", "instructions",
            ["Program", "Accesses an instruction", "Ceiling, million instructions a second"], rows)


def anomaly(lab):
    """Finds the steepest rise in each of many FIFO curves, and plots the steepest of all."""
    rises = []
    for name, size, nursery in product(("differentiate", "fft", "metacircular", "search"),
                                       ("256", "512", "1K"), ("4M", "16K", "4K")):
        settings = f"--page-size {size} --nursery {nursery}"
        rows = json.loads(lab.run("sweep", "--json", "--space", "all", *settings.split(), "--policy",
                                  "fifo", "--frames", "2-64", f"examples/{name}.scm").output)
        for space, curve in groupby(rows, itemgetter("space")):
            steepest = max((more["faults"] / fewer["faults"], name, space, settings, fewer["frames"],
                            fewer["faults"], more["faults"]) for fewer, more in pairwise(curve))
            rises.append(steepest)
    curves = len(rises)
    rises = sorted((rise for rise in rises if rise[0] > 1), reverse=True)
    if not rises:
        raise Failure("no example shows the anomaly any more")
    rewrite("anomaly", "count", f"{len(rises)} of these {curves} curves rise somewhere. "
            "The steepest rises:\n")
    publish("anomaly", "rises",
            ["Program", "Space", "Settings", "Frames", "Faults", "With one frame more"],
            [rise[1:] for rise in rises[:6]])
    _, name, space, settings, frames, _, _ = rises[0]
    sweep = (f"sweep --space {space} {settings} --policy fifo,lru "
             f"--frames {max(frames - 3, 2)}-{frames + 4}")
    result = lab.run(*sweep.split(), "--plot", PAGES / "anomaly.svg", f"examples/{name}.scm")
    rewrite("anomaly", "command",
            f"```console\n$ mtvm {sweep} examples/{name}.scm\n...\n{result.output}```\n")


EXPERIMENTS = {function.__name__: function for function in (claims, defaults, fft, forth, anomaly)}


def main(options):
    with tempfile.TemporaryDirectory() as directory:
        lab = Lab(options.mtvm, Path(directory))
        for name in options.names or EXPERIMENTS:
            EXPERIMENTS[name](lab)


command = Command("experiments", __doc__)
command.add_names("experiment", EXPERIMENTS)
command.start(main)
