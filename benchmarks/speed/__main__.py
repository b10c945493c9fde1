"""Times mtvm beside Chez Scheme on the benchmark programs, and prints Markdown tables.

A program times itself, so no system's start-up or compiling beforehand counts, but mtvm's
translation to native code does. It is run again and again in one process for at least half a second, and a figure is the time of one round in the best of several
such runs. A run counts only if every round prints the program's expected output, which follows the
line ";; Output:" in its source.
"""

import json
import statistics
import sys

from benchmarks.harness import peers
from benchmarks.harness.command import Command
from benchmarks.harness.process import ROOT, Failure, fastest, run
from benchmarks.harness.tables import describe_machine, figure, print_heading, print_row
from benchmarks.speed.program import LEAST_SECONDS, Program, generate_program

SUITES = {"classic-held-out": "Classic programs, held out",
          "classic": "Classic programs used in tuning",
          "held-out": "Held-out programs",
          "programs": "Programs used in tuning"}
PEERS = ("guile", "jit", "chez")
MTVM_FLAGS = {"mtvm": [], "switch": ["--native", "off"], "stats": ["--stats"], "lru": ["--policy", "dll-lru"]}


class Bench:
    def __init__(self, options):
        self.options = options
        self.saved_path = peers.cached("peers-cpu.json" if options.cpu else "peers-wall.json")
        self.saved = json.loads(self.saved_path.read_text()) if self.saved_path.exists() else {}
        self.failed = False

    def run(self, system, source):
        environment = {"BENCHMARK_CLOCK": "cpu" if self.options.cpu else "wall"}
        if system == "guile":
            return run(*peers.guile_command(source), environment=environment | peers.NO_JIT)
        if system == "jit":
            return run(*peers.guile_command(source), environment=environment)
        if system == "chez":
            return run(*peers.chez_command(source), environment=environment)
        if system == "repl":
            return run(self.options.mtvm, standard_input=source, environment=environment)
        return run(self.options.mtvm, "run", *MTVM_FLAGS[system], source, environment=environment)

    def seconds_for_round(self, system, program, source):
        """Only the REPL needs more than one process, since it runs a single round in each."""
        rounds, seconds = 0, 0.0
        while seconds < LEAST_SECONDS:
            output = self.run(system, source).output
            more_rounds, more_seconds = program.measurement(output, is_repl=system == "repl")
            rounds += more_rounds
            seconds += more_seconds
        return seconds / rounds

    def time(self, system, program):
        """Returns None, after a message, if a run fails."""
        source = program.at_top_level() if system == "repl" else program.repeating()
        label = f"{system} {peers.version_key(source)}"
        if self.options.reuse and label in self.saved:
            return self.saved[label]
        try:
            seconds = min(self.seconds_for_round(system, program, source)
                          for _ in range(self.options.repeat))
        except Failure as failure:
            print(f"FAILED {system} {program.name}: {failure}", file=sys.stderr)
            self.failed = True
            return None
        if system in PEERS:
            self.saved[label] = seconds
            self.saved_path.write_text(json.dumps(self.saved, indent=1))
        return seconds


def ratio(numerator, denominator):
    return numerator / denominator if numerator and denominator else None


# The column of ratios for each system: a heading, and whose times are divided.
RATIOS = {
    "mtvm": ("mtvm speed", "chez", "mtvm"),
    "switch": ("`--native off` speed", "chez", "switch"),
    "guile": ("Guile VM speed", "chez", "guile"),
    "jit": ("Guile JIT speed", "chez", "jit"),
    "repl": ("REPL cost", "repl", "mtvm"),
    "stats": ("`--stats` cost", "stats", "mtvm"),
    "lru": ("`dll-lru` cost", "lru", "mtvm"),
}


def report_suite(bench, title, programs, systems):
    columns = [RATIOS[system] for system in systems]
    print_heading(title, "Program", "Chez, s", "mtvm, s", *(column[0] for column in columns))
    rows = []
    for program in programs:
        seconds = {system: bench.time(system, program) for system in ["chez", *systems]}
        rows.append([ratio(seconds[above], seconds[below]) for _, above, below in columns])
        print_row(program.name, figure(seconds["chez"], 3), figure(seconds["mtvm"], 3),
                  *map(figure, rows[-1]))
    for name, summarise in (("Geometric mean", statistics.geometric_mean),
                            ("Lowest", min), ("Highest", max)):
        print_row(f"**{name}**", "", "",
                  *(figure(summarise(column) if all(column) else None) for column in zip(*rows)))


def report_loading(options):
    """These times are of whole processes."""
    def best_seconds(repeat, check, *words):
        def once():
            result = run(*words)
            check(result.output.splitlines())
            return result

        return fastest(repeat, once, options.cpu).seconds(options.cpu)

    def start_up(*words):
        def check(lines):
            if lines != ["1"]:
                raise Failure(f"{words[0]} printed {lines}")

        return best_seconds(20 * options.repeat, check, *words, "(display 1)")

    guile = start_up("guile", "-c")
    rows = {"Guile: start-up and exit of `(display 1)`": guile,
            "mtvm: start-up and exit of `(display 1)`": start_up(options.mtvm, "-e")}
    for lines in (10_000, 100_000):
        program = generate_program(peers.cached(f"lines-{lines}.scm"), lines)
        rows[f"mtvm: load, compile and run {lines:,} lines"] = best_seconds(
            options.repeat, program.check, options.mtvm, "run", program.path)
    print_heading("Start-up and loading", "What", "ms", "Guile start-ups")
    for name, seconds in rows.items():
        print_row(name, figure(seconds * 1000, 1), figure(ratio(seconds, guile)))


def print_method(options):
    versions = [peers.chez_version(), peers.guile_version()]
    print(f"{describe_machine()}; {', '.join(versions)}.\n"
          f"{'CPU' if options.cpu else 'Wall'} time of one round, without start-up or "
          f"compilation, best of {options.repeat} runs"
          f"{', with saved times for the peers' if options.reuse else ''}.\n"
          "A speed is Chez's time divided by the system's;\n"
          "a cost is the time divided by that of mtvm with default options.")


def sources(suite):
    return sorted((ROOT / "benchmarks" / suite).glob("*.scm"))


def main(options):
    bench = Bench(options)
    print_method(options)
    systems = [system for system in RATIOS if system == "mtvm" or system in options.extras]
    for suite, title in SUITES.items():
        programs = [Program(path) for path in sources(suite)
                    if not options.names or {suite, path.stem} & set(options.names)]
        if programs and not options.only_loading:
            report_suite(bench, title, programs, systems)
    if options.only_loading or "loading" in options.extras:
        report_loading(options)
    return int(bench.failed)


EXTRAS = [*list(RATIOS)[1:], "loading"]
command = Command("bench", __doc__)
command.add_names("program", {*SUITES, *(path.stem for suite in SUITES for path in sources(suite))},
                  f"a program's name, or a suite: {', '.join(SUITES)} (default: all)")
command.add_argument("--with", dest="extras", action="append", choices=EXTRAS, default=[],
                     help="also measure --native off, Guile's VM or JIT, the programs piped into "
                          "the REPL, --stats, --policy dll-lru, or start-up and loading; may be repeated")
command.add_argument("--all", dest="extras", action="store_const", const=EXTRAS,
                     help="measure all of those")
command.add_argument("--only-loading", action="store_true", help="run no benchmark programs")
command.add_argument("--reuse", action="store_true",
                     help="take Guile's and Chez's times from an earlier run, where there is one")
command.add_repeat(3)
command.add_cpu()
command.start(main)
