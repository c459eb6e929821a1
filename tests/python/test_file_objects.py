"""File objects get the checks that paths get."""

import asyncio
import errno
import fcntl
import gzip
import io
import mmap
import os
import socket
import subprocess
import sys
import tempfile
from concurrent.futures import Future
from contextlib import ExitStack
from pathlib import Path

import counterchain
import pytest
from counterchain import InputOutputError, UsageError, decrypt, encrypt

KEY = {"keys": ["my.key"]}


class Delegating:
    def __init__(self, file):
        self.file = file

    def __getattr__(self, name):
        return getattr(self.file, name)


class Forwarding(Delegating):
    def write(self, data):
        return self.file.write(data)


class Reluctant(io.RawIOBase):
    def __init__(self, most):
        self.most = most
        self.taken = b""

    def write(self, data):
        self.taken += data[: self.most]
        return len(data[: self.most])


def test_short_writes_are_completed_or_refused(plain, sealed):
    decrypt(sealed, target := Delegating(Reluctant(300_000)), **KEY)
    assert target.taken == plain
    for target in (Forwarding(Reluctant(300_000)), Reluctant(0)):
        with pytest.raises(InputOutputError, match="took only"):
            decrypt(sealed, target, **KEY)


def test_room_that_ends_within_the_last_write_is_an_error():
    script = """if True:
        import counterchain, resource, tempfile
        resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))
        sealed = counterchain.encrypt(bytes(6000), keys="my.key")
        counterchain.decrypt(sealed, tempfile.NamedTemporaryFile(buffering=0), keys="my.key")"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, check=False)
    assert b"File too large" in result.stderr


@pytest.mark.parametrize("wrap", [Delegating, Forwarding])
def test_a_full_pipe_that_does_not_block_is_an_error(wrap):
    reading, writing = os.pipe2(os.O_NONBLOCK)
    with open(reading, "rb"), open(writing, "wb", buffering=0) as pipe:
        while pipe.write(bytes(4096)):
            pass
        with pytest.raises(BlockingIOError):
            encrypt(b"data", wrap(pipe), **KEY)


def test_a_write_that_returns_nothing_has_taken_all(plain, sealed):
    class Quiet(bytearray):
        write = bytearray.extend

    decrypt(sealed, target := Quiet(), **KEY)
    assert target == plain


def test_asynchronous_files_are_refused():
    class Coroutines:
        async def read(self, _):
            return b""

        write = read

    class Wrapped:
        def read(self, size):
            return Coroutines().read(size)

        write = read

    class Promising:
        def read(self, _):
            return Future()

        write = read

    for file in (Coroutines(), Wrapped(), Promising()):
        for ends in ((file, "out"), (b"data", file)):
            with pytest.raises(TypeError, match="asynchronous"):
                encrypt(*ends, **KEY)
    assert not os.path.exists("out")

    async def to_a_stream():
        near, far = socket.socketpair()
        _, writer = await asyncio.open_connection(sock=near)
        with far, pytest.raises(TypeError, match="asynchronous"):
            encrypt(b"data", writer, **KEY)
        writer.close()

    asyncio.run(to_a_stream())


def test_a_wrapped_text_file_is_refused():
    with pytest.raises(TypeError, match="binary mode"):
        encrypt(Delegating(io.StringIO("text")), **KEY)


def test_an_error_that_was_held_back_fails_the_call(monkeypatch):
    source = io.BytesIO(b"data")
    with open("/dev/full", "wb", buffering=0) as raw:
        target = io.BufferedWriter(raw)
        with pytest.raises(OSError, match="No space"):
            encrypt(source, target, **KEY)
    assert source.tell() == 0

    def fail(descriptor):
        assert os.fstat(descriptor).st_size > 0
        raise OSError(errno.EIO, "not stored")

    monkeypatch.setattr(os, "fsync", fail)
    with open("out", "wb") as target, pytest.raises(OSError, match="not stored"):
        encrypt(source, target, **KEY)


def test_the_target_may_not_be_the_source_or_a_key(plain):
    packed = gzip.compress(plain, 1)
    Path("data").write_bytes(packed)
    os.link("data", "link")
    key = Path("my.key").read_bytes()
    buffer = io.BytesIO(plain)
    with ExitStack() as files:
        file = files.enter_context(open("data", "r+b"))
        mapped = files.enter_context(mmap.mmap(file.fileno(), 0))
        for source, target in (
            ("data", file),
            (file, file),
            (file, "link"),
            (file, files.enter_context(open("link", "ab"))),
            (files.enter_context(gzip.open("data")), "data"),
            (mapped, mapped),
            (buffer, buffer),
            (plain, files.enter_context(open("my.key", "r+b"))),
        ):
            with pytest.raises(UsageError, match="is the same file as"):
                encrypt(source, target, force=True, **KEY)
    assert Path("data").read_bytes() == packed
    assert Path("my.key").read_bytes() == key
    assert buffer.getvalue() == plain


def test_one_socket_may_be_both_ends():
    near, far = socket.socketpair()
    with near, far, near.makefile("rwb") as file:
        far.sendall(b"data")
        far.shutdown(socket.SHUT_WR)
        encrypt(file, file, **KEY)
        assert decrypt(far.recv(1 << 16), **KEY) == b"data"


def test_ciphertext_is_not_written_to_a_terminal():
    leader, follower = os.openpty()
    with (
        open(leader, "rb"),
        open(follower, "wb") as terminal,
        pytest.raises(UsageError, match="terminal"),
    ):
        encrypt(b"data", terminal, **KEY)


@pytest.mark.parametrize("opener", [open, gzip.open])
def test_a_source_that_changes_fails_the_job(plain, opener):
    with opener("data", "wb") as file:
        file.write(plain)

    class Meddling(Delegating):
        def read(self, size):
            with open("data", "r+b") as file:
                file.write(Path("data").read_bytes()[:1])
            return self.file.read(size)

    with opener("data", "rb") as file, pytest.raises(InputOutputError, match="changed while"):
        encrypt(Meddling(file), "out", **KEY)
    assert not os.path.exists("out")


def test_what_a_source_still_buffers_is_no_change(plain):
    Path("data").write_bytes(plain)
    with open("data", "r+b") as file:
        file.read(1)
        file.write(b"new")
        file.seek(0)
        assert decrypt(encrypt(file, **KEY), **KEY) == plain[:1] + b"new" + plain[4:]


def test_a_source_that_was_left_at_its_end_is_refused(sealed):
    with tempfile.TemporaryFile(dir=".") as file:
        for source in (io.BytesIO(), file):
            source.write(sealed)
            for call in (encrypt, decrypt, counterchain.verify, counterchain.open):
                with pytest.raises(UsageError, match=r"seek\(0\)"):
                    call(source, **KEY)
            source.seek(0)
            assert counterchain.verify(source, **KEY)


def test_an_empty_file_object_does_not_cost_the_old_file(sealed):
    Path("backup").write_bytes(sealed)
    with tempfile.TemporaryFile(dir=".") as file, pytest.warns(counterchain.CounterchainWarning):
        encrypt(file, "backup", force=True, **KEY)
    assert Path("backup.old").read_bytes() == sealed


def test_the_checks_leave_locks_held_and_a_spooled_file_in_memory(plain, sealed):
    Path("sealed").write_bytes(sealed)
    with open("sealed", "r+b") as source, open("out", "wb") as target:
        for file in (source, target):
            fcntl.lockf(file, fcntl.LOCK_EX)
        decrypt(source, target, **KEY)
        for name in ("sealed", "out"):
            script = (
                f"import fcntl; fcntl.lockf(open('{name}', 'ab'), fcntl.LOCK_EX | fcntl.LOCK_NB)"
            )
            other = subprocess.run([sys.executable, "-c", script], capture_output=True, check=False)
            assert b"BlockingIOError" in other.stderr
    with tempfile.SpooledTemporaryFile() as spooled:
        decrypt(sealed, spooled, **KEY)
        spooled.seek(0)
        assert decrypt(encrypt(spooled, **KEY), **KEY) == plain
        assert spooled.name is None


def test_open_takes_the_mode_that_it_has_and_names_it(plain, sealed):
    Path("sealed").write_bytes(sealed)
    os.mkdir("tree")
    Path("tree/rb").write_bytes(plain)
    counterchain.archive("tree", "archive", **KEY)
    for arguments in (("sealed", "rb"), (sealed, "rb"), ("archive", "rb"), ("archive", "rb", "rb")):
        with counterchain.open(*arguments, **KEY) as file:
            assert file.read() == plain
    counterchain.open("sealed", mode="rb", **KEY).close()
    for arguments in (("sealed", "r"), ("new", "wb"), ("sealed", "r+b"), ("archive", "rb", "rt")):
        with pytest.raises(UsageError, match="the only mode is 'rb'"):
            counterchain.open(*arguments, **KEY)
