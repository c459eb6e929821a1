"""Paths, buffers and file objects as the engine's sources and sinks."""

import errno
import io
import os
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

from . import _native
from ._errors import UsageError
from ._keywords import Path

if TYPE_CHECKING:
    from typing_extensions import Buffer


class Readable(Protocol):
    def read(self, size: int, /) -> bytes | None: ...


class Writable(Protocol):
    def write(self, data: bytes, /) -> object: ...


@dataclass(frozen=True)
class Command:
    """As a source, what /bin/sh prints for it. If the command fails, so does the job."""

    # It may hold a password.
    text: str = field(repr=False)


Data: TypeAlias = "Buffer | Readable | Command"
Source: TypeAlias = "Path | Data"
Target: TypeAlias = Path | Writable


def checked(path: Path) -> Path:
    if "\0" in os.fsdecode(path):
        raise UsageError("a path cannot hold a zero byte", "give data as bytes, not as a str")
    return path


def _require_binary(file: object, method: str, wanted: str) -> None:
    if isinstance(file, io.TextIOBase):
        raise TypeError("the file must be open in binary mode")
    if not hasattr(file, method):
        raise TypeError(f"{wanted}, not {type(file).__name__}")


def _read(file: Readable, size: int) -> bytes:
    data = file.read(size)
    if data is None:
        raise BlockingIOError(errno.EAGAIN, "the source must be a blocking file")
    return data if isinstance(data, bytes) else bytes(memoryview(data))


def _write(file: Writable, data: bytes) -> None:
    if not isinstance(file, io.RawIOBase):
        file.write(data)
        return
    rest = memoryview(data)
    while rest:
        count = file.write(rest)
        if count is None:
            raise BlockingIOError(errno.EAGAIN, "the target must be a blocking file")
        rest = rest[count:]


def _seekable_source(file: Any) -> _native.Source:
    start = file.tell()
    file.seek(0, os.SEEK_END)
    size = max(0, file.tell() - start)
    turn = threading.Lock()

    def read_at(offset: int, count: int) -> bytes:
        parts = []
        with turn:
            file.seek(start + offset)
            while count > 0 and (part := _read(file, count)):
                parts.append(part)
                count -= len(part)
        return b"".join(parts)

    return _native.Source.seekable(size, read_at)


def _can_seek(source: Any) -> bool:
    return hasattr(source, "seekable") and bool(source.seekable())


@contextmanager
def reading(source: Any, *, seek: bool = False) -> Iterator[_native.Source]:
    """A file object is read to its end, whatever size it claims, unless it is to `seek` and can.

    After a failure it is put back if it can be, so that another try reads the same bytes.
    """
    start = source.tell() if _can_seek(source) else None
    try:
        yield _source_from(source, seek and start is not None)
    except BaseException:
        if start is not None:
            with suppress(OSError, ValueError):
                source.seek(start)
        raise


def _source_from(source: Any, seek: bool) -> _native.Source:
    if isinstance(source, str | os.PathLike):
        return _native.Source.file(checked(source))
    if isinstance(source, Command):
        return _native.Source.command(os.fsencode(checked(source.text)))
    try:
        view = memoryview(source)
    except TypeError:
        pass
    else:
        if "O" in re.sub(":[^:]*:", "", view.format):
            raise TypeError("the source holds Python objects, whose addresses are not their data")
        return _native.Source.memory(view if view.c_contiguous else memoryview(view.tobytes()))
    _require_binary(source, "read", "a source is a path, a buffer or a binary file")
    if seek:
        return _seekable_source(source)
    return _native.Source.stream(lambda size: _read(source, size))


def sink_from(target: Target | None, force: object, results: list[bytes]) -> _native.Sink:
    """Without a target, the bytes are appended to `results`."""
    if not isinstance(force, bool | None):
        raise TypeError(f"force must be True or False, not {type(force).__name__}")
    if target is None:
        return _native.Sink.appending(results)
    if isinstance(target, str | os.PathLike):
        return _native.Sink.file(checked(target), bool(force))
    _require_binary(target, "write", "a target is a path or a binary file")
    return _native.Sink.stream(lambda data: _write(target, data))
