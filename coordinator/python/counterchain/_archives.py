"""The calls that mirror the commands which only archives have."""

import builtins
import os
from collections.abc import Iterator
from typing import Unpack

from . import _keywords, _native
from ._endpoints import archive_path, checked
from ._errors import DamagedError
from ._keywords import Path
from ._report import Change, Entry, Report, Snapshot


def refuse_no_members(keywords: _keywords.Extract | _keywords.Entries, verb: str) -> None:
    """The engine would take none for all."""
    members = keywords.get("members")
    if isinstance(members, Iterator):
        members = keywords["members"] = [*members]
    if members is not None and not members:
        raise ValueError(f"members is empty; to {verb} everything, leave it out")


def archive(source: Path, target: Path, **keywords: Unpack[_keywords.Archive]) -> Report:
    """Adds a snapshot of a directory or a huge file, going on from where such a call stopped."""
    return _native.archive(checked(source), archive_path(target), keywords)


def extract(source: Path, target: Path, **keywords: Unpack[_keywords.Extract]) -> Report:
    """Restores all of a snapshot, or its `members`. Damage raises, once the rest is restored."""
    refuse_no_members(keywords, "extract")
    report = _native.extract(archive_path(source), checked(target), keywords)
    if report.damaged:
        raise DamagedError.after_salvage(report)
    return report


def list(source: Path, **keywords: Unpack[_keywords.Entries]) -> builtins.list[Entry]:
    """A snapshot's entries, or those of its `members`, without reading their content."""
    refuse_no_members(keywords, "list")
    return _native.entries(archive_path(source), keywords)


def snapshots(source: Path, **keywords: Unpack[_keywords.Snapshots]) -> builtins.list[Snapshot]:
    """The oldest first. One that cannot be read has an `error`, which is raised if all have."""
    return _native.snapshots(archive_path(source), keywords)


def diff(
    source: Path, before: str, after: Path, **keywords: Unpack[_keywords.Diff]
) -> builtins.list[Change]:
    """What differs between a snapshot and another, or a directory, whose content is then read.

    A path object is always a directory, and a str may be either.
    """
    if not isinstance(before, str):
        raise TypeError(f"before must be a str that names a snapshot, not {type(before).__name__}")
    if isinstance(after, os.PathLike):
        # pathlib drops the "./" that tells a directory from a snapshot of the same name.
        after = os.path.join(os.curdir, os.fsdecode(after))
    return _native.diff(archive_path(source), before, checked(after), keywords)


def prune(source: Path, **keywords: Unpack[_keywords.Prune]) -> Report:
    """Drops the snapshots that no rule keeps, or the one `snapshot`, and frees their space."""
    return _native.prune(archive_path(source), keywords)
