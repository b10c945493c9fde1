"""Redis, as the yardstick for fetching pages."""

import contextlib
import csv
import socket

from benchmarks.harness.process import Failure, run, running


@contextlib.contextmanager
def server():
    """Gives its port."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    with running("redis-server", "--bind", "127.0.0.1", "--port", port, "--save", "") as process:
        if not any("Ready to accept connections" in line for line in process.stdout):
            raise Failure("redis-server did not start")
        yield port


def gets_per_second(keys, value_size, pipelines):
    """GETs of random keys by one client, with each number of them in flight."""
    def benchmark(command, requests, pipeline):
        table = run("redis-benchmark", "-h", "127.0.0.1", "-p", port, "-t", command, "-c", 1,
                    "-d", value_size, "--csv", "-r", keys, "-n", requests, "-P", pipeline).output
        return float(next(csv.DictReader(table.splitlines()))["rps"])

    with server() as port:
        benchmark("set", 8 * keys, 64)  # Keys are random; this many leave almost none unset.
        return [benchmark("get", keys * (1 if pipeline == 1 else 8), pipeline)
                for pipeline in pipelines]
