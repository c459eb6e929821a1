import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import counterchain
import pytest

KEY = {"keys": ["my.key"]}


def test_other_threads_run_during_a_job(plain):
    os.mkfifo("fifo")
    with ThreadPoolExecutor(1) as thread:
        job = thread.submit(counterchain.encrypt, "fifo", **KEY)
        # The job cannot end before this has.
        Path("fifo").write_bytes(plain)
        assert counterchain.decrypt(job.result(), **KEY) == plain


def test_eight_threads_commit_eight_files(plain):
    def round_trip(number):
        counterchain.encrypt(plain, f"{number}.cch", local=1 if number % 2 else None, **KEY)
        return counterchain.decrypt(f"{number}.cch", **KEY)

    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(round_trip, range(8))) == [plain] * 8


def test_progress_ends_at_the_total(plain):
    seen = []
    counterchain.encrypt(plain, progress=lambda *both: seen.append(both), **KEY)
    assert seen == sorted(seen)
    assert seen[-1] == (len(plain), len(plain))


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGKILL])
@pytest.mark.parametrize("placement", ["threads=2", "local=2"])
def test_a_blocked_job_ends_with_its_program_and_leaves_nothing(placement, sent):
    os.mkfifo("fifo")
    script = f"""
import counterchain, signal
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    counterchain.encrypt("fifo", "out", keys="my.key", {placement})
except KeyboardInterrupt:
    print("interrupted")
"""
    words = [sys.executable, "-B", "-c", script]
    with (
        subprocess.Popen(words, stdout=-1, stderr=-1, start_new_session=True) as child,
        open("fifo", "wb") as fifo,
    ):
        fifo.write(bytes(8 << 20))
        (os.killpg if sent == signal.SIGINT else os.kill)(child.pid, sent)
        assert child.stdout.read() == (b"interrupted\n" if sent == signal.SIGINT else b"")
        # The workers share it, so it ends only when they have.
        assert child.stderr.read() == b""
    assert sorted(os.listdir()) == ["fifo", "my.key", "my.key.pub"]


@pytest.mark.parametrize(
    "work",
    [
        "counterchain.encrypt(data, keys='my.key')",
        "counterchain.encrypt(io.BytesIO(data), io.BytesIO(), keys='my.key')",
        "file.read_at(0, len(data))",
    ],
)
def test_a_program_can_exit_while_daemon_threads_work(work):
    script = f"""
import counterchain, io, threading
data = bytes(20 << 20)
file = counterchain.open(counterchain.encrypt(data, keys="my.key"), keys="my.key")
begun = threading.Semaphore(0)
def work():
    while True:
        {work}
        begun.release()
for _ in range(3):
    threading.Thread(target=work, daemon=True).start()
begun.acquire()
"""
    ended = subprocess.run([sys.executable, "-B", "-c", script], capture_output=True, text=True)
    assert (ended.returncode, ended.stderr) == (0, "")
