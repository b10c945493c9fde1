"""Other Scheme systems, whose programs are compiled beforehand and kept in build/bench."""

import hashlib

from benchmarks.harness.process import ROOT, Failure, run

CACHE = ROOT / "build/bench"
CHEZ_FILES = ROOT / "benchmarks/harness/chez"
NO_JIT = {"GUILE_JIT_THRESHOLD": "-1"}


def cached(name):
    CACHE.mkdir(parents=True, exist_ok=True)
    return CACHE / name


def version_key(source):
    """A name that changes with the file's contents."""
    return f"{source.stem}-{hashlib.sha256(source.read_bytes()).hexdigest()[:12]}"


def compiled(source, ending, make_command):
    path = cached(version_key(source) + ending)
    if not path.exists():
        try:
            run(*make_command(path))
        except Failure:
            path.unlink(missing_ok=True)
            raise
    return path


def guile_command(source):
    code = compiled(source, ".go", lambda path: ["guild", "compile", "-O3", "-o", path, source])
    return ["guile", "-c", "(load-compiled (cadr (command-line)))", code]


def chez_command(source):
    code = compiled(source, ".so", lambda path: [
        "chezscheme", "--script", CHEZ_FILES / "compile.ss", CHEZ_FILES / "prelude.ss", source, path])
    return ["chezscheme", "--script", code]


def guile_version():
    return run("guile", "--version").output.splitlines()[0]


def chez_version():
    return "Chez Scheme " + run("chezscheme", "--version").errors.strip()
