"""One snapshot of an archive, open for many reads, in any thread or process."""

import builtins
import functools
import os
import pathlib
import sys
import threading
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self, Unpack

from . import _keywords, _native
from ._archives import refuse_no_members
from ._endpoints import archive_path, checked
from ._errors import DamagedError
from ._file import File, file_of_member, require_reading_bytes
from ._keywords import Path
from ._report import Entry

# Those that may be told to another process, besides `keys`.
_FILES = ("passphrase_file", "key_passphrase_file")
_SWITCHES = ("no_recipient_slots", "trust_archive")


@dataclass(frozen=True)
class Reference:
    """All that another process needs to open the same snapshot. It never holds a secret."""

    path: str
    snapshot: str
    proven: bool
    keywords: tuple[tuple[str, object], ...]
    # Those of which it could not take all, since they were no paths that can be read again.
    withheld: tuple[str, ...]


def _absolute(path: Path) -> str:
    # Not os.path.abspath(), which is wrong where ".." follows a symbolic link.
    return str(pathlib.Path(os.fsdecode(path)).absolute())


def _lasting_path(value: object) -> str | None:
    if not isinstance(value, str | bytes | os.PathLike):
        return None
    path = _absolute(os.fsdecode(value))
    is_own = path.startswith(("/dev/fd/", "/dev/stdin", "/proc/self/"))
    return path if os.path.isfile(path) and not is_own else None


def _reference_to(path: Path, opened: _native.Archive, keywords: dict[str, Any]) -> Reference:
    kept: dict[str, object] = {}
    withheld = []
    for name, value in sorted(keywords.items()):
        if value is None or name == "snapshot":
            continue
        if name in _SWITCHES:
            kept[name] = value
        elif name in _FILES and (file := _lasting_path(value)):
            kept[name] = file
        elif name == "keys" and all(files := tuple(map(_lasting_path, value))):
            kept[name] = files
        else:
            withheld.append(name)
    return Reference(
        _absolute(path), opened.snapshot(), opened.is_proven(), (*kept.items(),), (*withheld,)
    )


# A pool of processes may unpickle the same one for each of its tasks.
@functools.lru_cache(maxsize=4)
def _reopen(reference: Reference) -> _native.Archive:
    keywords = dict(reference.keywords, snapshot=reference.snapshot)
    opened = _native.open_archive(reference.path, keywords)
    if reference.proven and not opened.is_proven() and not keywords.get("trust_archive"):
        raise DamagedError(
            f"snapshot {reference.snapshot} of {reference.path} is no longer proven",
            "anyone with the public key could have put another in its place",
        )
    return opened


_reopening = threading.Lock()


def _forget_other_threads() -> None:
    global _reopening
    _reopening = threading.Lock()


os.register_at_fork(after_in_child=_forget_other_threads)


class Archive:
    """One snapshot of an archive, whose entries are read once. Any thread may use it.

    It stays on its snapshot, also in a forked process and through pickling, which takes its keys'
    paths and never a secret.
    """

    def __init__(self, source: Path, **keywords: Unpack[_keywords.OpenArchive]) -> None:
        given: dict[str, Any] = dict(keywords)
        if (keys := given.get("keys")) is not None:
            is_many = isinstance(keys, Iterable) and not isinstance(keys, str | bytes)
            given["keys"] = [*keys] if is_many else [keys]
        opened = _native.open_archive(archive_path(source), given)
        self._reference = _reference_to(source, opened, given)
        self._opened: _native.Archive | None = opened
        self._closed = False

    def __getstate__(self) -> dict[str, object]:
        if self._closed:
            raise ValueError("the archive is closed")
        if withheld := self._reference.withheld:
            raise TypeError(
                f"cannot pickle an Archive that was opened with `{withheld[0]}` as a value, a "
                "function or a pipe, since a pickle must hold no secret; give the paths of regular "
                "files, as `keys`, `passphrase_file` or `key_passphrase_file`"
            )
        # It opens at its first use, since an error in unpickling hangs a multiprocessing.Pool.
        return vars(self) | {"_opened": None}

    def _snapshot(self) -> _native.Archive:
        opened = self._opened
        if self._closed:
            raise ValueError("the archive is closed")
        if opened is None:
            with _reopening:
                opened = self._opened = _reopen(self._reference)
        return opened

    @property
    def path(self) -> str:
        """It is absolute."""
        return self._reference.path

    @property
    def snapshot(self) -> str:
        """Its ID."""
        return self._reference.snapshot

    def list(self, members: Path | Iterable[Path] | None = None) -> builtins.list[Entry]:
        """Its entries, or those of its `members`. A directory comes before what it holds."""
        keywords: _keywords.Entries = {"members": members}
        refuse_no_members(keywords, "list")
        return self._snapshot().entries(keywords)

    def entry(self, path: Path) -> Entry | None:
        """None if there is none with that path. It follows no symbolic link."""
        return self._snapshot().entry(checked(path))

    def children(self, directory: Path = "") -> builtins.list[Entry]:
        """The entries directly in it, which are none if it is no directory."""
        return self._snapshot().children(checked(directory))

    def open(self, member: Path, mode: str = "rb") -> File:
        """A regular file, which stays open if the archive is closed."""
        require_reading_bytes(mode)
        return file_of_member(self._snapshot().open(checked(member)), member)

    def read(self, member: Path) -> bytes:
        """All of a regular file."""
        return self._snapshot().open(checked(member)).read_of_member(0, sys.maxsize)

    def close(self) -> None:
        self._closed, self._opened = True, None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Archive({self.path!r}, snapshot={self.snapshot!r})"
