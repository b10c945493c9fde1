"""Measures mtvm with its heap on memory nodes over loopback TCP, and prints Markdown tables.

Each run has nodes of its own. A run counts only if it prints what the program prints with all its
data local.
"""

import contextlib
import json
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from benchmarks.far import redis_peer
from benchmarks.harness.command import Command
from benchmarks.harness.process import Failure, fastest, run, running
from benchmarks.harness.tables import describe_machine, figure, print_heading, print_row

HERE = Path(__file__).resolve().parent
ORDERLY = ["pipeline", "merge-sort", "tree", "word-count", "alignment", "matrix"]
RANDOM = ["graph-search", "hash-table"]
MIB = 1 << 20
PAGE = 4096
ALL_LOCAL = 16384  # --memory, in MiB


def figures(result):
    """The output's lines, each a list of numbers and true checks."""
    return [json.loads(line.translate(str.maketrans("( )", "[,]")).replace("#t", "true"))
            for line in result.output.splitlines()]


class Bench:
    def __init__(self, options):
        self.options = options
        self.local_runs = {}

    def scaled(self, mebibytes):
        return max(1, round(mebibytes * self.options.scale))

    @contextlib.contextmanager
    def node(self, delay=0):
        with running(self.options.mtvm, "serve", "--listen", "tcp://127.0.0.1:0", "--quota", "16G",
                     *(["--delay", delay] if delay else []), stderr=subprocess.DEVNULL) as process:
            yield process, process.stdout.readline().split()[-1]

    def run(self, name, arguments, memory, nodes=0, delay=0, flags=()):
        with contextlib.ExitStack() as stack:
            words = [self.options.mtvm, "run", "--memory", f"{memory * 1024:.0f}K",
                     "--max-heap", "32G", *flags]
            if nodes:
                stores = [stack.enter_context(self.node(delay))[1] for _ in range(nodes)]
                words += ["--store", ",".join(stores)]
            result = run(*words, HERE / f"{name}.scm", *arguments)
        if "#f" in result.output:  # That is how the programs report a check that fails.
            raise Failure(f"{name} failed, with output {result.output!r}")
        return result

    def best(self, *arguments, **settings):
        return fastest(self.options.repeat, lambda: self.run(*arguments, **settings))

    def local(self, name, size):
        if (name, size) not in self.local_runs:
            self.local_runs[name, size] = self.best(name, [size], ALL_LOCAL)
        return self.local_runs[name, size]

    def slowdown(self, name, size, share, delay=0):
        local = self.local(name, size)
        far = self.best(name, [size], size * share, nodes=1, delay=delay)
        if far.output != local.output:
            raise Failure(f"{name} printed {far.output!r}, but {local.output!r} when all local")
        return far.wall_seconds / local.wall_seconds

    def chosen(self, names):
        return [name for name in names if name in (self.options.programs or names)]


def report_slowdowns(bench, title, names, settings):
    """Each setting is a column: its heading, the share of the data that is local, and a delay."""
    size = bench.scaled(512)
    print_heading(f"{title}, {size} MiB of live data: time against all-local", "Program",
                  "All local, s", *(heading for heading, _, _ in settings))
    rows = []
    for name in bench.chosen(names):
        rows.append([bench.slowdown(name, size, share, delay) for _, share, delay in settings])
        print_row(name, figure(bench.local(name, size).wall_seconds), *map(figure, rows[-1]))
    if rows:
        print_row("**Geometric mean**", "",
                  *(figure(statistics.geometric_mean(column)) for column in zip(*rows)))


SHARES = [("25% local", 0.25, 0), ("10% local", 0.10, 0)]
DELAYS = [("25% local, +0.2 ms", 0.25, 0.0002), ("25% local, +1 ms", 0.25, 0.001)]


def report_programs(bench):
    report_slowdowns(bench, "Orderly programs", ORDERLY, SHARES)


def report_random(bench):
    report_slowdowns(bench, "Random access", RANDOM, SHARES)


def report_delay(bench):
    report_slowdowns(bench, "Orderly programs, longer round trips", ORDERLY, DELAYS)
    report_slowdowns(bench, "Random access, longer round trips", RANDOM, DELAYS)


def report_traffic(bench):
    size = bench.scaled(512)
    print_heading(f"Traffic with 25% of {size} MiB local", "Program", "Read, MiB", "Written, MiB",
                  "Demand reads")
    for name in bench.chosen(ORDERLY + RANDOM):
        with tempfile.NamedTemporaryFile() as record:
            bench.run(name, [size], size / 4, nodes=1, flags=["--stats-json", record.name])
            spaces = json.loads(Path(record.name).read_text())["spaces"].values()
        reads, writes, waits = (sum(space[key] for space in spaces)
                                for key in ("reads", "writes", "demand_reads"))
        print_row(name, reads * PAGE // MIB, writes * PAGE // MIB, waits)


def report_transfer(bench):
    size = bench.scaled(256)

    def pages_per_second(order):
        runs = [figures(bench.run("touch", [size, order], size / 8, nodes=1))[0]
                for _ in range(bench.options.repeat)]
        return max(pages / seconds for seconds, pages, _ in runs)

    blocking, *pipelined = redis_peer.gets_per_second(size * MIB // PAGE, PAGE, [1, 16, 64, 256])
    pipelined = max(pipelined)
    faults, scan = pages_per_second("random"), pages_per_second("in-order")
    print_heading(f"Pages of 4 KiB, from {size} MiB", "What", "mtvm", "Redis", "Ratio")
    print_row("One demand fault or blocking `GET`, µs",
              *map(figure, (1e6 / faults, 1e6 / blocking, blocking / faults)))
    print_row("Sequential scan or pipelined `GET`s, GB/s",
              *map(figure, (scan * PAGE / 1e9, pipelined * PAGE / 1e9, scan / pipelined)))


def report_cold_data(bench, size, churn, memory, nodes):
    size, churn, memory = bench.scaled(size), bench.scaled(churn), max(32, bench.scaled(memory))
    result = bench.run("cold", [size, churn], memory, nodes=nodes)
    majors, on_nodes, fetched, pauses, heaps = zip(*figures(result)[:2])
    print_heading(f"{size} MiB of cold data and {churn} MiB that comes and goes, "
                  f"`--memory {memory}M`, {nodes} node{'s' * (nodes > 1)}",
                  "What", "Building, and the first half", "The second half")
    print_row("Major collections", *majors)
    print_row("Of those, marked on nodes", *on_nodes)
    print_row(f"Pages that they fetched; {size * MIB // PAGE} are cold", *fetched)
    print_row("Longest pause, ms", *(figure(pause * 1000, 1) for pause in pauses))
    print_row("Largest heap, MiB", *(heap // MIB for heap in heaps))
    promised = memory + 24 + max(heaps) * (48 / PAGE + 0.025) / MIB
    print(f"\nThe run takes {result.wall_seconds:.1f} s. "
          f"Its peak RSS is {result.peak_rss / MIB:.0f} MiB, of a promised {promised:.0f}.")


def report_scaling(bench):
    small, memory = bench.scaled(200), bench.scaled(32)
    times = [bench.best("tree", [size], memory, nodes=1).wall_seconds
             for size in (small, 10 * small)]
    print_heading(f"Ten times the data, `--memory {memory}M`", "Program", f"{small} MiB, s",
                  f"{10 * small} MiB, s", "Ratio")
    print_row("tree", *map(figure, (*times, times[1] / times[0])))


def report_idle(bench):
    def cpu_seconds(process):
        tasks = Path(f"/proc/{process.pid}/task").glob("*/schedstat")
        return sum(int(task.read_text().split()[0]) for task in tasks) / 1e9

    quiet_seconds = 3
    with (bench.node() as (node, address),
          running(bench.options.mtvm, "--memory", "8M", "--heap-store", address, "-e",
                  "(begin (define data (iota 2000000)) (newline) (flush-output-port) (read-line))",
                  stdin=subprocess.PIPE) as client):
        client.stdout.readline()
        time.sleep(1)
        before = cpu_seconds(node)
        time.sleep(quiet_seconds)
        used = cpu_seconds(node) - before
    print_heading("An idle node", "What", "Figure")
    print_row("Share of a core, while it holds a quiet client's pages",
              f"{used / quiet_seconds:.3%}")


SECTIONS = {
    "programs": report_programs,
    "transfer": report_transfer,
    "cold": lambda bench: report_cold_data(bench, 1024, 6144, 64, nodes=1),
    "scaling": report_scaling,
    "idle": report_idle,
    "random": report_random,
    "traffic": report_traffic,
    "delay": report_delay,
    "huge": lambda bench: report_cold_data(bench, 8192, 2048, 256, nodes=3),
}


def main(options):
    print(f"{describe_machine()}. Wall time, best of {options.repeat}.")
    bench = Bench(options)
    for name in options.names or [name for name in SECTIONS if name != "huge"]:
        SECTIONS[name](bench)


command = Command("bench-far", __doc__)
command.add_names("section", SECTIONS,
                  f"{', '.join(SECTIONS)} (default: all but huge, which needs 12 GiB)")
command.add_argument("--program", dest="programs", action="append", choices=ORDERLY + RANDOM,
                     help="only this program; may be repeated")
command.add_argument("--quick", dest="scale", action="store_const", const=1 / 4, default=1,
                     help="a quarter of the data; the nursery then crowds local memory")
command.add_repeat(1)
command.start(main)
