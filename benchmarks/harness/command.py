"""What the benchmarks' command lines share."""

import argparse
import signal
import subprocess
import sys
from pathlib import Path

from benchmarks.harness.process import ROOT, Failure, run


def positive(text):
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def absolute(text):
    return Path(text).resolve()


class Command(argparse.ArgumentParser):
    def __init__(self, script, description):
        super().__init__(prog=f"scripts/{script}", description=description)
        self.add_argument("--mtvm", type=absolute, metavar="FILE",
                          help="measure this binary instead of building build/mtvm")

    def add_names(self, kind, known, description=None):
        """The parts to run. `choices` would refuse an empty list before Python 3.12."""
        def name(text):
            if text not in known:
                raise argparse.ArgumentTypeError(f"no {kind} is named {text}")
            return text

        self.add_argument("names", nargs="*", type=name, metavar=kind.upper(),
                          help=description or f"{', '.join(known)} (default: all)")

    def add_repeat(self, default):
        self.add_argument("--repeat", type=positive, default=default, metavar="N",
                          help=f"take the best of this many runs (default: {default})")

    def add_cpu(self):
        self.add_argument("--cpu", action="store_true",
                          help="user and system time, not wall time: for a busy machine")

    def start(self, main):
        """Builds mtvm if need be, and exits with the result of `main(options)`."""
        options = self.parse_args()
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that children are stopped.
        try:
            if not options.mtvm:
                subprocess.run([ROOT / "scripts/build"], check=True)
                options.mtvm = ROOT / "build/mtvm"
            sys.exit(main(options))
        except (Failure, OSError, subprocess.CalledProcessError) as failure:
            sys.exit(str(failure))


def policy_names(mtvm):
    """The online policies, and then `opt`."""
    return [line.split()[0] for line in run(mtvm, "policies").output.splitlines()[1:]]
