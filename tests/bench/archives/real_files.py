"""Copies a seeded sample of the files under /usr. Usage: real_files.py DIR COUNT"""

import itertools
import os
import random
import shutil
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

SOURCE = Path("/usr")
# Without these, one directory or one file could be most of a sample.
MOST_OF_A_DIRECTORY = 500
LARGEST_FILE = 16 << 20


def is_eligible(path: Path) -> bool:
    return (
        not path.is_symlink()
        and path.is_file()
        and os.access(path, os.R_OK)
        and path.stat().st_size <= LARGEST_FILE
    )


def real_files() -> Iterator[Path]:
    """Yields them a directory at a time, so that a sample has the shape of a real tree."""
    directories = sorted((top, sorted(names)) for top, _, names in os.walk(SOURCE))
    random.Random(1).shuffle(directories)
    for top, names in directories:
        paths = (Path(top, name) for name in names)
        yield from itertools.islice(filter(is_eligible, paths), MOST_OF_A_DIRECTORY)
    sys.exit(f"error: {SOURCE} has too few files for this benchmark")


def copy_into(root: Path, paths: Iterable[Path]) -> None:
    for path in paths:
        copy = root / path.relative_to(SOURCE)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(path, copy)
        copy.chmod(copy.stat().st_mode | 0o200)


if __name__ == "__main__":
    copy_into(Path(sys.argv[1]), itertools.islice(real_files(), int(sys.argv[2])))
