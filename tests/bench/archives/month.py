"""Makes a mixed tree on night 0, and a day's changes to it on each later one.

Usage: month.py DIR NIGHT

Files that later days bring in wait in DIR.spare.
"""

import itertools
import random
import shutil
import sqlite3
import subprocess
import sys
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from real_files import copy_into, real_files

KIB = 1 << 10
MIB = 1 << 20
RENAME_NIGHT = 10
CHMOD_NIGHT = 20
SECONDS_A_DAY = 86_400
STATES = ("new", "paid", "packed", "sent", "returned")


def take_bytes(paths: Iterator[Path], size: int) -> Iterator[Path]:
    """Yields files until they would fill that much of a file system."""
    while size > 0:
        path = next(paths)
        size -= path.stat().st_size + 4 * KIB
        yield path


def files_under(root: Path) -> list[Path]:
    return sorted(path for path in root.rglob("*") if path.is_file())


class Day:
    def __init__(self, root: Path, night: int) -> None:
        self.root = root
        self.night = night
        self.random = random.Random(night)
        self.files = root / "files"
        self.spare = root.with_suffix(".spare")
        self.image = root / "disk.img"
        self.database = root / "orders.sqlite"

    def times(self, count: int) -> Iterator[int]:
        start = 1_800_000_000 + self.night * SECONDS_A_DAY
        return (start + number * SECONDS_A_DAY // count for number in range(count))

    def append_to_log(self, count: int) -> None:
        pick = self.random.randrange
        with (self.root / "access.log").open("a") as log:
            log.writelines(
                f'10.0.{pick(8)}.{pick(256)} - - [{time}] "GET /api/v2/items/{pick(50_000)} '
                f'HTTP/1.1" {404 if pick(20) == 0 else 200} {pick(200, 90_000)} '
                f'"shop/3.{pick(4)}"\n'
                for time in self.times(count)
            )

    def append_to_table(self, count: int) -> None:
        gauss = self.random.gauss
        with (self.root / "readings.csv").open("a") as table:
            table.writelines(
                f"{time},sensor-{self.random.randrange(400)},{gauss(18, 6):.3f},"
                f"{gauss(1013, 9):.2f},{gauss(55, 12):.1f}\n"
                for time in self.times(count)
            )

    def change_database(self, inserts: int, updates: int) -> None:
        pick = self.random.randrange
        with closing(sqlite3.connect(self.database)) as database, database:
            database.executescript(
                "CREATE TABLE IF NOT EXISTS orders"
                " (id INTEGER PRIMARY KEY, time, customer, cents, state, token, address);"
                "CREATE INDEX IF NOT EXISTS by_customer ON orders (customer)"
            )
            database.executemany(
                "INSERT INTO orders VALUES (NULL, ?, ?, ?, 'new', ?, ?)",
                (
                    (
                        time,
                        pick(50_000),
                        pick(100_000),
                        self.random.randbytes(16).hex(),
                        f"{pick(300)} Market Street, Flat {pick(40)}, District {pick(900)}",
                    )
                    for time in self.times(inserts)
                ),
            )
            (rows,) = database.execute("SELECT max(id) FROM orders").fetchone()
            database.executemany(
                "UPDATE orders SET state = ? WHERE id = ?",
                ((self.random.choice(STATES), pick(rows) + 1) for _ in range(updates)),
            )

    def make_image(self, paths: Iterator[Path]) -> None:
        content = self.root / "image"
        copy_into(content, take_bytes(paths, 96 * MIB))
        command = ["/sbin/mke2fs", "-q", "-t", "ext4", "-d", str(content), str(self.image), "160M"]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        shutil.rmtree(content)

    def write_into_image(self, paths: list[Path]) -> None:
        blocks = (self.image.stat().st_size - 256 * KIB) // (4 * KIB)
        with self.image.open("r+b") as image:
            for path in paths:
                image.seek(self.random.randrange(blocks) * 4 * KIB)
                image.write(path.read_bytes()[: 256 * KIB])
                path.unlink()

    def change_files(self, new: list[Path]) -> None:
        chosen = self.random.sample(files_under(self.files), 30)
        for path in chosen[:20]:
            content = path.read_bytes()
            at = self.random.randint(0, len(content))
            path.write_bytes(content[:at] + b"a line of day %d\n" % self.night + content[at:])
        for path in chosen[20:]:
            path.unlink()
        folder = self.files / f"day-{self.night}"
        folder.mkdir()
        for number, path in enumerate(new):
            path.rename(folder / f"{number}-{path.name}")

    def make(self) -> None:
        paths = real_files()
        copy_into(self.files, itertools.islice(paths, 10_000))
        self.make_image(paths)
        copy_into(self.spare, itertools.islice(paths, 1000))
        self.append_to_log(400_000)
        self.append_to_table(600_000)
        self.change_database(inserts=500_000, updates=0)

    def change(self) -> None:
        spare = self.random.sample(files_under(self.spare), 30)
        self.change_files(spare[:20])
        self.write_into_image(spare[20:])
        self.append_to_log(10_000)
        self.append_to_table(5000)
        self.change_database(inserts=2000, updates=20)
        if self.night == RENAME_NIGHT:
            (self.files / "lib").rename(self.files / "libraries")
        if self.night == CHMOD_NIGHT:
            subprocess.run(["chmod", "-R", "go-rwx", str(self.root)], check=True)


if __name__ == "__main__":
    day = Day(Path(sys.argv[1]), int(sys.argv[2]))
    if day.night == 0:
        day.make()
    else:
        day.change()
