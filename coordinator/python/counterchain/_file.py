"""A sealed file's plaintext as a file object."""

import errno
import io
import os
import re
import sys
from typing import TYPE_CHECKING, Unpack

from . import _keywords, _native
from ._endpoints import Source, archive_path, checked, reading
from ._errors import UsageError

if TYPE_CHECKING:
    from typing_extensions import Buffer


class _Plaintext(io.RawIOBase):
    def __init__(self, reader: _native.Reader, name: object) -> None:
        self._reader: _native.Reader | None = reader
        self._position = 0
        if isinstance(name, str | os.PathLike):
            self.name = os.fsdecode(name)

    def reader(self) -> _native.Reader:
        if self._reader is None:
            raise ValueError("I/O operation on closed file")
        return self._reader

    def close(self) -> None:
        self._reader = None
        super().close()

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def left_of_segment(self, offset: int) -> int:
        segment_size = self.reader().segment_size()
        return segment_size - offset % segment_size

    def read_at(self, offset: int, size: int) -> bytes:
        # A segment at a time, so that Ctrl-C is seen and no more is allocated than exists.
        data = io.BytesIO()
        room = memoryview(bytearray(min(self.left_of_segment(0), size)))
        while data.tell() < size:
            wanted = min(self.left_of_segment(offset + data.tell()), size - data.tell())
            count = self.reader().read_into(offset + data.tell(), room[:wanted])
            if data.write(room[:count]) < wanted:
                break
        return data.getvalue()

    def readinto(self, buffer: "Buffer", /) -> int:
        view = memoryview(buffer).cast("B")
        if view.readonly:
            raise TypeError("readinto() needs a writable buffer")
        # Reading ahead must not run into damage that nobody has asked about.
        view = view[: self.left_of_segment(self._position)]
        count = self.reader().read_into(self._position, view)
        self._position += count
        return count

    def readall(self) -> bytes:
        data = self.read_at(self._position, sys.maxsize)
        self._position += len(data)
        return data

    def seek(self, offset: int, whence: int = os.SEEK_SET, /) -> int:
        if whence == os.SEEK_END:
            offset += self.reader().size()
        elif whence == os.SEEK_CUR:
            offset += self._position
        elif whence != os.SEEK_SET:
            raise ValueError(f"whence cannot be {whence}")
        if offset < 0:
            raise OSError(errno.EINVAL, os.strerror(errno.EINVAL))
        self._position = offset
        return offset


class _Member(_Plaintext):
    """Its size is known beforehand, so a range is read straight into the bytes that hold it."""

    def read_at(self, offset: int, size: int) -> bytes:
        return self.reader().read_of_member(offset, min(size, sys.maxsize))


class File(io.BufferedReader):
    """A seekable binary file, of which every byte is authenticated before it is given."""

    raw: _Plaintext
    mode = "rb"

    @property
    def size(self) -> int:
        """Authenticates the last segment, so a file that was cut short raises DamagedError."""
        return self.raw.reader().size()

    def read_at(self, offset: int, size: int) -> bytes:
        """Leaves the position alone, so any number of threads may call it at once."""
        if offset < 0 or size < 0:
            raise ValueError("the offset and the size cannot be negative")
        return self.raw.read_at(offset, size)


_BUFFER_SIZE = 64 * 1024


def file_of_member(reader: _native.Reader, name: _keywords.Path) -> File:
    return File(_Member(reader, name), _BUFFER_SIZE)


def require_reading_bytes(mode: str) -> None:
    if mode not in ("rb", "br"):
        raise UsageError(
            f"the only mode is 'rb', not {mode!r}",
            "to read text, wrap the file in io.TextIOWrapper; to write, use `encrypt()`",
        )


def _is_mode(second: object, source: object) -> bool:
    """Only an archive has members, and it is a directory."""
    return (
        isinstance(second, str)
        and re.fullmatch("[rwxabt+]{1,3}", second) is not None
        and not (isinstance(source, str | os.PathLike) and os.path.isdir(source))
    )


def open(
    source: Source,
    member: _keywords.Path | None = None,
    mode: str = "rb",
    **keywords: Unpack[_keywords.Open],
) -> File:
    """Opens a sealed file, or a member of an archive. Only segments that are read are opened.

    A member stays on its snapshot, whatever is added later. For many members, use an Archive. A
    file's mode may come second, as for the built-in function.
    """
    if mode == "rb" and _is_mode(member, source):
        member, mode = None, str(member)
    require_reading_bytes(mode)
    if member is not None:
        reader = _native.open_member(archive_path(source), checked(member), keywords)
        return file_of_member(reader, member)
    if keywords.get("snapshot") is not None:
        raise UsageError("`snapshot` is for a member of an archive", "name the member second")
    with reading(source, seek=True) as opened:
        return File(_Plaintext(_native.open(opened, keywords), source), _BUFFER_SIZE)
