import os
import subprocess
import sys
from pathlib import Path

import counterchain
import pytest
from counterchain import Change

KEY = {"keys": ["my.key"]}
STRAY = os.fsdecode(b"stray\xff")


@pytest.fixture
def box(plain):
    Path("tree/docs").mkdir(parents=True)
    Path("tree/big").write_bytes(plain)
    Path("tree/docs", STRAY).write_text("odd")
    Path("tree/skip.tmp").touch()
    Path("tree/link").symlink_to("big")
    assert counterchain.archive("tree", "box", exclude="*.tmp", **KEY).files == 3
    return Path("box")


def test_an_archive_is_listed_updated_and_restored(box, plain):
    entries = {entry.path: entry for entry in counterchain.list(box, **KEY)}
    assert list(entries) == ["big", "docs", f"docs/{STRAY}", "link"]
    assert entries["big"].modified_ns == Path("tree/big").stat().st_mtime_ns
    assert (entries["link"].type, entries["link"].target) == ("symlink", "big")
    with pytest.raises(counterchain.UsageError, match="`update=True`"):
        counterchain.archive("tree", box, **KEY)
    Path("tree/link").unlink()
    assert counterchain.archive("tree", box, update=True, delete=True, **KEY).files_unchanged == 2
    counterchain.rekey(box, new_keys="my.key", **KEY)
    assert counterchain.verify(box, local=2, **KEY)
    counterchain.extract(box, "part", members=f"docs/{STRAY}", **KEY)
    assert [path.read_text() for path in Path("part").glob("*/*")] == ["odd"]
    assert counterchain.extract(box, "out", **KEY).files == 3
    assert Path("out/big").read_bytes() == plain


def test_members_choose_what_is_listed_and_none_is_refused(box):
    chosen = counterchain.list(box, members=iter(["link", Path("docs")]), **KEY)
    assert [entry.path for entry in chosen] == ["docs", f"docs/{STRAY}", "link"]
    assert counterchain.list(box, members=f"docs/{STRAY}", **KEY) == [chosen[1]]
    with pytest.raises(ValueError, match="members is empty"):
        counterchain.list(box, members=iter([]), **KEY)
    with pytest.raises(ValueError, match="members is empty"):
        counterchain.extract(box, "none", members=[], **KEY)


def test_compression_is_on_unless_it_is_the_word_none():
    text = b"".join(b"line %d\n" % number for number in range(50_000))
    Path("text").write_bytes(text)
    stored = {}
    for level in (None, 1, -50, "none"):
        report = counterchain.archive("text", f"box{level}", compression=level, **KEY)
        assert (report.bytes, report.bytes_read) == (len(text), len(text))
        stored[level] = report.bytes_stored
    assert stored[None] == stored[1] < stored[-50] < len(text) < stored["none"]


def test_packs_have_about_the_size_that_is_asked_for(plain):
    Path("file").write_bytes(plain)
    assert counterchain.archive("file", "small", pack_size="1 MiB", **KEY).packs == 3
    assert counterchain.archive("file", "large", pack_size=2**23, **KEY).packs == 1


def test_patterns_come_from_files_before_those_of_exclude(box):
    Path(STRAY).write_text("# not these\n*.tmp\nbig\nlink\n")
    counterchain.archive("tree", "part", exclude_from=STRAY, exclude="!link", **KEY)
    paths = [entry.path for entry in counterchain.list("part", **KEY)]
    assert paths == ["docs", f"docs/{STRAY}", "link"]


def test_one_file_system_leaves_out_what_is_mounted():
    Path("tree/disk").mkdir(parents=True)
    Path("tree/file").touch()
    mounted = ["unshare", "--map-root-user", "--mount", "sh", "-ec"]
    mounted += ['mount -t tmpfs none tree/disk; touch tree/disk/other; exec "$@"', "sh"]
    if subprocess.run([*mounted, "true"]).returncode != 0:
        pytest.skip("this user cannot mount in a namespace")
    program = (
        "from counterchain import archive\n"
        "for one in False, True:\n"
        "    print(archive('tree', f'box{one}', one_file_system=one, keys='my.key').files)"
    )
    assert subprocess.check_output([*mounted, sys.executable, "-Bc", program]) == b"2\n1\n"


def test_a_dry_run_lists_the_differences_and_writes_nothing(box):
    Path("tree/docs", STRAY).write_text("even")
    Path("tree/link").unlink()
    before = sorted(box.rglob("*"))
    report = counterchain.archive("tree", box, update=True, delete=True, dry_run=True, **KEY)
    assert report.differences == [
        Change(f"docs/{STRAY}", "changed", ["content"]),
        Change("link", "removed", []),
        Change("skip.tmp", "added", []),
    ]
    assert (report.snapshot, report.bytes, sorted(box.rglob("*"))) == (None, 4, before)


def test_inspect_counts_an_archives_packs(box):
    found = counterchain.inspect(box)
    sizes = [pack.stat().st_size for pack in (box / "packs").iterdir()]
    assert (found.archive, found.packs, found.stored_bytes) == (True, len(sizes), sum(sizes))
    assert ([slot.kind for slot in found.slots], found.weak, found.segments) == (
        ["key"],
        False,
        None,
    )


def test_a_member_opens_as_a_seekable_file(box, plain):
    with counterchain.open(box, "big", **KEY) as file:
        file.seek(2_097_000)
        assert (file.size, file.read(1000)) == (len(plain), plain[2_097_000:2_098_000])
    with pytest.raises(counterchain.UsageError, match="has no 'gone'"):
        counterchain.open(box, "gone", **KEY)


@pytest.mark.parametrize("salvage", [False, True])
def test_damage_raises_once_the_rest_is_restored(box, plain, salvage):
    older = set((box / "packs").iterdir())
    Path("tree/big").write_bytes(plain[:1000])
    newer = counterchain.archive("tree", box, update=True, **KEY).snapshot
    (pack,) = set((box / "packs").iterdir()) - older
    pack.unlink()
    (damage,) = set(counterchain.verify(box, **KEY).damaged)
    assert (damage.path, damage.snapshots) == ("big", [newer])
    assert pack.name in damage.detail
    assert counterchain.verify(box, snapshot="latest~1", **KEY)
    assert not counterchain.verify(box, snapshot=newer, **KEY)
    with pytest.raises(counterchain.DamagedError) as raised:
        counterchain.extract(box, "out", salvage=salvage, **KEY)
    assert raised.value.report.damaged[0].cause == "pack"
    assert (Path("out/big").exists(), Path("out/docs", STRAY).exists()) == (salvage, True)


def test_a_file_that_fails_is_in_the_report(box):
    Path("tree/docs").rename("docs")
    Path("tree/docs").touch()
    with (
        pytest.warns(counterchain.CounterchainWarning, match="was a directory"),
        pytest.raises(counterchain.InputOutputError) as raised,
    ):
        counterchain.archive("tree", box, update=True, **KEY)
    report = raised.value.report
    assert (list(report.failures), report.files_failed) == (["docs"], 1)
    newest = counterchain.snapshots(box, **KEY)[-1]
    assert (newest.id, newest.files_failed) == (report.snapshot, 1)


def test_rekey_gives_up_access_only_by_force(box):
    counterchain.keygen("other")
    with pytest.raises(counterchain.UsageError) as raised:
        counterchain.rekey(box, new_recipients="other.pub", **KEY)
    assert "`new_keys`" in raised.value.hint
    counterchain.rekey(box, new_recipients="other.pub", force=True, **KEY)
    assert counterchain.extract(box, "out", keys="other", trust_archive=True).files > 0


def test_an_error_shows_a_names_control_characters_as_text(box):
    with pytest.raises(counterchain.InputOutputError) as raised:
        counterchain.archive("gone\x1b[2K", box, update=True, **KEY)
    assert "gone\\x1b[2K" in raised.value.cause
