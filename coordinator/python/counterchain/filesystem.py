"""An archive's snapshot as a read-only file system of fsspec, for pandas, pyarrow and dask."""

import contextlib
import errno
import hashlib
import os
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any, NoReturn, Self, Unpack

try:
    import fsspec
except ModuleNotFoundError as error:
    raise ImportError(f"{error}; run: pip install fsspec") from None

from . import _keywords
from ._errors import UsageError
from ._file import File
from ._open_archive import Archive
from ._report import Entry

Info = dict[str, Any]

# A snapshot of one file has no entry for its top.
_TOP = Entry("", "directory", 0, 0o755, 0, 0, "", 0)
# As in Linux.
_MOST_LINKS = 40


def _error(number: int, path: str) -> OSError:
    return OSError(number, os.strerror(number), path)


def _fixed(value: Callable[[Any], object]) -> property:
    """In place of an attribute that fsspec makes from the arguments, which may be secrets."""
    return property(value, lambda _self, _value: None)


def _digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]


class ArchiveFileSystem(fsspec.AbstractFileSystem):  # type: ignore[misc]
    """`fo` is an Archive, or the path of one, with its keywords.

    As a URL it is counterchain://MEMBER::PATH. Symbolic links are followed within the snapshot.
    """

    protocol = "counterchain"
    # A cached one would keep its keys for ever, and stay on what was once the latest snapshot.
    cachable = False

    storage_args = _fixed(lambda _self: ())
    storage_options = _fixed(lambda self: self._options())
    _fs_token_ = _fixed(lambda self: _digest(self.archive._reference))

    def __init__(
        self,
        fo: _keywords.Path | Archive | None = None,
        target_protocol: str | None = None,
        target_options: dict[str, Any] | None = None,
        **keywords: Unpack[_keywords.OpenArchive],
    ) -> None:
        super().__init__()
        if fo is None or target_protocol not in (None, "file", "local") or target_options:
            raise UsageError(
                "an archive is given by its path on a mounted file system",
                "write counterchain://MEMBER::PATH, or give the path as `fo`",
            )
        if isinstance(fo, Archive) and keywords:
            raise TypeError("an Archive has its keys and its snapshot already")
        self.archive = fo if isinstance(fo, Archive) else Archive(fo, **keywords)

    def _options(self) -> dict[str, object]:
        reference = self.archive._reference
        return dict(reference.keywords, fo=reference.path, snapshot=reference.snapshot)

    def __reduce__(self) -> tuple[type[Self], tuple[Archive]]:
        return type(self), (self.archive,)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.archive!r})"

    @classmethod
    def _strip_protocol(cls, path: Any) -> Any:
        if isinstance(path, list):
            return [cls._strip_protocol(each) for each in path]
        names = super()._strip_protocol(path).split("/")
        return "/".join(name for name in names if name not in ("", "."))

    def _resolve(self, path: str, follow_last: bool = True) -> Entry:
        """The entry at the end of any links. None leads out of the snapshot."""
        if (entry := self.archive.entry(path)) and entry.type != "symlink":
            return entry
        way = [self.archive.entry("") or _TOP]
        names = path.split("/")[::-1]
        links = 0
        while names:
            name = names.pop()
            if way[-1].type != "directory":
                raise _error(errno.ENOENT, path)
            if name in ("", "."):
                continue
            if name == ".." and len(way) > 1:
                way.pop()
            elif not (entry := self.archive.entry(f"{way[-1].path}/{name}")):
                raise _error(errno.ENOENT, path)
            elif entry.type != "symlink" or not (names or follow_last):
                way.append(entry)
            elif entry.target.startswith("/") or (links := links + 1) > _MOST_LINKS:
                raise _error(errno.ENOENT, path)
            else:
                names += entry.target.split("/")[::-1]
        return way[-1]

    def _leads_back(self, link: str, directory: Entry) -> bool:
        """Whether the link's own path has passed through it, so that a walk would never end."""
        names = link.split("/")
        passed = ("/".join(names[:count]) for count in range(len(names)))
        return any(self._resolve(each).path == directory.path for each in passed)

    def _describe(self, name: str, own: Entry, is_listed: bool = False) -> Info:
        entry = own
        if own.type == "symlink":
            with contextlib.suppress(FileNotFoundError):
                entry = self._resolve(name)
            if is_listed and entry.type == "directory" and self._leads_back(name, entry):
                entry = own
        return {
            "name": name,
            "type": "other" if entry.type == "symlink" else entry.type,
            "size": entry.size,
            "mtime": entry.modified_ns / 1e9,
            "mode": entry.mode,
            "uid": entry.owner,
            "gid": entry.group,
            "islink": own.type == "symlink",
        } | ({"destination": own.target} if own.type == "symlink" else {})

    def info(self, path: str, **_: object) -> Info:
        path = self._strip_protocol(path)
        return self._describe(path, self._resolve(path, follow_last=False))

    def ls(self, path: str, detail: bool = True, **_: object) -> list[Info] | list[str]:
        path = self._strip_protocol(path)
        entry = self._resolve(path)
        if entry.type != "directory":
            return [self.info(path)] if detail else [path]
        start = f"{path}/" if path else ""
        found = {
            start + child.path.rpartition("/")[2]: child
            for child in self.archive.children(entry.path)
        }
        if not detail:
            return [*found]
        return [self._describe(name, child, is_listed=True) for name, child in found.items()]

    # fsspec's own would take any error, such as a wrong key, for a file that is missing.
    def _type_of(self, path: str, follow_last: bool = True) -> str | None:
        try:
            return self._resolve(self._strip_protocol(path), follow_last).type
        except FileNotFoundError:
            return None

    def exists(self, path: str, **_: object) -> bool:
        return self._type_of(path) is not None

    def lexists(self, path: str, **_: object) -> bool:
        return self._type_of(path, follow_last=False) is not None

    def isfile(self, path: str) -> bool:
        return self._type_of(path) == "file"

    def modified(self, path: str) -> datetime:
        return datetime.fromtimestamp(self.info(path)["mtime"], UTC)

    # A file of another snapshot may have the same size and time, and dask keeps results by these.
    def ukey(self, path: str) -> str:
        return _digest(self.archive.path, self.archive.snapshot, self.info(path))

    def checksum(self, path: str) -> int:
        return int(self.ukey(path), 16)

    def _open(self, path: str, mode: str = "rb", **_: object) -> File:
        if mode != "rb":
            raise _error(errno.EROFS, path)
        entry = self._resolve(self._strip_protocol(path))
        if entry.type == "directory":
            raise _error(errno.EISDIR, path)
        return self.archive.open(entry.path)

    def cat_file(
        self, path: str, start: int | None = None, end: int | None = None, **_: object
    ) -> bytes:
        with self._open(path) as file:
            start, end, _step = slice(start, end).indices(file.size)
            return file.read_at(start, max(0, end - start))

    def _refuse_change(self, path: str = "", *_arguments: object, **_: object) -> NoReturn:
        raise _error(errno.EROFS, path)

    # fsspec's own would do nothing for some of these, in silence.
    mkdir = makedirs = rmdir = rm = rm_file = cp_file = touch = _refuse_change


# For a package that is used where it was built, and so has no entry points.
fsspec.register_implementation(ArchiveFileSystem.protocol, ArchiveFileSystem, clobber=True)
