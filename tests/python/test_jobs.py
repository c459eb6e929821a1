import array
import gzip
import io
import json
import mmap
import os
import re
import shlex
import subprocess
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from pathlib import Path

import counterchain
import pytest

KEY = {"keys": ["my.key"]}


def command(*words, given=None):
    return subprocess.run(["counterchain", *words], input=given, stdout=-1, check=True).stdout


@contextmanager
def worker(*flags):
    words = ["counterchain-worker", "--listen", "127.0.0.1:0", "--until-stdin-closes", *flags]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as child:
        yield next(
            found[1] for line in child.stderr if (found := re.search(r"listening on (\S+)", line))
        )


def test_python_and_the_command_open_each_others_files(plain, sealed):
    assert command("decrypt", "-k", "my.key", given=sealed) == plain
    assert counterchain.decrypt(command("encrypt", "-k", "my.key", given=plain), **KEY) == plain
    raw = ("--raw", "--cipher", "des", "--mode", "cc", "--key-hex", "01" * 8, "--iv-hex", "02" * 8)
    scheme = {"cipher": "des", "mode": "cc", "key": b"\1" * 8}
    message = counterchain.encrypt_raw(plain, iv=b"\2" * 8, **scheme)
    assert message == command("encrypt", *raw, given=plain)
    with pytest.warns(counterchain.CounterchainWarning, match="MAC is partial"):
        assert counterchain.decrypt_raw(message, **scheme) == plain


@pytest.mark.parametrize("size", [0, 1, 1 << 20, 5_000_001])
def test_bytes_come_back_as_bytes(size):
    data = os.urandom(size)
    for wrap in (bytes, io.BytesIO):
        result = counterchain.decrypt(wrap(counterchain.encrypt(wrap(data), **KEY)), **KEY)
        assert type(result) is bytes
        assert result == data


def test_every_kind_of_source(plain):
    Path("plain").write_bytes(plain)
    Path("plain.gz").write_bytes(gzip.compress(plain, 1))
    with ExitStack() as files:
        skipped = io.BytesIO(b"skip" + plain)
        skipped.seek(4)
        unbuffered = files.enter_context(open("plain", "rb", buffering=0))
        for source in (
            "plain",
            Path("plain"),
            bytearray(plain),
            array.array("I", plain),
            memoryview(plain[::-1])[::-1],
            files.enter_context(mmap.mmap(unbuffered.fileno(), 0, prot=mmap.PROT_READ)),
            skipped,
            unbuffered,
            files.enter_context(gzip.open("plain.gz")),
            counterchain.Command("cat plain"),
        ):
            assert counterchain.decrypt(counterchain.encrypt(source, **KEY), **KEY) == plain


def test_every_kind_of_target(plain, sealed):
    class Reluctant(io.RawIOBase):
        taken = b""

        def write(self, data):
            self.taken += data[:300_000]
            return len(data[:300_000])

    report = counterchain.decrypt(sealed, "named", threads=2, **KEY)
    assert (report.bytes, report.segments, len(report.workers)) == (len(plain), 3, 2)
    assert Path("named").read_bytes() == plain
    assert Path("named").stat().st_mode & 0o777 == 0o600
    with open("buffered", "wb") as file:
        counterchain.decrypt(sealed, file, length=10, **KEY)
        assert Path("buffered").read_bytes() == plain[:10]
    counterchain.decrypt(sealed, target := Reluctant(), **KEY)
    assert target.taken == plain


def test_a_part(plain, sealed):
    for source in (sealed, io.BytesIO(sealed)):
        part = counterchain.decrypt(source, offset="2 MiB", length=7, **KEY)
        assert part == plain[2 << 20 :][:7]


MOCK_SSH = shlex.quote(str(Path(__file__).parents[1] / "support" / "mock_ssh.sh"))


def test_every_placement(plain, directory):
    Path("plain").write_bytes(plain)
    counterchain.keygen("boss", node=True)
    counterchain.keygen("hand", node=True)
    secured = ("--node-key", "hand", "--allow", "boss.pub", "--share", str(directory))
    with worker("--insecure") as bare, worker(*secured) as keyed:
        Path("cluster").write_text(f"{keyed} {Path('hand.pub').read_text()}")
        for placement, name in (
            ({"threads": 1}, "thread-1"),
            ({"local": 2, "recheck": True}, "local-1"),
            ({"ssh": ["one", "two"], "ssh_command": MOCK_SSH, "shared": directory}, "one"),
            ({"workers": [bare], "insecure": True}, bare),
            ({"cluster": "cluster", "node_key": "boss"}, keyed),
            ({"cluster": "cluster", "node_key": "boss", "shared": directory}, keyed),
        ):
            report = counterchain.encrypt("plain", "sealed", force=True, **placement, **KEY)
            assert report.workers[0].name == name
            counterchain.decrypt("sealed", "out", force=True, **placement, **KEY)
            assert Path("out").read_bytes() == plain


def test_status_shows_what_the_command_does():
    with worker("--insecure", "--threads", "3") as address:
        shown = json.loads(command("status", "--json", "--insecure", "--workers", address))
        up, down = counterchain.status(workers=[address, "127.0.0.1:1"], insecure=True)
    assert (up.threads, up.kernels["aes-256"][-1]) == (3, "scalar")
    times = {"round_trip_seconds": 0}
    assert asdict(up) | times == shown["workers"][0] | times | {"problem": ""}
    assert (down.name, down.reachable, bool(down.problem)) == ("127.0.0.1:1", False, True)


def test_inspect_shows_what_the_command_does(sealed):
    Path("sealed").write_bytes(sealed)
    shown = json.loads(command("inspect", "--json", "sealed"))
    slot = counterchain.Slot("key", shown.pop("slots")[0]["fingerprint"], 0, 0)
    file = io.BytesIO(sealed)
    for source in ("sealed", sealed, file):
        found = counterchain.inspect(source)
        assert shown.items() <= asdict(found).items()
        assert (found.slots, found.segments, found.archive) == ([slot], 3, False)
    assert file.tell() == 0
    assert counterchain.inspect(counterchain.Command("cat sealed")).segments is None
    with pytest.raises(counterchain.DamagedError):
        counterchain.inspect(b"some other data")


def test_a_fork_during_an_ssh_job_does_not_hold_it_up(plain):
    reading, writing = os.pipe()
    forks = []

    def fork_once(_done, _total):
        if not forks and Path("one.worker").exists():
            forks.append(os.fork())
            if forks == [0]:
                os.read(reading, 1)
                os._exit(0)

    counterchain.encrypt(plain, ssh="one", ssh_command=MOCK_SSH, progress=fork_once, **KEY)
    os.write(writing, b".")
    assert os.waitpid(forks[0], 0)[1] == 0


def test_passphrases_and_sealed_keys(plain):
    fingerprint = counterchain.keygen("locked.key", key_passphrase="größe")
    Path("words").write_text("größe\r\n", encoding="utf-8-sig")
    key = counterchain.load_key("locked.key", key_passphrase_file="words")
    assert key.fingerprint == fingerprint
    data = counterchain.encrypt(plain, recipients="locked.key.pub", passphrase=b"other")
    assert counterchain.decrypt(data, keys=key, passphrase=pytest.fail) == plain
    assert counterchain.decrypt(data, passphrase=lambda: "other") == plain


def test_rekey(plain, sealed, damaged):
    counterchain.keygen("new.key")
    change = {"keys": "my.key", "new_keys": "new.key"}
    assert counterchain.decrypt(counterchain.rekey(sealed, **change), keys="new.key") == plain
    Path("file").write_bytes(sealed)
    assert counterchain.rekey("file", **change).bytes == len(plain)
    assert counterchain.decrypt("file", keys="new.key") == plain
    Path("file").write_bytes(damaged)
    with pytest.raises(counterchain.DamagedError):
        counterchain.rekey("file", **change)
    assert Path("file").read_bytes() == damaged


def test_verify_reports_damage_and_salvage_recovers_the_rest(plain, sealed, damaged):
    assert counterchain.verify(sealed, local=1, **KEY)
    report = counterchain.verify(damaged, **KEY)
    assert not report
    assert [(d.offset, d.length, d.cause) for d in report.damaged] == [
        (1 << 20, 1 << 20, "segment")
    ]
    with pytest.raises(counterchain.DamagedError) as caught:
        counterchain.decrypt(damaged, salvage=True, **KEY)
    assert caught.value.report.damaged == report.damaged
    assert caught.value.salvaged == plain[: 1 << 20] + bytes(1 << 20) + plain[2 << 20 :]


def test_an_empty_stream_does_not_cost_the_old_file(sealed):
    Path("backup").write_bytes(sealed)
    with pytest.warns(counterchain.CounterchainWarning, match="kept as backup.old") as caught:
        counterchain.encrypt(io.BytesIO(), "backup", force=True, **KEY)
    assert caught[0].filename == __file__
    assert Path("backup.old").read_bytes() == sealed


def test_a_pipeline_ends_as_it_does_in_a_shell():
    source = counterchain.Command("{ (while :; do echo x; done) || true; } | head -1")
    assert counterchain.decrypt(counterchain.encrypt(source, **KEY), **KEY) == b"x\n"


@pytest.mark.parametrize("mode", ["cc", "ctr"])
def test_salvage_gives_the_same_in_memory_as_in_a_file(plain, mode):
    whole = counterchain.encrypt(plain[:5000], mode=mode, segment_size=1024, **KEY)
    for cut in range(300, len(whole), 211):
        for data in (whole[:cut], whole[:cut] + bytes(1500) + whole[cut + 1500 :]):
            with pytest.raises(counterchain.DamagedError):
                counterchain.decrypt(data, "out", salvage=True, force=True, **KEY)
            with pytest.raises(counterchain.DamagedError) as caught:
                counterchain.decrypt(data, salvage=True, **KEY)
            assert caught.value.salvaged == Path("out").read_bytes()
