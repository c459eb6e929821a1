import json
import os
import pickle
import re
import shutil
import subprocess
import sys
from dataclasses import asdict
from datetime import datetime
from pathlib import Path

import counterchain
import pytest
from counterchain import Change, archive, diff, prune, snapshots

DATA = Path(__file__).parents[1] / "data"
KEY = {"keys": ["my.key"]}
STRAY = os.fsdecode(b"stray\xff")


@pytest.fixture
def runs(plain):
    """The reports of three runs into `box`. Only the first has `big`."""
    Path("tree").mkdir()
    Path("tree/big").write_bytes(plain)
    reports = []
    for text in ("one", "two", "three"):
        Path("tree", STRAY).write_text(text)
        reports.append(archive("tree", "box", update=True, delete=True, **KEY))
        Path("tree/big").unlink(missing_ok=True)
    return reports


@pytest.fixture
def ids(runs):
    return [run.snapshot for run in runs]


def ids_in(box):
    return [each.id for each in snapshots(box, **KEY)]


def size_of_packs():
    return sum(pack.stat().st_size for pack in Path("box/packs").iterdir())


def test_snapshots_have_the_fields_of_the_commands_json(runs, plain):
    found = snapshots("box", **KEY)
    assert [(each.id, each.bytes_stored) for each in found] == [
        (run.snapshot, run.bytes_stored) for run in runs
    ]
    assert [(each.files, each.bytes) for each in found] == [(2, len(plain) + 3), (1, 3), (1, 5)]
    command = ["counterchain", "snapshots", "box", "-k", "my.key", "--json"]
    for each, printed in zip(found, json.loads(subprocess.check_output(command)), strict=True):
        assert each.time == datetime.fromisoformat(printed["time"])
        assert f".{each.time_ns % 10**9:09}Z" in printed.pop("time")
        assert asdict(each) == printed | {"time_ns": each.time_ns, "error": ""}


def test_a_source_and_a_directory_need_not_be_named_in_utf8():
    Path(STRAY).mkdir()
    archive(STRAY, "box", **KEY)
    assert snapshots("box", **KEY)[0].source == os.path.realpath(STRAY)
    Path(STRAY, STRAY).touch()
    assert diff("box", "latest", STRAY, **KEY) == [Change(STRAY, "added", [])]


def test_each_reader_takes_a_snapshot(ids):
    time = snapshots("box", **KEY)[1].time.isoformat()
    for which, text in ((ids[0], b"one"), ("latest~1", b"two"), (time, b"two"), (None, b"three")):
        with counterchain.open("box", STRAY, snapshot=which, **KEY) as file:
            assert file.read() == text
    oldest = {"snapshot": "latest~2", **KEY}
    assert [entry.path for entry in counterchain.list("box", **oldest)] == ["big", STRAY]
    assert counterchain.extract("box", "out", **oldest).snapshot == ids[0]
    assert Path("out", STRAY).read_text() == "one"
    assert counterchain.verify("box", **oldest).files == 2


def test_an_open_member_stays_on_its_snapshot(ids):
    with counterchain.open("box", STRAY, **KEY) as file:
        Path("tree", STRAY).write_text("four")
        archive("tree", "box", update=True, **KEY)
        assert file.read() == b"three"


def test_diff_compares_with_a_snapshot_or_a_directory(ids):
    assert diff("box", ids[0], "latest~1", **KEY) == [
        Change("big", "removed", []),
        Change(STRAY, "changed", ["content"]),
    ]
    assert diff("box", "latest", "tree", **KEY) == []
    Path("tree", STRAY).write_text("THREE")
    Path("tree", STRAY).chmod(0o700)
    Path("tree").rename("latest")
    with pytest.raises(counterchain.UsageError, match="names a snapshot, and also"):
        diff("box", "latest", "latest", **KEY)
    for directory in (Path("latest"), Path("latest").absolute(), "./latest"):
        changes = diff("box", "latest", directory, **KEY)
        assert changes == [Change(STRAY, "changed", ["content", "mode"])]


def test_a_diff_that_cannot_read_a_file_has_the_rest_in_its_report(ids):
    Path("tree", STRAY).chmod(0)
    Path("tree/new").touch()
    program = (
        "import counterchain, pickle, sys\n"
        "try:\n"
        "    counterchain.diff('box', 'latest', 'tree', keys='my.key')\n"
        "except counterchain.InputOutputError as error:\n"
        "    pickle.dump(error, sys.stdout.buffer)"
    )
    # Root could read it.
    limits = ["setpriv", "--inh-caps=-all", "--bounding-set=-all"] if os.geteuid() == 0 else []
    error = pickle.loads(subprocess.check_output([*limits, sys.executable, "-Bc", program]))
    assert list(error.report.failures) == [STRAY]
    assert error.report.differences == [Change("new", "added", [])]


def test_prune_drops_what_no_rule_keeps_and_frees_its_space(ids, plain):
    before = size_of_packs()
    planned = prune("box", keep_last=2, dry_run=True, **KEY)
    assert (ids_in("box"), size_of_packs()) == (ids, before)
    done = prune("box", keep_last=2, local=1, **KEY)
    for report in (planned, done):
        assert (report.dropped, report.kept) == (ids[:1], ids[1:])
        assert report.bytes_freed >= len(plain)
    assert (ids_in("box"), size_of_packs()) == (ids[1:], before - done.bytes_freed)
    assert prune("box", snapshot="latest", **KEY).dropped == ids[2:]
    assert counterchain.verify("box", **KEY)


def test_a_snapshot_that_cannot_be_read_is_named_and_can_be_dropped(ids):
    for copy in Path("box/snapshots").glob(f"{ids[1]}*"):
        copy.write_bytes(b"")
    assert [bool(each.error) for each in snapshots("box", **KEY)] == [False, True, False]
    (damage,) = counterchain.verify("box", **KEY).damaged
    assert (damage.cause, damage.snapshots) == ("snapshot", [ids[1]])
    counterchain.keygen("next.key")
    with pytest.raises(counterchain.DamagedError, match=re.escape("`prune(snapshot=ID)`")):
        counterchain.rekey("box", new_keys="next.key", **KEY)
    assert prune("box", snapshot=ids[1], **KEY).kept == [ids[0], ids[2]]
    assert counterchain.verify("box", **KEY)


def test_a_host_with_a_public_key_updates_and_its_snapshots_are_unproven(plain):
    Path("file").write_bytes(plain)
    first, second = (archive("file", "box", update=True, recipients="my.key.pub") for _ in "12")
    assert (first.bytes, second.bytes) == (len(plain), 0)
    assert Path("state/counterchain/host.key").is_file()
    assert [each.proven for each in snapshots("box", **KEY)] == [False, False]
    with pytest.warns(counterchain.CounterchainWarning, match="add `trust_archive=True`"):
        assert prune("box", keep_last=1, **KEY).dropped == []
    assert prune("box", keep_last=1, trust_archive=True, **KEY).dropped == [first.snapshot]


def test_an_archive_of_format_1_is_one_snapshot_without_a_source():
    shutil.copytree(DATA / "archive-1", "old")
    Path(shutil.copy(DATA / "format-1/test.key", "old.key")).chmod(0o600)
    (only,) = snapshots("old", keys="old.key")
    assert (only.host, only.source, only.error) == ("", "", "")
    assert counterchain.extract("old", "out", snapshot=only.id, keys="old.key").files == only.files


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (
            lambda: prune("box", **KEY),
            "`keep_weekly` or `keep_monthly`, or else drop one with `snapshot`",
        ),
        (lambda: prune("box", keep_last=1, snapshot="latest", **KEY), "both what to keep"),
        (
            lambda: prune("box", keep_last=1, keep_daily=-1, **KEY),
            "`keep_daily` cannot be negative",
        ),
        (lambda: counterchain.list("box", snapshot="latest~3", **KEY), "`snapshots()` lists them"),
        (lambda: counterchain.list("box", members="big", **KEY), "`list()`"),
        (lambda: counterchain.open("box", snapshot="latest", **KEY), "`snapshot` is for a member"),
        (lambda: counterchain.verify("my.key", snapshot="latest", **KEY), "is not an archive"),
        (lambda: diff("box", "yesterday", "latest", **KEY), "'yesterday' names no snapshot"),
        (lambda: archive("tree", "new", compression="3", **KEY), 'must be an int or "none"'),
        (lambda: archive("tree", "new", compression=False, **KEY), "`compression`"),
        (lambda: archive("tree", "new", compression=2**32 + 1, **KEY), "zstd's levels"),
        (lambda: archive("tree", "new", pack_size=1, **KEY), "`pack_size` must be from"),
        (
            lambda: archive("tree", "box", update=True, recipients="my.key.pub", passphrase="x"),
            "`rekey()`",
        ),
    ],
)
def test_a_refusal_names_keywords_and_changes_nothing(ids, call, words):
    with pytest.raises(counterchain.UsageError, match=re.escape(words)) as caught:
        call()
    assert not re.search(r"--\w| -[kro]\b", str(caught.value))
    assert (ids_in("box"), Path("new").exists()) == (ids, False)
