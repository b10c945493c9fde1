"""Times each family of primitives beside Guile's VM, on small and large inputs.

A figure is the CPU time of one evaluation inside a loop, collections included. A row counts only if
both systems' results have the same digest. The cases are in benchmarks/primitives/.
"""

import argparse
import hashlib
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from speed import (HERE, ROOT, add_mtvm_option, describe_machine, figure, find_mtvm, first_line,
                   print_heading, print_row)

FAMILIES = {path.stem: path for path in sorted((HERE / "primitives").glob("*.scm"))}
PRELUDE = HERE / "primitives/support/prelude.scm"


def commands(family, options):
    """Returns the commands that run a family's cases in Guile and in mtvm."""
    text = PRELUDE.read_text() + FAMILIES[family].read_text()
    version = hashlib.sha256(text.encode()).hexdigest()[:12]
    source = options.cache.resolve() / f"primitives-{family}-{version}.scm"
    source.write_text(text)
    compiled = source.with_suffix(".go")
    if not compiled.exists():
        subprocess.run(["guild", "compile", "-O3", "-o", compiled, source], check=True,
                       capture_output=True, text=True)
    return (["guile", "-c", "(load-compiled (cadr (command-line)))", compiled],
            [options.mtvm.resolve(), "run", source])


def measure(command, options):
    """Returns each case's best time and its digest."""
    environment = os.environ | {"GUILE_JIT_THRESHOLD": "-1",
                                "GC_MARKERS": "1",  # Guile's other threads would add CPU time.
                                "SECONDS_FOR_EACH": "0.005" if options.quick else "0.03"}
    results = {}
    for _ in range(1 if options.quick else 3):
        with tempfile.TemporaryDirectory() as directory:
            output = subprocess.run(command, cwd=directory, env=environment, check=True,
                                    capture_output=True, text=True)
        for line in output.stdout.splitlines():
            name, seconds, digest = line.split("\t")
            result = (float(seconds), digest)
            results[name] = min(results.get(name, result), result)
    return results


def report(family, options):
    """Prints the family's table, and returns each case's speed."""
    guile, mtvm = (measure(command, options) for command in commands(family, options))
    print_heading(family.capitalize(), f"{'Case':<36}", "Guile VM, ns", "mtvm, ns", "mtvm speed")
    speeds = {}
    for name, (guile_seconds, expected) in guile.items():
        seconds, digest = mtvm[name]
        if digest != expected:
            sys.exit(f"{name}: the digest is {digest} in mtvm and {expected} in Guile")
        speeds[name] = guile_seconds / seconds
        print_row(f"{name:<36}", figure(guile_seconds * 1e9, 1), figure(seconds * 1e9, 1),
                  figure(speeds[name]))
    return speeds


def summarise(families):
    print_heading("Summary", "Family", "Cases", "Geometric mean", "Lowest", "The lowest case")
    for family, speeds in families.items():
        worst = min(speeds, key=speeds.get)
        print_row(family, len(speeds), figure(statistics.geometric_mean(speeds.values())),
                  figure(speeds[worst]), worst)


def main():
    parser = argparse.ArgumentParser(prog="scripts/bench-primitives", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="FAMILY",
                        help=f"{', '.join(FAMILIES)} (default: all)")
    parser.add_argument("--quick", action="store_true",
                        help="one run of at least 5 ms a case, not the best of three of 30 ms")
    add_mtvm_option(parser)
    parser.add_argument("--cache", type=Path, default=ROOT / "build/bench", metavar="FOLDER",
                        help="for Guile's compiled files (default: build/bench)")
    options = parser.parse_args()
    for name in set(options.names) - set(FAMILIES):
        parser.error(f"no family is named {name}")
    options.cache.mkdir(parents=True, exist_ok=True)
    options.mtvm = find_mtvm(options)
    try:
        print(f"{describe_machine()}; {first_line('guile --version')}.\n"
              "A speed is Guile's VM's time divided by mtvm's.")
        summarise({name: report(name, options) for name in options.names or FAMILIES})
    except (subprocess.CalledProcessError, OSError) as failure:
        sys.exit(f"{failure}\n{getattr(failure, 'stderr', None) or ''}")


if __name__ == "__main__":
    main()
