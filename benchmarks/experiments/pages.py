"""Writes tables and plots into docs/experiments/."""

import re
import subprocess

from benchmarks.harness import tables
from benchmarks.harness.process import ROOT

PAGES = ROOT / "docs/experiments"
COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7"]


def cell(value):
    if isinstance(value, float):
        return f"{value:.2f}"
    return f"{value:,}" if isinstance(value, int) else value or "–"


def rewrite(page, name, text):
    print(text, flush=True)
    path = PAGES / f"{page}.md"
    path.write_text(re.sub(f"(?s)(<!-- {name} -->\n).*?(<!-- end -->)",
                           lambda match: f"{match[1]}\n{text}\n{match[2]}", path.read_text()))


def publish(page, name, header, rows):
    lines = [tables.heading(*header), *(tables.row(*map(cell, row)) for row in rows)]
    rewrite(page, name, "\n".join(lines) + "\n")


def plot(page, header, rows, settings, style):
    """Draws each column after the first. `style` is formatted with the column's number."""
    data = "\n".join(" ".join("NaN" if value is None else str(value) for value in row)
                     for row in rows)
    series = ", ".join(f"$data using {style.format(index + 2)} linecolor rgb '{COLOURS[index]}' "
                       f"title '{title}'" for index, title in enumerate(header[1:]))
    script = ("set terminal svg size 860,440 font 'sans-serif,13' noenhanced background 'white'\n"
              "set border 3\nset tics nomirror\nset grid linecolor rgb '#cccccc'\n"
              f"set key above Left reverse\n$data << END\n{data}\nEND\n{settings}\nplot {series}\n")
    (PAGES / f"{page}.svg").write_bytes(subprocess.check_output("gnuplot", input=script.encode()))
