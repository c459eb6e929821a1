"""Paths, buffers and file objects as sources and sinks. Nothing passes for done that was not."""

import errno
import inspect
import io
import mmap
import os
import re
import stat
import threading
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

from . import _native
from ._errors import InputOutputError, UsageError
from ._keywords import Path

if TYPE_CHECKING:
    from typing_extensions import Buffer


class Readable(Protocol):
    def read(self, size: int, /) -> bytes | None: ...


class Writable(Protocol):
    def write(self, data: bytes, /) -> object: ...


@dataclass(frozen=True)
class Command:
    """As a source, what a shell prints for it. If any command in it fails, so does the job."""

    # It may hold a password.
    text: str = field(repr=False)


Data: TypeAlias = "Buffer | Readable | Command"
Source: TypeAlias = "Path | Data"
Target: TypeAlias = Path | Writable


def require_binary(file: object, method: str, wanted: str) -> None:
    if isinstance(file, io.TextIOBase):
        raise TypeError("the file must be open in binary mode")
    if not hasattr(file, method):
        raise TypeError(f"{wanted}, not {type(file).__name__}")
    # The write() of asyncio's streams only queues, and drain() tells how that went.
    if any(inspect.iscoroutinefunction(getattr(file, name, None)) for name in (method, "drain")):
        raise _asynchronous()


def _asynchronous() -> TypeError:
    return TypeError("the file is asynchronous; give its path, or a file whose calls block")


def _finished(result: Any) -> Any:
    if inspect.iscoroutine(result):
        # Python would warn that it was never awaited.
        result.close()
    if inspect.isawaitable(result) or isinstance(result, Future):
        raise _asynchronous()
    return result


def ask(file: object, method: str) -> Any:
    """None if it has no such method."""
    return _finished(getattr(file, method)()) if hasattr(file, method) else None


def _descriptor_of(file: Any) -> int | None:
    # Asking a SpooledTemporaryFile that is still in memory would move it to disk.
    if not getattr(file, "_rolled", True):
        return None
    try:
        descriptor: int = ask(file, "fileno")
        os.fstat(descriptor)
    except (AttributeError, NotImplementedError, OSError, TypeError, ValueError):
        return None
    return descriptor


def storage_of(file: object) -> int | None:
    """The descriptor of the regular file or disk under it, whose bytes may differ, as in gzip."""
    descriptor = _descriptor_of(file)
    kind = 0 if descriptor is None else os.fstat(descriptor).st_mode
    return descriptor if stat.S_ISREG(kind) or stat.S_ISBLK(kind) else None


def read(file: Readable, size: int) -> bytes:
    data = _finished(file.read(size))
    if data is None:
        raise BlockingIOError(errno.EAGAIN, "the source must be a blocking file")
    if isinstance(data, str):
        raise TypeError("the file must be open in binary mode")
    return data if isinstance(data, bytes) else bytes(memoryview(data))


class Writer:
    """What the engine calls for a target."""

    def __init__(self, file: Writable) -> None:
        self._file = file
        # Wrappers such as tempfile's pass on a raw file's own method.
        self._is_raw = isinstance(file, io.RawIOBase) or isinstance(
            getattr(inspect.unwrap(file.write), "__self__", None), io.RawIOBase
        )
        descriptor = _descriptor_of(file)
        # Otherwise None is what a write() returns that takes all and says nothing.
        self._counts = self._is_raw or (descriptor is not None and not os.get_blocking(descriptor))
        self.storage = storage_of(file)
        self.is_device = self.storage is not None and stat.S_ISBLK(os.fstat(self.storage).st_mode)
        self.is_terminal = descriptor is not None and os.isatty(descriptor)

    def write(self, data: bytes) -> None:
        rest: Any = memoryview(data) if self._is_raw else data
        while rest:
            count = _finished(self._file.write(rest))
            if count is None and self._counts:
                raise BlockingIOError(errno.EAGAIN, "the target must be a blocking file")
            if not isinstance(count, int) or count is True:
                return
            self._counts = True
            # Some compressors count what they put out, so the rest would be written twice.
            if count < len(rest) and not (self._is_raw and count > 0):
                raise InputOutputError(
                    f"the target took only {count} of {len(rest)} bytes",
                    "give a path, a raw file, or a file whose write() takes all that it is given",
                )
            rest = rest[count:]

    def commit(self) -> None:
        ask(self._file, "flush")
        if self.storage is not None:
            try:
                os.fsync(self.storage)
            except OSError as error:
                # As for a path, a file system need not be able to.
                if error.errno not in (errno.EINVAL, errno.ENOSYS, errno.ENOTSUP):
                    raise


def checked(path: Path) -> Path:
    if "\0" in os.fsdecode(path):
        raise UsageError("a path cannot hold a zero byte", "give data as bytes, not as a str")
    return path


def archive_path(archive: object) -> Path:
    if not isinstance(archive, str | os.PathLike):
        raise TypeError("an archive is given by its path")
    return checked(archive)


def _left_at_its_end() -> UsageError:
    return UsageError(
        "the source stands at its end, so none of its data would be read", "call its seek(0) first"
    )


def _seekable_source(file: Any, start: int) -> _native.Source:
    file.seek(0, os.SEEK_END)
    size = max(0, file.tell() - start)
    if start and not size:
        raise _left_at_its_end()
    turn = threading.Lock()

    def read_at(offset: int, count: int) -> bytes:
        parts = []
        with turn:
            file.seek(start + offset)
            while count > 0 and (part := read(file, count)):
                parts.append(part)
                count -= len(part)
        return b"".join(parts)

    return _native.Source.seekable(size, read_at)


def _streamed_source(file: Readable, start: int | None) -> _native.Source:
    # Only reading tells, since seeking to the end of a compressed file would inflate all of it.
    needs_a_byte = bool(start)

    def read_next(size: int) -> bytes:
        nonlocal needs_a_byte
        data = read(file, size)
        if needs_a_byte and not data:
            raise _left_at_its_end()
        needs_a_byte = False
        return data

    return _native.Source.stream(read_next)


def _can_seek(source: object) -> bool:
    return bool(ask(source, "seekable"))


@contextmanager
def reading(source: Any, *, seek: bool = False, put_back: bool = False) -> Iterator[_native.Source]:
    """A file object is read to its end, whatever size it claims, unless it is to `seek` and can.

    After a failure it is put back if it can be, so that another try reads the same bytes.
    """
    start = ask(source, "tell") if _can_seek(source) else None
    try:
        yield _source_from(source, start, seek)
    except BaseException:
        put_back = True
        raise
    finally:
        if put_back and start is not None:
            with suppress(OSError, ValueError):
                source.seek(start)


def _source_from(source: Any, start: int | None, seek: bool) -> _native.Source:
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
    require_binary(source, "read", "a source is a path, a buffer or a binary file")
    storage = storage_of(source)
    if storage is not None and ask(source, "writable"):
        # Reading would pass on what it holds back, and that would look like a change.
        ask(source, "flush")
    seeks = seek and start is not None
    opened = _seekable_source(source, start or 0) if seeks else _streamed_source(source, start)
    return opened if storage is None else opened.resting_on(storage)


def sink_from(
    target: Target | None, source: object, force: object, results: list[bytes]
) -> _native.Sink:
    """Without a target, the bytes are appended to `results`."""
    if target is None:
        return _native.Sink.appending(results)
    if isinstance(target, str | os.PathLike):
        sink = _native.Sink.file(checked(target), bool(force))
    else:
        require_binary(target, "write", "a target is a path or a binary file")
        # A socket can be read and written at once.
        if target is source and (_can_seek(target) or isinstance(target, mmap.mmap)):
            raise UsageError("the target is the same file as the input", "write to another one")
        writer = Writer(target)
        sink = _native.Sink.stream(writer, writer.storage)
    storage = storage_of(source)
    return sink if storage is None else sink.sparing_input(storage)
