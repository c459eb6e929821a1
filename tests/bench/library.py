"""Times the Python package beside the command and `cryptography`, then runs engine_bench.

Usage: PYTHONPATH=build/python build/venv/bin/python tests/bench/library.py build
It needs 3 GiB in TMPFS (default /dev/shm), and as much memory.
"""

import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import counterchain
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

Job = Callable[[], object]


def compare(title: str, ours: Job, name: str, peer: Job, most: float | None = None) -> None:
    """Keeps each one's best time: noise on a shared host only ever adds to it."""
    best = [float("inf")] * 2
    for run in range(2 * int(os.environ.get("ROUNDS", "7"))):
        shutil.rmtree("out", ignore_errors=True)
        Path("out").unlink(missing_ok=True)
        start = time.perf_counter()
        result = (ours, peer)[run % 2]()
        best[run % 2] = min(best[run % 2], time.perf_counter() - start)
        del result
    ratio = best[0] / best[1]
    target = "" if most is None else f"≤ {most:g}" + (", missed" if ratio > most else "")
    print(
        f"| {title} | {best[0]:.3g} | {name} | {best[1]:.3g} | {ratio:.2f}× the time | {target} |"
    )


def read_in_steps(step: int) -> None:
    with counterchain.open("sealed", keys="key") as file:
        while file.read(step):
            pass


def in_memory(size: str, data: bytes, most: float | None) -> None:
    key = counterchain.load_key("key")
    peer, nonce = AESGCM(os.urandom(32)), os.urandom(12)
    seal = partial(counterchain.encrypt, data, keys=key)
    peers_seal = partial(peer.encrypt, nonce, data, None)
    compare(f"Python, sealing {size} in memory", seal, "`AESGCM`", peers_seal, most)
    unseal = partial(counterchain.decrypt, seal(), keys=key)
    peers_unseal = partial(peer.decrypt, nonce, peers_seal(), None)
    compare(f"Python, opening {size} in memory", unseal, "`AESGCM`", peers_unseal, most)


def read_in_order() -> None:
    with counterchain.Archive("set.cch", keys="key") as archive:
        for entry in archive.list():
            if entry.type == "file":
                archive.open(entry.path).read()


def cpu_milliseconds(read: Callable[[str], object], names: list[str]) -> float:
    """For each, on average."""
    start = time.process_time()
    for name in names:
        read(name)
    return (time.process_time() - start) * 1000 / len(names)


def data_set(build: Path) -> None:
    """100,000 files of 1 to 8 kB, of which every other one can be compressed."""
    generator = random.Random(1)
    names = [f"class-{number // 1000}/sample-{number}" for number in range(100_000)]
    for number, name in enumerate(names):
        content = generator.randbytes(generator.randrange(1000, 8000))
        path = Path("set", name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.hex().encode()[: len(content)] if number % 2 else content)
    counterchain.archive("set", "set.cch", keys="key")
    shutil.rmtree("set")

    words = [str(build / "bin/counterchain"), "extract", "-k", "key", "set.cch", "-o", "out"]
    extract = partial(subprocess.run, [*words, "--threads", "1"], check=True)
    compare("`Archive`, 100,000 files in order", read_in_order, "`extract`, one thread", extract, 2)
    shutil.rmtree("out")

    with counterchain.Archive("set.cch", keys="key") as archive:
        chosen = generator.sample(names, 5000)
        ours = cpu_milliseconds(lambda name: archive.open(name).read(), chosen)
    alone = partial(counterchain.open, "set.cch", keys="key")
    peer = cpu_milliseconds(lambda name: alone(name).read(), chosen[:20])
    print(
        f"| `Archive`, a random file of those, CPU time | {ours / 1000:.2g} "
        f"| `open(archive, member)` | {peer / 1000:.2g} | {ours / peer:.2g}× the time "
        f"| < 0.001 s{', missed' if ours >= 1 else ''} |"
    )
    shutil.rmtree("set.cch")


def main(build: Path) -> None:
    counterchain.keygen("key")
    print("| Work | Seconds | Peer | Seconds | Ratio | Target |\n|---|--:|---|--:|--:|--:|")
    data_set(build)
    data = os.urandom(1 << 30)
    in_memory("1 GiB", data, 1)
    in_memory("64 MiB", data[: 64 << 20], None)
    in_memory("1 MiB", data[: 1 << 20], None)
    in_memory("1 kB", data[:1000], None)
    Path("plain").write_bytes(data)
    del data
    words = [str(build / "bin/counterchain"), "encrypt", "-k", "key", "plain", "-o", "out"]
    command = partial(subprocess.run, words, check=True)
    seal = partial(counterchain.encrypt, "plain", "out", keys="key")
    compare("Python, sealing 1 GiB", seal, "The command", command, 1.1)
    os.rename("out", "sealed")
    small, large = partial(read_in_steps, 4000), partial(read_in_steps, 1 << 20)
    compare("Python's `open`, 4 kB steps", small, "1 MiB steps", large, 2)
    sys.stdout.flush()
    worker = build / "bin/counterchain-worker"
    subprocess.run([build / "tests/bin/engine_bench", "sealed", "key", worker], check=True)


if __name__ == "__main__":
    built = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory(dir=os.environ.get("TMPFS", "/dev/shm")) as work:
        os.chdir(work)
        os.environ["XDG_CONFIG_HOME"] = work
        main(built)
