"""Times mtvm beside Guile's VM on the benchmark programs, and prints Markdown tables.

Each figure is the best of several runs of a whole process. mtvm's time includes compiling the
program; Guile's and Chez's do not. A run counts only if it prints the program's expected output,
which follows the line ";; Output:" in its source.
"""

import argparse
import hashlib
import json
import os
import platform
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
SUITES = {"programs": "Programs used in tuning", "held-out": "Held-out programs"}
CPU_LIMIT_SECONDS = 120


@dataclass
class Program:
    path: Path

    def __post_init__(self):
        self.name = self.path.stem
        source = self.path.read_text()
        self.key = f"{self.name}-{hashlib.sha256(source.encode()).hexdigest()[:12]}"
        comments = source.partition("\n;; Output:\n")[2]
        self.expected = [line[3:] for line in comments.splitlines()]
        if not self.expected:
            sys.exit(f"{self.path} does not end with its expected output")


@dataclass
class Command:
    words: list
    environment: dict = field(default_factory=dict)
    repl_input: Path | None = None


class Failure(Exception):
    pass


def run_once(command, expected, cpu_time):
    """Returns the seconds that the command took, in an empty working directory."""
    with (tempfile.TemporaryDirectory() as directory,
          tempfile.TemporaryFile("w+", errors="replace") as output,
          tempfile.TemporaryFile("w+", errors="replace") as errors,
          open(command.repl_input or os.devnull) as source):
        environment = os.environ | command.environment
        start = time.perf_counter()
        process = subprocess.Popen(command.words, stdin=source, stdout=output, stderr=errors,
                                   cwd=directory, env=environment)
        resource.prlimit(process.pid, resource.RLIMIT_CPU, (CPU_LIMIT_SECONDS,) * 2)
        _, status, usage = os.wait4(process.pid, 0)
        elapsed = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        lines = output.read().splitlines()
        if command.repl_input:  # The REPL also prints the values of top-level expressions.
            lines = [line for line in lines if line in expected]
        if process.returncode != 0 or lines != expected:
            raise Failure(f"status {process.returncode}, printed {lines[:8]}, expected {expected}\n"
                          + errors.read()[-600:])
    return usage.ru_utime + usage.ru_stime if cpu_time else elapsed


class Bench:
    def __init__(self, options):
        self.options = options
        self.mtvm = [options.mtvm.resolve()]
        self.cache = options.cache.resolve()
        self.cache.mkdir(parents=True, exist_ok=True)
        self.saved_path = self.cache / ("peers-cpu.json" if options.cpu else "peers-wall.json")
        self.saved = json.loads(self.saved_path.read_text()) if self.saved_path.exists() else {}
        self.failed = False

    def compiled(self, name, make_command):
        """Returns the cached file of this name, running the command that writes it if need be."""
        path = self.cache / name
        if not path.exists():
            result = subprocess.run(make_command(path), capture_output=True, text=True)
            if result.returncode != 0:
                path.unlink(missing_ok=True)
                raise Failure(result.stderr[-600:])
        return path

    def command(self, system, program):
        if system in ("guile", "jit"):
            code = self.compiled(f"{program.key}.go",
                                 lambda path: ["guild", "compile", "-O3", "-o", path, program.path])
            return Command(["guile", "-c", "(load-compiled (cadr (command-line)))", code],
                           {"GUILE_JIT_THRESHOLD": "-1"} if system == "guile" else {})
        if system == "chez":
            code = self.compiled(f"{program.key}.so",
                                 lambda path: ["chezscheme", "--script", HERE / "chez/compile.ss",
                                               HERE / "chez/prelude.ss", program.path, path])
            return Command(["chezscheme", "--script", code])
        if system == "repl":
            return Command(self.mtvm, repl_input=program.path)
        flags = {"mtvm": [], "stats": ["--stats"], "lru": ["--policy", "dll-lru"]}[system]
        return Command([*self.mtvm, "run", *flags, program.path])

    def best_time(self, label, make_command, expected, repeat):
        """Returns None, after a message, if a run fails."""
        try:
            command = make_command()
            return min(run_once(command, expected, self.options.cpu) for _ in range(repeat))
        except Failure as failure:
            print(f"FAILED {label}: {failure}", file=sys.stderr)
            self.failed = True
            return None

    def time(self, system, program):
        label = f"{system} {program.key}"
        if self.options.reuse and label in self.saved:
            return self.saved[label]
        seconds = self.best_time(label, lambda: self.command(system, program), program.expected,
                                 self.options.repeat)
        if seconds and system in ("guile", "jit", "chez"):
            self.saved[label] = seconds
            self.saved_path.write_text(json.dumps(self.saved, indent=1))
        return seconds


def ratio(numerator, denominator):
    return numerator / denominator if numerator and denominator else None


def figure(value, digits=2):
    return "failed" if value is None else f"{value:.{digits}f}"


def print_row(*cells):
    print(f"| {cells[0]:<18} | " + " | ".join(f"{cell:>8}" for cell in cells[1:]) + " |",
          flush=True)


def print_heading(title, *columns):
    print(f"\n### {title}\n")
    print_row(*columns)
    print("|---" + "|--:" * (len(columns) - 1) + "|")


# A column of ratios for each system: its heading, and whose times are divided.
RATIOS = {
    "mtvm": ("mtvm speed", "guile", "mtvm"),
    "jit": ("Guile JIT speed", "guile", "jit"),
    "chez": ("Chez speed", "guile", "chez"),
    "repl": ("REPL speed", "guile", "repl"),
    "stats": ("`--stats` cost", "stats", "mtvm"),
    "lru": ("`dll-lru` cost", "lru", "mtvm"),
}


def report_suite(bench, title, programs, systems):
    columns = [RATIOS[system] for system in systems]
    print_heading(title, "Program", "Guile VM, s", "mtvm, s", *(column[0] for column in columns))
    rows = []
    for program in programs:
        seconds = {system: bench.time(system, program) for system in ["guile", *systems]}
        rows.append([ratio(seconds[above], seconds[below]) for _, above, below in columns])
        print_row(program.name, figure(seconds["guile"], 3), figure(seconds["mtvm"], 3),
                  *map(figure, rows[-1]))
    for name, summarise in (("Geometric mean", statistics.geometric_mean),
                            ("Lowest", min), ("Highest", max)):
        print_row(f"**{name}**", "", "",
                  *(figure(summarise(column) if all(column) else None) for column in zip(*rows)))


def generate_program(path, lines):
    """Writes a program of about this many lines that runs each of its procedures once."""
    parts = ["(import (scheme base) (scheme write))\n(define total 0)\n"
             "(define data (list 1 (string->symbol \"other\") 2))\n"]
    total = 0
    for i in range(lines // 10):
        label = f"label {i}"
        parts.append(f"""\
(define (step-{i} start items)
  (let loop ((rest items) (sum start))
    (cond ((null? rest) (modulo (+ sum {i}) 1000003))
          ((pair? (car rest)) (loop (cdr rest) (step-{i // 2} sum (car rest))))
          ((symbol? (car rest))
           (case (car rest)
             ((tag-{i}) (loop (cdr rest) (* sum 2)))
             (else (loop (cdr rest) (+ sum (string-length "{label}"))))))
          (else (loop (cdr rest) (apply + sum (map (lambda (n) (* n (car rest))) '(1 2))))))))
(set! total (step-{i} total data))
""")
        total = (total + 3 + len(label) + 6 + i) % 1000003
    path.write_text("".join(parts) + f"(display total)\n;; Output:\n;; {total}\n")
    return Program(path)


def report_loading(bench):
    def start_up(*words):
        return bench.best_time(f"start-up of {words[0]}", lambda: Command([*words, "(display 1)"]),
                               ["1"], 20 * bench.options.repeat)

    guile = start_up("guile", "-c")
    rows = {"Guile: start-up and exit of `(display 1)`": guile,
            "mtvm: start-up and exit of `(display 1)`": start_up(*bench.mtvm, "-e")}
    for lines in (10_000, 100_000):
        program = generate_program(bench.cache / f"lines-{lines}.scm", lines)
        rows[f"mtvm: load, compile and run {lines:,} lines"] = bench.time("mtvm", program)
    print_heading("Start-up and loading", "What", "ms", "Guile start-ups")
    for name, seconds in rows.items():
        print_row(name, figure(seconds and seconds * 1000, 1), figure(ratio(seconds, guile)))


def first_line(command):
    return subprocess.getoutput(command).splitlines()[0].strip()


def describe_machine():
    processor = first_line("sed -n 's/^model name.*: //p' /proc/cpuinfo; uname -m")
    return f"{processor}, {os.cpu_count()} cores, {platform.system()}"


def print_method(options):
    peers = first_line("guile --version")
    if "chez" in options.extras:
        peers += ", Chez Scheme " + first_line("chezscheme --version")
    print(f"{describe_machine()}; {peers}.\n"
          f"{'CPU' if options.cpu else 'Wall'} time, best of {options.repeat}"
          f"{', with saved times for the peers' if options.reuse else ''}. "
          "A speed is Guile's VM's time divided by the system's;\n"
          "a cost is the time divided by that of mtvm with default options.")


def add_mtvm_option(parser):
    parser.add_argument("--mtvm", type=Path, metavar="FILE",
                        help="measure this binary instead of building build/mtvm")


def find_mtvm(options):
    """The binary to measure, built if none was given."""
    if not options.mtvm and subprocess.run([ROOT / "scripts/build"]).returncode != 0:
        sys.exit(1)
    mtvm = (options.mtvm or ROOT / "build/mtvm").resolve()
    if not os.access(mtvm, os.X_OK):
        sys.exit(f"cannot run {mtvm}")
    return mtvm


def parse_options():
    extras = [*list(RATIOS)[1:], "loading"]
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="PROGRAM",
                        help=f"a program's name, or a suite: {', '.join(SUITES)} (default: all)")
    parser.add_argument("--with", dest="extras", action="append", choices=extras, default=[],
                        help="also measure Guile's JIT, Chez, the programs piped into the REPL, "
                             "--stats, --policy dll-lru, or start-up and loading; may be repeated")
    parser.add_argument("--all", dest="extras", action="store_const", const=extras,
                        help="measure all of those")
    parser.add_argument("--only-loading", action="store_true", help="run no benchmark programs")
    parser.add_argument("--repeat", type=int, default=3, metavar="N", help="runs (default: 3)")
    parser.add_argument("--cpu", action="store_true", help="user and system time, not wall time")
    parser.add_argument("--reuse", action="store_true",
                        help="take Guile's and Chez's times from an earlier run, where there is one")
    add_mtvm_option(parser)
    parser.add_argument("--cache", type=Path, default=ROOT / "build/bench", metavar="FOLDER",
                        help="for the peers' compiled programs and times (default: build/bench)")
    options = parser.parse_args()
    if options.repeat < 1:
        parser.error("--repeat must be at least 1")
    known = {*SUITES, *(path.stem for suite in SUITES for path in (HERE / suite).glob("*.scm"))}
    for name in set(options.names) - known:
        parser.error(f"no program or suite is named {name}")
    return options


def main():
    options = parse_options()
    options.mtvm = find_mtvm(options)
    bench = Bench(options)
    print_method(options)
    systems = [system for system in RATIOS if system == "mtvm" or system in options.extras]
    for suite, title in SUITES.items():
        programs = [Program(path) for path in sorted((HERE / suite).glob("*.scm"))
                    if not options.names or {suite, path.stem} & set(options.names)]
        if programs and not options.only_loading:
            report_suite(bench, title, programs, systems)
    if options.only_loading or "loading" in options.extras:
        report_loading(bench)
    return int(bench.failed)


if __name__ == "__main__":
    sys.exit(main())
