"""Makes a tree of random files, 100 to a directory. Usage: make_tree.py DIR COUNT MEDIAN_SIZE

Sizes are log-normal, as on real disks: most files are small, and most bytes are in a few.
"""

import math
import random
import sys
from pathlib import Path


def main(root: Path, count: int, median: int) -> None:
    generator = random.Random(1)
    for number in range(count):
        directory = root / f"project-{number // 10_000}" / f"folder-{number // 100}"
        if number % 100 == 0:
            directory.mkdir(parents=True)
        size = int(generator.lognormvariate(math.log(median), 1.6))
        (directory / f"document-{number}.dat").write_bytes(generator.randbytes(size))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]))
