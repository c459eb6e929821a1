"""Reading and writing file objects, so that nothing passes for done that was not."""

import errno
import inspect
import io
import os
import stat
from concurrent.futures import Future
from typing import Any, Protocol

from ._errors import InputOutputError


class Readable(Protocol):
    def read(self, size: int, /) -> bytes | None: ...


class Writable(Protocol):
    def write(self, data: bytes, /) -> object: ...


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
