"""Usage: write_keywords.py FOLDER. Writes _keywords.py there, from its native module's table."""

import importlib
import sys
from pathlib import Path

HEAD = '''"""The keywords that each call takes. None stands for one that is left out. Generated."""

from collections.abc import Callable, Iterable
from os import PathLike
from typing import TypeAlias, TypedDict

from ._native import Key

Path: TypeAlias = str | PathLike[str]
# A number of bytes, or text such as "1 MiB".
Size: TypeAlias = int | str
# A function is called only if the passphrase is needed.
Passphrase: TypeAlias = str | bytes | Callable[[], str | bytes]
Progress: TypeAlias = Callable[[int, int | None], object]
'''

folder = sys.argv[1]
sys.path.insert(0, folder)
text = HEAD
for call, types in importlib.import_module("_native").keywords.items():
    text += (
        f'\n\nclass {call.title().replace("_", "")}(TypedDict, total=False):\n    """{call}"""\n'
    )
    text += "".join(f"    {keyword}: {kind} | None\n" for keyword, kind in types.items())
Path(folder, "_keywords.py").write_text(text)
