import io
import os
import tarfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import counterchain
import pandas
import pytest

KEY = {"keys": ["my.key"]}


@pytest.mark.parametrize("kind", ["path", "bytes", "file"])
def test_it_reads_and_seeks_as_a_file_does(plain, sealed, kind):
    Path("sealed").write_bytes(sealed)
    source = {"path": "sealed", "bytes": sealed, "file": io.BytesIO(sealed)}[kind]
    model = io.BytesIO(plain)
    with counterchain.open(source, **KEY) as file:
        for method, *arguments in (
            ("read", 10),
            ("readline",),
            ("seek", (1 << 20) - 3),
            ("read", 1_200_000),
            ("seek", -5, os.SEEK_CUR),
            ("tell",),
            ("read",),
            ("read", 1),
            ("seek", -7, os.SEEK_END),
            ("read", 100),
            ("seek", 1 << 40),
            ("read",),
            ("seek", 0),
            ("read",),
        ):
            assert getattr(file, method)(*arguments) == getattr(model, method)(*arguments)
        assert file.size == len(plain)
        assert file.read_at(5, 1 << 60) == plain[5:]
        assert not file.writable()
    with pytest.raises(ValueError, match="closed"):
        file.read_at(0, 1)


def test_closing_it_frees_its_descriptor(sealed):
    Path("sealed").write_bytes(sealed)
    before = os.listdir("/proc/self/fd")
    with counterchain.open("sealed", **KEY) as file:
        assert os.listdir("/proc/self/fd") != before
    assert file.closed
    assert os.listdir("/proc/self/fd") == before


def test_threads_share_one_file(plain, sealed):
    offsets = range(0, len(plain), 9973)
    with counterchain.open(io.BytesIO(sealed), **KEY) as file, ThreadPoolExecutor(8) as threads:
        assert b"".join(threads.map(lambda at: file.read_at(at, 9973), offsets)) == plain


def test_damage_fails_only_the_reads_that_meet_it(plain, sealed, damaged):
    with counterchain.open(damaged, **KEY) as file:
        file.seek((1 << 20) - 10)
        assert file.read(10) == plain[: 1 << 20][-10:]
        with pytest.raises(counterchain.DamagedError, match="segment 1 "):
            file.read(1)
        file.seek(2 << 20)
        assert file.read() == plain[2 << 20 :]
    with counterchain.open(sealed[:-1], **KEY) as file:
        for call in (file.read, lambda: file.seek(0, os.SEEK_END)):
            with pytest.raises(counterchain.DamagedError, match="cut short"):
                call()


@pytest.mark.parametrize("mode", ["w", "w:gz"])
def test_tarfile_reads_from_it(plain, mode):
    Path("member").write_bytes(plain)
    with tarfile.open("all.tar", mode) as archive:
        archive.add("member")
        archive.add("my.key.pub")
    counterchain.encrypt("all.tar", "sealed", **KEY)
    with counterchain.open("sealed", **KEY) as file, tarfile.open(fileobj=file) as archive:
        assert archive.getnames() == ["member", "my.key.pub"]
        assert archive.extractfile("member").read() == plain


def test_pandas_reads_from_it():
    table = pandas.DataFrame({"number": range(300_000), "half": [n / 2 for n in range(300_000)]})
    counterchain.encrypt(table.to_parquet(), "sealed", **KEY)
    with counterchain.open("sealed", **KEY) as file:
        assert pandas.read_parquet(file).equals(table)
