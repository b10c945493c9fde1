"""Runs and measures child processes."""

import contextlib
import os
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


class Failure(Exception):
    """A run that cannot be counted."""


@dataclass
class Run:
    output: str
    errors: str
    wall_seconds: float
    cpu_seconds: float
    peak_rss: int

    def seconds(self, cpu):
        return self.cpu_seconds if cpu else self.wall_seconds


def run(*words, directory=None, environment=None, standard_input=os.devnull):
    """Runs a command to its end, by default in an empty directory. It must succeed."""
    words = [str(word) for word in words]
    environment = os.environ | (environment or {})
    with (tempfile.TemporaryDirectory() as empty,
          tempfile.TemporaryFile("w+", errors="replace") as output,
          tempfile.TemporaryFile("w+", errors="replace") as errors,
          open(standard_input) as source):
        start = time.perf_counter()
        with subprocess.Popen(words, stdin=source, stdout=output, stderr=errors,
                              cwd=directory or empty, env=environment) as process:
            try:
                _, status, usage = os.wait4(process.pid, 0)
            except KeyboardInterrupt:
                process.kill()
                raise
            elapsed = time.perf_counter() - start
            process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        result = Run(output.read(), errors.read(), elapsed, usage.ru_utime + usage.ru_stime,
                     usage.ru_maxrss * 1024)
    if process.returncode != 0:
        raise Failure(f"{' '.join(words)} ended with status {process.returncode}\n"
                      + result.errors[-600:])
    return result


def fastest(repeat, make_run, cpu=False):
    return min((make_run() for _ in range(repeat)), key=lambda result: result.seconds(cpu))


@contextlib.contextmanager
def running(*words, **settings):
    """A server, whose standard output can be read. It is stopped at the end of the block."""
    with subprocess.Popen([str(word) for word in words], text=True, stdout=subprocess.PIPE,
                          **settings) as process:
        try:
            yield process
        finally:
            process.terminate()
