import multiprocessing
import os
import pickle
import random
import shutil
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path

import counterchain
import pytest
from counterchain import Archive

DATA = Path(__file__).parents[1] / "data"
KEY = {"keys": ["my.key"]}
STRAY = os.fsdecode(b"stray\xff")
FILES = {
    "train/0": b"",
    "train/1": random.Random(1).randbytes(30_000),
    "train/2": b"some text " * 60_000,
    STRAY: b"odd",
    # The second is how `list` shows the first.
    "x\n": b"a new line",
    "x\\x0a": b"a backslash",
}


def update(**more):
    return counterchain.archive("tree", "box", update=True, delete=True, **KEY, **more).snapshot


@pytest.fixture
def tree():
    Path("tree/train").mkdir(parents=True)
    for name, content in FILES.items():
        Path("tree", name).write_bytes(content)
    Path("tree/link").symlink_to("train/1")


@pytest.fixture
def first(tree):
    return update()


def leave_waste():
    """So that a prune rewrites the pack."""
    Path("tree/train/1").unlink()
    update()


def contents(archive):
    return {each.path: archive.read(each.path) for each in archive.list() if each.type == "file"}


def open_packs():
    files = (each.resolve() for each in Path("/proc/self/fd").iterdir())
    return [each for each in files if each.parent == Path("box/packs").resolve()]


def test_it_lists_and_opens_every_file(first):
    with Archive("box", **KEY) as archive:
        assert (archive.snapshot, archive.path) == (first, os.path.abspath("box"))
        assert archive.list() == counterchain.list("box", **KEY)
        assert archive.list(iter(["train/1", "train", "train"]))[1:] == archive.children("train")
        assert archive.entry("link").target == "train/1"
        assert archive.entry("train/3") is None
        assert archive.children("link") == archive.children("gone") == []
        assert contents(archive) == FILES
        assert archive.read("stray\\xff") == b"odd"
        file = archive.open(Path("train/2"))
    assert (file.name, file.size, file.read(4), file.seek(-5, 2)) == (
        "train/2",
        600_000,
        b"some",
        599_995,
    )
    assert (file.read(), file.read_at(262_140, 9), file.read_at(1 << 40, 1 << 70)) == (
        b"text ",
        b"some text",
        b"",
    )
    assert open_packs()
    file.close()
    assert not open_packs()
    for call in (archive.list, lambda: archive.open("train/1"), lambda: pickle.dumps(archive)):
        with pytest.raises(ValueError, match="closed"):
            call()


def test_it_refuses_what_is_no_file_to_read(first):
    archive = Archive("box", **KEY)
    for member, cause in (("gone", "has no"), ("train", "a directory"), ("link", "a symlink")):
        with pytest.raises(counterchain.UsageError, match=cause):
            archive.open(member)
    with pytest.raises(counterchain.UsageError, match="only mode"):
        archive.open("train/1", "w")
    with pytest.raises(ValueError, match="members is empty"):
        archive.list([])
    counterchain.keygen("other.key")
    with pytest.raises(counterchain.WrongKeyError):
        Archive("box", keys="other.key")


def test_damage_fails_only_the_files_that_meet_it(tree):
    update(segment_size=4096)
    (pack,) = Path("box/packs").iterdir()
    data = bytearray(pack.read_bytes())
    data[15_000] ^= 1
    pack.write_bytes(data)
    archive = Archive("box", **KEY)
    for _ in range(2):
        with pytest.raises(counterchain.DamagedError, match="segment 3 "):
            archive.read("train/1")
        assert archive.read("train/2") == FILES["train/2"]


def test_a_lost_key_fails_only_the_files_of_its_run(first):
    Path("tree/new").write_bytes(b"new")
    update()
    for copy in Path("box/keys").glob(first + "*"):
        copy.unlink()
    archive = Archive("box", **KEY)
    assert archive.read("new") == b"new"
    with pytest.raises(counterchain.DamagedError, match="is missing"):
        archive.read(STRAY)


def test_threads_share_it(first):
    names = [*FILES] * 20
    with Archive("box", **KEY) as archive, ThreadPoolExecutor(8) as threads:
        read = threads.map(lambda name: archive.open(name).read(), names)
        assert [*read] == [FILES[name] for name in names]


def test_a_pickle_has_paths_and_stays_on_its_snapshot(first, monkeypatch):
    archive = Archive("box", keys=iter([Path("my.key")]), snapshot="latest")
    pickled = pickle.dumps(archive)
    assert os.fsencode(os.path.abspath("my.key")) in pickled
    assert Path("my.key").read_bytes().split()[-1] not in pickled
    Path("tree", STRAY).write_text("newer")
    update()
    monkeypatch.chdir("/")
    assert contents(archive) == contents(pickle.loads(pickled)) == FILES
    shutil.rmtree(Path(archive.path, "snapshots"))
    # A process reads the entries once, however often it unpickles them.
    assert contents(pickle.loads(pickled)) == FILES


def test_a_secret_is_never_pickled(first):
    Path("words").write_text("open sesame\n")
    pickled = pickle.dumps(Archive("box", passphrase_file="words", **KEY))
    assert (os.fsencode(os.path.abspath("words")) in pickled, b"sesame" in pickled) == (True, False)
    assert contents(pickle.loads(pickled)) == FILES
    reading, writing = os.pipe()
    os.write(writing, b"open sesame\n")
    os.close(writing)
    for keyword, value in (
        ("passphrase", "open sesame"),
        ("passphrase", lambda: "open sesame"),
        ("passphrase_file", f"/dev/fd/{reading}"),
        ("keys", ["my.key", counterchain.load_key("my.key")]),
    ):
        archive = Archive("box", **KEY | {keyword: value})
        assert contents(archive) == FILES
        assert "sesame" not in repr(vars(archive))
        with pytest.raises(TypeError, match=f"`{keyword}` as a value.*no secret"):
            pickle.dumps(archive)
    os.close(reading)


def test_a_pickle_takes_no_planted_snapshot_for_its_own(first):
    pickled = pickle.dumps(Archive("box", **KEY))
    counterchain.keygen("other.key")
    counterchain.rekey("box", new_keys="other.key", new_recipients="my.key.pub", **KEY)
    with pytest.raises(counterchain.DamagedError, match="no longer proven"):
        pickle.loads(pickled).list()


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_workers_read_it(first, method):
    archive = Archive("box", **KEY)
    lost = Archive("box", keys=shutil.copy("my.key", "lost.key"))
    os.unlink("lost.key")
    leave_waste()
    with ProcessPoolExecutor(1, multiprocessing.get_context(method)) as workers:
        with pytest.raises(counterchain.Error, match=r"lost\.key"):
            workers.submit(lost.list).result()
        assert [*workers.map(archive.read, FILES)] == [*FILES.values()]


def test_a_child_inherits_it_while_other_threads_read(first):
    archive = Archive("box", keys=counterchain.load_key("my.key"))
    with ThreadPoolExecutor(2) as threads:
        for _ in range(5):
            reads = [threads.submit(contents, archive) for _ in range(8)]
            child = multiprocessing.get_context("fork").Process(
                target=lambda: sys.exit(contents(archive) != FILES), daemon=True
            )
            child.start()
            child.join(60)
            assert child.exitcode == 0
            assert all(each.result() == FILES for each in reads)


def test_it_follows_a_rekey_for_as_long_as_its_key_is_kept(first):
    leave_waste()
    kept, removed = Archive("box", **KEY), Archive("box", **KEY)
    counterchain.keygen("next.key")
    counterchain.prune("box", keep_last=1, **KEY)
    counterchain.rekey("box", new_keys=["my.key", "next.key"], **KEY)
    assert kept.read(STRAY) == b"odd"
    unmoved = Archive("box", **KEY)
    counterchain.rekey("box", new_keys="next.key", **KEY)
    assert unmoved.read(STRAY) == b"odd"
    with pytest.raises(counterchain.WrongKeyError):
        removed.read(STRAY)


def test_it_follows_the_migration_of_an_archive_from_before_snapshots():
    shutil.copytree(DATA / "archive-1", "box")
    key = {"keys": shutil.copy(DATA / "format-1/test.key", "old.key")}
    os.chmod("old.key", 0o600)
    archive, expected = Archive("box", **key), contents(Archive("box", **key))
    pickled, packs = pickle.dumps(archive), set(os.listdir("box/packs"))
    # A prune merges small packs once there are four.
    for name in ("one", "two"):
        Path(name).write_text(name)
        counterchain.archive(name, "box", update=True, **key)
    counterchain.prune("box", keep_last=3, **key)
    assert not packs <= set(os.listdir("box/packs"))
    assert contents(archive) == contents(pickle.loads(pickled)) == expected


def test_all_archives_together_keep_a_quarter_of_the_descriptors():
    Path("tree").write_bytes(random.Random(2).randbytes(10 << 20))
    update(pack_size="1 MiB")
    assert len(os.listdir("box/packs")) > 8
    program = (
        "import counterchain, os, resource\n"
        "resource.setrlimit(resource.RLIMIT_NOFILE, (24, 24))\n"
        "before = len(os.listdir('/proc/self/fd'))\n"
        "archives = [counterchain.Archive('box', keys='my.key') for _ in range(3)]\n"
        "assert all(each.read('tree') == open('tree', 'rb').read() for each in archives)\n"
        "print(len(os.listdir('/proc/self/fd')) - before)"
    )
    assert subprocess.check_output([sys.executable, "-Bc", program]) == b"6\n"


def test_the_command_takes_10000_members_among_its_flags(first):
    members = ["stray\\xff", "train", "train/1", "x\\\\x0a"] * 1250
    words = ["list", "box", *members, "-k", "my.key", *members, "--json", "--", "link"]
    listed = subprocess.check_output(["counterchain", *words])
    assert listed.count(b'"path"') == 7
    assert len(counterchain.list("box", members=[*members, *members, "link"], **KEY)) == 7
