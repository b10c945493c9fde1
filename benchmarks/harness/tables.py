"""Markdown tables, printed a row at a time as the figures come."""

import os
import platform
import re
from pathlib import Path


def figure(value, digits=2):
    return "failed" if value is None else f"{value:.{digits}f}"


def row(*cells):
    return f"| {' | '.join(map(str, cells))} |"


def heading(*columns):
    return f"{row(*columns)}\n|---{'|--:' * (len(columns) - 1)}|"


def print_row(*cells):
    print(row(*cells), flush=True)


def print_heading(title, *columns):
    print(f"\n### {title}\n\n{heading(*columns)}")


def describe_machine():
    model = re.search("^model name.*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return f"{model[1] if model else platform.machine()}, {os.cpu_count()} cores"
