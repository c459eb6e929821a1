"""The calls that mirror the commands for archives."""

import builtins
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, Unpack

from . import _keywords, _native
from ._endpoints import checked
from ._errors import DamagedError
from ._keywords import Path
from ._report import Report


@dataclass(frozen=True, slots=True)
class Entry:
    """Names are decoded as `os.listdir` does it."""

    path: str
    type: Literal["file", "directory", "symlink"]
    size: int
    mode: int
    owner: int
    group: int
    target: str
    modified_ns: int


def archive(source: Path, target: Path, **keywords: Unpack[_keywords.Archive]) -> Report:
    """Seals a directory or a huge file, or goes on from where such a call stopped."""
    return _native.archive(checked(source), checked(target), keywords)


def extract(source: Path, target: Path, **keywords: Unpack[_keywords.Extract]) -> Report:
    """Restores all of an archive, or its `members`. Damage raises, once the rest is restored."""
    members = keywords.get("members")
    if isinstance(members, Iterator):
        members = keywords["members"] = [*members]
    if members is not None and not members:
        raise ValueError("members is empty; to extract everything, leave it out")
    report = _native.extract(checked(source), checked(target), keywords)
    if report.damaged:
        raise DamagedError.after_salvage(report)
    return report


def list(source: Path, **keywords: Unpack[_keywords.Open]) -> builtins.list[Entry]:
    """An archive's entries, from its index alone."""
    return _native.entries(checked(source), keywords)
