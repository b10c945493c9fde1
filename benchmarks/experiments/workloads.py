"""The programs that the comparisons of policies run, each from start to end."""

from benchmarks.harness.process import ROOT, Failure

# Benchmark programs, with their sizes cut so that a trace has millions of references, not billions.
SIZES = {
    "compiler": ("400", "12"),
    "generators": ("15", "11"),
    "interpreter": ("12", "1"),
    "parser": ("60", "3"),
    "queens": ("11", "9"),
    "ray-tracer": ("200", "50"),
    "read-write": ("2000", "200"),
    "rewriter": ("30", "2"),
    "simulation": ("50000", "3000"),
    "streams": ("1000", "300"),
    "strings": ("80000", "6000"),
    "trees": ("16", "10"),
    "word-count": ("80000", "8000"),
}
EXAMPLES = ["search", "metacircular", "forth", "mt-test-1"]


def write_workloads(directory):
    """Returns each program's path, by name."""
    programs = {name: ROOT / f"examples/{name}.scm" for name in EXAMPLES}
    for name, (size, smaller) in SIZES.items():
        source = (ROOT / f"benchmarks/programs/{name}.scm").read_text()
        old, new = (f'(string->number "{text}")' for text in (size, smaller))
        if old not in source:
            raise Failure(f"{name}.scm no longer has the size {size}; see {__file__}")
        programs[name] = directory / f"{name}.scm"
        programs[name].write_text(source.replace(old, new))
    return dict(sorted(programs.items()))
