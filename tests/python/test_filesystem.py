import errno
import os
import pickle
import subprocess
import sys
import tomllib
from pathlib import Path

import counterchain
import dask.dataframe
import fsspec
import pandas
import pyarrow.dataset
import pytest
from counterchain.filesystem import ArchiveFileSystem

ROOT = Path(__file__).parents[2]
KEY = {"keys": ["my.key"]}
URL = "counterchain://tables::box.cch"
TEXT = b"0123456789"


def update():
    counterchain.archive("tree", "box.cch", update=True, **KEY)


@pytest.fixture
def tree():
    Path("tree/d/deep").mkdir(parents=True)
    Path("tree/d/a.txt").write_bytes(TEXT)
    Path("tree/d/deep/b.txt").write_bytes(b"b")
    Path("tree/empty").mkdir()


@pytest.fixture
def files(tree):
    update()
    return fsspec.filesystem("counterchain", fo="box.cch", **KEY)


def write_tables(start):
    """Always with the same sizes and times."""
    for year in (2025, 2026):
        path = Path(f"tree/tables/year={year}/part.parquet")
        path.parent.mkdir(parents=True, exist_ok=True)
        pandas.DataFrame({"number": [start + year, start]}).to_parquet(path, compression=None)
        os.utime(path, (0, 0))
    update()


def test_it_lists_and_finds(files):
    assert files.ls("", detail=False) == files.ls("/", detail=False) == ["d", "empty"]
    assert files.ls("counterchain://./d/") == [files.info("d/a.txt"), files.info("d/deep")]
    assert files.ls("d/a.txt", detail=False) == ["d/a.txt"]
    assert files.find("") == files.glob("**/*.txt") == ["d/a.txt", "d/deep/b.txt"]
    assert [*files.walk("d")] == [("d", ["deep"], ["a.txt"]), ("d/deep", [], ["b.txt"])]
    assert (files.du("d"), files.ls("empty"), files.isdir("")) == (11, [], True)
    status = Path("tree/d/a.txt").stat()
    assert files.modified("d/a.txt").timestamp() == pytest.approx(status.st_mtime, abs=1e-5)
    for missing in ("gone", "d/a.txt/more", "../d", "d/\\x61.txt"):
        assert not files.exists(missing)
        for call in (files.info, files.ls, files.open, files.cat_file):
            with pytest.raises(FileNotFoundError):
                call(missing)


def test_it_reads_any_range(files):
    ends = (None, -20, -3, 0, 4, 10, 20)
    for start in ends:
        for end in ends:
            assert files.cat_file("d/a.txt", start, end) == TEXT[start:end]
    assert files.read_text("d/a.txt") == TEXT.decode()
    assert files.read_block("d/a.txt", 8, 5) == b"89"
    files.get("d", "out", recursive=True)
    assert Path("out/deep/b.txt").read_bytes() == b"b"
    with pytest.raises(IsADirectoryError):
        files.open("d")


def test_it_changes_nothing(files):
    for method, *arguments in (
        ("open", "new", "wb"),
        ("open", "d/a.txt", "r+"),
        ("pipe", "new", b""),
        ("put", "my.key.pub", "new"),
        ("mv", "d/a.txt", "new"),
        *((method, "empty") for method in ("mkdir", "makedirs", "rmdir", "rm", "touch")),
    ):
        with pytest.raises(OSError, match=os.strerror(errno.EROFS)):
            getattr(files, method)(*arguments)


def test_a_snapshot_of_one_file_has_a_top():
    Path("tree").write_bytes(TEXT)
    update()
    assert ArchiveFileSystem("box.cch", **KEY).cat("*") == {"tree": TEXT}


def test_links_are_followed_but_never_out_of_the_snapshot_or_in_circles(tree):
    nowhere = {
        "absolute": os.path.abspath("tree/d/a.txt"),
        "rooted": "/d/a.txt",
        "dangling": "gone",
        "outside": "../tree/d/a.txt",
        "itself": "itself",
    }
    links = {"file": "folder/../a.txt", "folder": "d/deep", "d/deep/up": ".."}
    for name, target in (links | nowhere).items():
        Path("tree", name).symlink_to(target)
    update()
    files = ArchiveFileSystem("box.cch", **KEY)
    assert files.cat("file") == files.cat("d/deep/up/deep/up/a.txt") == TEXT
    info = files.info("file")
    assert (info["type"], info["size"], info["destination"]) == ("file", 10, links["file"])
    assert files.glob("folder/*.txt") == ["folder/b.txt"]
    found = {name: info["type"] for name, info in files.find("d", detail=True).items()}
    assert found == {"d/a.txt": "file", "d/deep/b.txt": "file", "d/deep/up": "other"}
    assert {each["name"] for each in files.ls("") if each["type"] == "other"} == {*nowhere}
    assert "folder/up/a.txt" in files.find("")
    assert files.du("", total=False)["dangling"] == 0
    for name in nowhere:
        assert (files.exists(name), files.lexists(name)) == (False, True)
        with pytest.raises(FileNotFoundError):
            files.open(name)


def test_each_one_stays_on_its_snapshot_and_a_new_one_has_the_latest(files):
    pickled, written = pickle.dumps(files), files.to_json()
    Path("tree/d/a.txt").write_bytes(b"newer")
    update()
    newer = fsspec.filesystem("counterchain", fo="box.cch", **KEY)
    assert (newer.cat("d/a.txt"), newer == files) == (b"newer", False)
    for same in (files, pickle.loads(pickled), fsspec.AbstractFileSystem.from_json(written)):
        assert (same.cat("d/a.txt"), same) == (TEXT, files)


def test_it_holds_no_secret(tree):
    update()
    # A token that was made from the passphrase would let anyone test guesses at it quickly.
    files, same = (
        fsspec.url_to_fs("counterchain://d::box.cch", passphrase=words, **KEY)[0]
        for words in ("open sesame", "other words")
    )
    assert files.__dask_tokenize__() == same.__dask_tokenize__()
    assert files.cat("d/a.txt") == TEXT
    assert "sesame" not in f"{files!r} {vars(files)} {files.storage_options} {files.to_json()}"
    assert not ArchiveFileSystem._cache
    with pytest.raises(TypeError, match="no secret"):
        pickle.dumps(files)


def test_a_key_that_has_gone_does_not_pass_for_a_missing_file(files):
    os.unlink("my.key")
    copy = pickle.loads(pickle.dumps(files))
    for call in (copy.exists, copy.isfile, copy.isdir, copy.find):
        with pytest.raises(counterchain.Error, match=r"my\.key"):
            call("d")


def test_it_refuses_an_archive_that_is_not_mounted():
    for url in ("counterchain://d", "counterchain://d::memory://box.cch"):
        with pytest.raises(counterchain.UsageError, match="MEMBER::PATH"):
            fsspec.url_to_fs(url, **KEY)


def test_pandas_and_pyarrow_read_a_folder_of_parquet_files():
    write_tables(1)
    expected = pandas.read_parquet("tree/tables")
    assert pandas.read_parquet(URL, storage_options=KEY).equals(expected)
    files = ArchiveFileSystem(counterchain.Archive("box.cch", **KEY))
    tables = pyarrow.dataset.dataset("tables", filesystem=files, partitioning="hive")
    chosen = tables.to_table(filter=pyarrow.dataset.field("year") == 2026)
    assert chosen["number"].to_pylist() == [2027, 1]
    top = pandas.read_parquet("counterchain://::box.cch", storage_options=KEY)
    assert top.equals(expected)


def test_dask_reads_it_in_threads_and_in_processes():
    write_tables(1)
    older = dask.dataframe.read_parquet(URL, storage_options=KEY)["number"]
    assert [*older.compute()] == [2026, 1, 2027, 1]
    write_tables(2)
    newer = dask.dataframe.read_parquet(URL, storage_options=KEY)["number"]
    both = dask.compute(older, newer, scheduler="processes", num_workers=1)
    assert [[*each] for each in both] == [[2026, 1, 2027, 1], [2027, 2, 2028, 2]]


def test_fsspec_finds_it_by_its_entry_point_and_the_package_needs_no_fsspec(files):
    project = tomllib.loads((ROOT / "coordinator/python/pyproject.toml").read_text())["project"]
    ((name, value),) = project["entry-points"]["fsspec.specs"].items()
    Path("counterchain-0.dist-info").mkdir()
    Path("counterchain-0.dist-info/METADATA").write_text("Name: counterchain\n")
    Path("counterchain-0.dist-info/entry_points.txt").write_text(f"[fsspec.specs]\n{name}={value}")
    program = (
        "import counterchain, sys\n"
        "assert 'fsspec' not in sys.modules\n"
        "import fsspec\n"
        "with fsspec.open('counterchain://d/a.txt::box.cch', keys='my.key') as file:\n"
        "    sys.stdout.buffer.write(file.read())"
    )
    assert subprocess.check_output([sys.executable, "-Bc", program]) == TEXT
