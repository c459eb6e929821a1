"""Makes a tree of random files. Usage: make_tree.py DIR COUNT MEDIAN_SIZE [FILES_PER_FOLDER]

Sizes are log-normal, as on real disks: most files are small, and most bytes are in a few.
"""

import math
import random
import sys
from pathlib import Path


def main(root: Path, count: int, median: int, per_folder: int = 100) -> None:
    generator = random.Random(1)
    for number in range(count):
        directory = root / f"project-{number // 10_000}" / f"folder-{number // per_folder}"
        if number % per_folder == 0:
            directory.mkdir(parents=True)
        size = int(generator.lognormvariate(math.log(median), 1.6))
        (directory / f"document-{number}.dat").write_bytes(generator.randbytes(size))


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))
