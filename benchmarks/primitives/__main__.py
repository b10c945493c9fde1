"""Times each family of primitives beside Guile's VM, on small and large inputs.

A figure is the CPU time of one evaluation inside a loop, collections included. A row counts only if
both systems' results have the same digest. The cases are in this folder.
"""

import statistics
from pathlib import Path

from benchmarks.harness import peers
from benchmarks.harness.command import Command
from benchmarks.harness.process import Failure, run
from benchmarks.harness.tables import describe_machine, figure, print_heading, print_row

HERE = Path(__file__).resolve().parent
FAMILIES = {path.stem: path for path in sorted(HERE.glob("*.scm"))}


def measure(words, options):
    """Returns each case's best time and its digest."""
    environment = peers.NO_JIT | {"GC_MARKERS": "1",  # Guile's other threads would add CPU time.
                                  "SECONDS_FOR_EACH": "0.005" if options.quick else "0.03"}
    results = {}
    for _ in range(1 if options.quick else 3):
        for line in run(*words, environment=environment).output.splitlines():
            name, seconds, digest = line.split("\t")
            result = (float(seconds), digest)
            results[name] = min(results.get(name, result), result)
    return results


def report(family, options):
    """Prints the family's table, and returns each case's speed."""
    source = peers.cached(f"primitives-{family}.scm")
    source.write_text((HERE / "support/prelude.scm").read_text() + FAMILIES[family].read_text())
    guile = measure(peers.guile_command(source), options)
    mtvm = measure([options.mtvm, "run", source], options)
    print_heading(family.capitalize(), "Case", "Guile VM, ns", "mtvm, ns", "mtvm speed")
    speeds = {}
    for name, (guile_seconds, expected) in guile.items():
        seconds, digest = mtvm[name]
        if digest != expected:
            raise Failure(f"{name}: the digest is {digest} in mtvm and {expected} in Guile")
        speeds[name] = guile_seconds / seconds
        print_row(name, figure(guile_seconds * 1e9, 1), figure(seconds * 1e9, 1),
                  figure(speeds[name]))
    return speeds


def summarise(families):
    print_heading("Summary", "Family", "Cases", "Geometric mean", "Lowest", "The lowest case")
    for family, speeds in families.items():
        worst = min(speeds, key=speeds.get)
        print_row(family, len(speeds), figure(statistics.geometric_mean(speeds.values())),
                  figure(speeds[worst]), worst)


def main(options):
    print(f"{describe_machine()}; {peers.guile_version()}.\n"
          "A speed is Guile's VM's time divided by mtvm's.")
    summarise({name: report(name, options) for name in options.names or FAMILIES})


command = Command("bench-primitives", __doc__)
command.add_names("family", FAMILIES)
command.add_argument("--quick", action="store_true",
                     help="one run of at least 5 ms a case, not the best of three of 30 ms")
command.start(main)
