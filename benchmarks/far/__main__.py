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
SCATTERED = ["graph-search", "hash-table", "inverted-index", "hash-join", "search-tree",
             "page-rank", "sort-records"]
HELD_OUT = sorted(f"held-out/{path.stem}" for path in HERE.glob("held-out/*.scm"))
GROUPS = {"Orderly": ORDERLY, "Scattered": SCATTERED, "Held out": HELD_OUT}
RACK, CITY = ("--delay", "0.0002"), ("--delay", "0.001")  # A node's options, for each link.
GIGABIT = (*RACK, "--bandwidth", "1Gbit")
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
    def node(self, link=()):
        with running(self.options.mtvm, "serve", "--listen", "tcp://127.0.0.1:0", "--quota", "16G",
                     *link, stderr=subprocess.DEVNULL) as process:
            yield process, process.stdout.readline().split()[-1]

    def run(self, name, arguments, memory, nodes=0, link=(), flags=()):
        with contextlib.ExitStack() as stack:
            words = [self.options.mtvm, "run", "--memory", f"{memory * 1024:.0f}K",
                     "--max-heap", "32G", "--native", self.options.native, *flags]
            if nodes:
                stores = [stack.enter_context(self.node(link))[1] for _ in range(nodes)]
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

    def slowdown(self, name, size, share=1 / 4, **settings):
        local = self.local(name, size)
        far = self.best(name, [size], size * share, nodes=1, **settings)
        if far.output != local.output:
            raise Failure(f"{name} printed {far.output!r}, but {local.output!r} when all local")
        return far.wall_seconds / local.wall_seconds

    def waits_and_pages(self, name, size, flags=(), **settings):
        with tempfile.NamedTemporaryFile() as record:
            self.run(name, [size], size / 4, flags=["--stats-json", record.name, *flags],
                     **settings)
            spaces = json.loads(Path(record.name).read_text())["spaces"].values()
        return (sum(space["waits"] for space in spaces),
                sum(space["demand_reads"] + space["read_ahead"] for space in spaces))

    def chosen(self, names):
        return [name for name in names if name in (self.options.programs or names)]


def print_means(label, rows, blank_columns):
    if len(rows) > 1:
        print_row(f"**{label}, geometric mean**", *[""] * blank_columns,
                  *(figure(statistics.geometric_mean(column)) for column in zip(*rows)))


def report_groups(bench, groups, measure):
    """`measure` gives a program's cells, and then the ratios that follow them and are averaged."""
    all_rows, cells = [], []
    for label, names in groups.items():
        rows = []
        for name in bench.chosen(names):
            cells, ratios = measure(name)
            rows.append(ratios)
            print_row(Path(name).name, *cells, *map(figure, ratios))
        print_means(label, rows, len(cells))
        all_rows += rows
    if len(groups) > 1:
        print_means("All", all_rows, len(cells))


def report_slowdowns(bench, title, groups, columns):
    """`columns` has each one's heading, and its settings for `Bench.slowdown`."""
    size = bench.scaled(512)
    print_heading(f"{title}, {size} MiB of live data: time against all-local", "Program",
                  "All local, s", *columns)
    report_groups(bench, groups, lambda name: (
        [figure(bench.local(name, size).wall_seconds)],
        [bench.slowdown(name, size, **settings) for settings in columns.values()]))


def report_programs(bench):
    report_slowdowns(bench, "A quarter local", GROUPS,
                     {"Loopback": {}, "+0.2 ms": {"link": RACK}, "+1 ms": {"link": CITY}})


def report_tenth(bench):
    report_slowdowns(bench, "A tenth local", {"Orderly": ORDERLY}, {"Loopback": {"share": 0.1}})


def report_link(bench):
    report_slowdowns(bench, "A quarter local, 1 Gbit/s and +0.2 ms", {"Orderly": ORDERLY},
                     {"`--compress off`": {"link": GIGABIT, "flags": ["--compress", "off"]},
                      "Default": {"link": GIGABIT}})


def report_waits(bench):
    size = bench.scaled(512)

    # Without run-ahead the counts are the same with any store, so that run takes the quickest.
    def measure(name):
        waits_off, pages_off = bench.waits_and_pages(
            name, size, ["--store", "memory", "--run-ahead", "off"])
        waits, pages = bench.waits_and_pages(name, size, nodes=1, link=RACK)
        return [f"{waits_off:,}", f"{waits:,}"], [waits_off / waits, pages / pages_off]

    print_heading(f"Waits with a quarter of {size} MiB local, +0.2 ms", "Program",
                  "`--run-ahead off`", "Default", "Times fewer", "Pages read, times as many")
    report_groups(bench, {"Scattered": SCATTERED, "Held out": HELD_OUT}, measure)


def report_chain(bench):
    size = bench.scaled(64)
    off, default = (bench.best("shuffled-list", [size], size / 4, nodes=1, link=RACK,
                               flags=flags).wall_seconds for flags in (["--run-ahead", "off"], []))
    print_heading(f"One dependent chain, a quarter of {size} MiB local, +0.2 ms", "Program",
                  "`--run-ahead off`, s", "Default, s", "Ratio")
    print_row("shuffled-list", *map(figure, (off, default, default / off)))


def report_marking(bench):
    print_heading("One collection of a heap with a scattered list", "List", "Other data, MiB",
                  "`--memory`", "Store", "Fetches for each page", "Pause, s")

    def report(shape, size, others, memory, store, **settings):
        size, memory = bench.scaled(size), bench.scaled(memory)
        result = bench.run("scattered", [size, shape, others], memory, **settings)
        live_bytes, fetched, pause = figures(result)[0]
        print_row(f"{size} MiB, {shape}", size * others, f"{memory}M", store,
                  figure(fetched * PAGE / live_bytes), figure(pause))

    report("sorted", 152, 9, 1024, "A file")
    with redis_peer.server() as port:
        report("sorted", 8, 15, 32, "Redis", flags=["--store", f"redis://127.0.0.1:{port}"])
    report("shuffled", 8, 15, 32, "Three nodes, +0.2 ms", nodes=3, link=RACK)


def report_transfer(bench):
    size = bench.scaled(256)

    def pages_per_second(order):
        runs = [figures(bench.run("touch", [size, order], size / 8, nodes=1,
                                  flags=["--run-ahead", "off"]))[0]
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
    "tenth": report_tenth,
    "waits": report_waits,
    "chain": report_chain,
    "link": report_link,
    "marking": report_marking,
    "transfer": report_transfer,
    "cold": lambda bench: report_cold_data(bench, 1024, 6144, 64, nodes=1),
    "scaling": report_scaling,
    "idle": report_idle,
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
command.add_argument("--program", dest="programs", action="append", metavar="NAME",
                     choices=ORDERLY + SCATTERED + HELD_OUT,
                     help="only this program; may be repeated")
command.add_argument("--quick", dest="scale", action="store_const", const=1 / 4, default=1,
                     help="a quarter of the data; the nursery then crowds local memory")
command.add_argument("--native", choices=["on", "off"], default="on", help="mtvm's option")
command.add_repeat(1)
command.start(main)
