import os
from pathlib import Path

import counterchain
import pytest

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
    with pytest.raises(ValueError, match="members is empty"):
        counterchain.extract(box, "none", members=[], **KEY)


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
def test_damage_raises_once_the_rest_is_restored(box, salvage):
    max((box / "packs").iterdir(), key=lambda pack: pack.stat().st_size).unlink()
    assert [each.path for each in counterchain.verify(box, **KEY).damaged] == ["big"]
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
    assert list(raised.value.report.failures) == ["docs"]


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
