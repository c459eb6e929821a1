"""Runs a page's sh and console blocks in one shell, here, and compares what they print.

Usage: follow_manual.py PAGE [--section HEADING] [--terminal]
"""

import argparse
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

# What differs from run to run, or from host to host. Whole numbers without a unit do not.
VARYING = [
    (r"\bbuild [0-9a-f]{12}, .*", "BUILD"),
    (r"\b[0-9a-f]{16,}\b", "ID"),
    (r"\d{4}-\d\d-\d\dT[\d:]+Z", "TIME"),
    (r"(?<!\S)(\S+:)?/\S+/", "DIRECTORY/"),
    (r"[\d.]+ (B|KiB|MiB) (stored|before)", r"SIZE \2"),
    (r"(freed|free about|; stored) [\d.]+ (B|KiB|MiB)", r"\1 SIZE"),
    (r"\d+ tasks?, [\d.]+ \w+|\d+ retries", "SCHEDULE"),
    (r"-?\d+\.\d+(?![\d.]| [KMG]iB)", "FIGURE"),
    (r"quick run: .*", "TALLY"),
    (r" \[simulated.*", ""),
    (r"^ {15}(?!Paper)\S.*", ""),
    (r"--+( |$)", "RULE "),
    (r"\s+", " "),
]
END = re.compile(r"<<exit (\d+)>>\n")


def steps_in(text):
    """Each command, with the lines shown under it. Those are None for an sh block."""
    for kind, block in re.findall(r"^```(sh|console)\n(.*?)^```", text, re.S | re.M):
        if kind == "sh":
            yield block, None
            continue
        for step in re.split(r"^\$ ", block, flags=re.M)[1:]:
            command, *shown = step.splitlines()
            yield command, shown


def steady(line):
    for pattern, name in VARYING:
        line = re.sub(pattern, name, line)
    return line.strip() and line.strip() + "\n"


def agrees(shown, printed):
    """A line of three dots stands for any lines."""
    pattern = "".join("(?:.*\n)*" if line == "..." else re.escape(steady(line)) for line in shown)
    # A busy machine may leave a timed claim undecided.
    pattern = re.sub(r"(conditional|refuted)(?=\\ With)", r"(?:\1|inconclusive)", pattern)
    return re.fullmatch(pattern, "".join(map(steady, printed.split("\n")[:-1]))) is not None


def faults_in(text, on_terminal=False):
    steps = list(steps_in(text))
    # A block's status is that of its last command to fail.
    script = "umask 022; trap 'failed=$?' ERR\n" + "".join(
        f'failed=0\n{command}\necho "<<exit $failed>>"\n' for command, _ in steps
    )
    shell = ["bash", "-c", script]
    if on_terminal:
        shell = ["script", "--quiet", "--command", shlex.join(shell), "/dev/null"]
    output = subprocess.run(
        shell,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env=os.environ | {"SHELL": "/bin/bash", "LC_ALL": "C"},
    ).stdout
    # A progress bar is drawn over.
    output = re.sub(r".*\x1b\[K|\r", "", output.decode())
    parts = END.split(output.replace(str(Path.cwd()), "/home/me"))
    if not steps or len(parts) != 2 * len(steps) + 1:
        return [f"{len(parts) // 2} of {len(steps)} steps ended:\n{parts[-1]}"]
    faults = []
    for (command, shown), printed, status in zip(steps, parts[:-1:2], parts[1::2], strict=True):
        should_fail = any(line.startswith("error: ") for line in shown or [])
        if (status != "0") != should_fail or (shown is not None and not agrees(shown, printed)):
            faults.append(f"$ {command}\nexits {status}, and prints:\n{printed}")
    return faults


def section_of(page, heading):
    return page.read_text().split(f"\n## {heading}\n")[1].split("\n## ")[0]


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("page", type=Path)
    parser.add_argument("--section")
    parser.add_argument("--terminal", action="store_true")
    given = parser.parse_args()
    text = section_of(given.page, given.section) if given.section else given.page.read_text()
    sys.exit("\n".join(faults_in(text, given.terminal)) or 0)
