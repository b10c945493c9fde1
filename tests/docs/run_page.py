"""Usage: run_page.py MTVM PAGE.md

Runs the commands in one page of the manual, in order and in one scratch folder, and checks its
links. docs/testing.md gives the convention for code blocks.
"""

import contextlib
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TIME_LIMIT_SECONDS = 60
BLOCK = re.compile(r"^( *)```(.*)\n((?:.*\n)*?)\1```$", re.MULTILINE)
COMMAND = re.compile(r"^(\$ |(build/)?mtvm |scripts/\S+( |$))", re.MULTILINE)


class Failure(Exception):
    pass


def furnish(folder, mtvm):
    """Makes the folder look like a checkout that has been built."""
    for name in ("examples", "benchmarks", "tests"):
        shutil.copytree(ROOT / name, folder / name)
    for name in ("build", "scripts"):
        (folder / name).mkdir()
    (folder / "build/mtvm").symlink_to(mtvm)
    # The other scripts build, test or measure for minutes, so they only have to exist.
    for script in (ROOT / "scripts").iterdir():
        target = mtvm if script.name == "run" else shutil.which("true")
        (folder / "scripts" / script.name).symlink_to(target)


def run(folder, script, standard_input=""):
    """Returns what the script printed. Ends whatever it leaves in the background."""
    environment = os.environ | {"PATH": f"{folder / 'build'}:{os.environ['PATH']}"}
    with tempfile.TemporaryFile("w+") as output:
        shell = subprocess.Popen(["bash", "-e", "-c", script], cwd=folder, env=environment,
                                 stdin=subprocess.PIPE, stdout=output, stderr=output, text=True,
                                 start_new_session=True)
        with contextlib.suppress(subprocess.TimeoutExpired):
            shell.communicate(standard_input, TIME_LIMIT_SECONDS)
        with contextlib.suppress(ProcessLookupError):
            os.killpg(shell.pid, signal.SIGKILL)
        output.seek(0)
        if shell.wait() != 0:
            raise Failure(f"ended with status {shell.returncode}, having printed\n{output.read()}")
        return output.read()


def split_transcript(text, prompt, is_unfinished):
    """Returns what the user types and what comes back."""
    entries, answer = [], ""
    for line in text.splitlines(keepends=True):
        if entries and is_unfinished(entries[-1]):
            entries[-1] += line
        elif line.startswith(prompt):
            entries.append(line.removeprefix(prompt))
        else:
            answer += line
    return "".join(entries), answer


def compare(shown, printed):
    def words(text):
        return " ".join(text.split())

    pattern = ".*".join(re.escape(words(part)) for part in shown.split("..."))
    if not re.fullmatch(pattern, words(printed)):
        raise Failure(f"printed\n{printed}")


def check_block(folder, tags, text):
    if "no-test" in tags:
        return
    if files := [tag.removeprefix("file=") for tag in tags if tag.startswith("file=")]:
        (folder / files[0]).write_text(text)
    elif "sh" in tags:
        run(folder, text)
    elif "console" in tags:
        script, shown = split_transcript(
            text, "$ ", lambda entry: entry.endswith("\\\n") or entry.count("'") % 2)
        compare(shown, run(folder, script))
    elif "repl" in tags:
        entries, shown = split_transcript(
            text, "> ", lambda entry: entry.count("(") > entry.count(")"))
        compare(shown, run(folder, "mtvm", entries))
    elif not tags and COMMAND.search(text):
        raise Failure("holds commands; tag it `sh`, `console` or `sh no-test`")


def find_faults(mtvm, page):
    text = page.read_text()
    for target in re.findall(r"\]\(([^():#\s]+)(?:#[^)]*)?\)", BLOCK.sub("", text)):
        if not (page.parent / target).exists():
            yield f"{page}: the link to {target} is broken"
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        furnish(folder, mtvm)
        for block in BLOCK.finditer(text):
            try:
                check_block(folder, block[2].split(), re.sub(f"(?m)^{block[1]}", "", block[3]))
            except Failure as failure:
                line = text.count("\n", 0, block.start()) + 1
                yield f"{page}:{line}: this block {failure}"


if __name__ == "__main__":
    sys.exit("\n".join(find_faults(Path(sys.argv[1]).resolve(), Path(sys.argv[2]))) or 0)
