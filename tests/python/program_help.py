"""The commands and flags that the programs' --help lists."""

import re
import subprocess


def help_of(*words):
    return subprocess.check_output([*words, "--help"], text=True)


def commands():
    return re.findall(r"^  (\w+)  +[A-Z]", help_of("counterchain"), re.M)


def flags_in_help(*words):
    """As they are typed, with their letters."""
    rows = re.findall(r"^  (?:(-\w) \[ )?(--[\w-]+)", help_of(*words), re.M)
    return {flag for row in rows for flag in row if flag}
