"""The calls that mirror the commands for archives."""

import builtins
from dataclasses import dataclass
from typing import Literal, Unpack

from . import _keywords, _native
from ._call import calling
from ._endpoints import checked
from ._errors import DamagedError
from ._keywords import Path
from ._report import Report, report_from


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
    with calling(_keywords.Archive, keywords, source, target) as given:
        return report_from(_native.archive(checked(source), checked(target), given))


def extract(source: Path, target: Path, **keywords: Unpack[_keywords.Extract]) -> Report:
    """Restores all of an archive, or its `members`. Damage raises, once the rest is restored."""
    with calling(_keywords.Extract, keywords, source, target) as given:
        if keywords.get("members") is not None and not given["members"]:
            raise ValueError("members is empty; to extract everything, leave it out")
        report = report_from(_native.extract(checked(source), checked(target), given))
    if report.damaged:
        raise DamagedError.after_salvage(report)
    return report


def list(source: Path, **keywords: Unpack[_keywords.Open]) -> builtins.list[Entry]:
    """An archive's entries, from its index alone."""
    with calling(_keywords.Open, keywords, source) as given:
        rows = _native.entries(checked(source), given)
    return [Entry(*(*fields, seconds * 10**9 + rest)) for *fields, seconds, rest in rows]
