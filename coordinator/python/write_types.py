"""Usage: write_types.py FOLDER. Writes _keywords.py and _native.pyi for its native module."""

import importlib
import re
import sys
from pathlib import Path

from nanobind.stubgen import StubGen

HEAD = '''"""The keywords that each call takes. None stands for one that is left out. Generated."""

from collections.abc import Callable, Iterable
from os import PathLike
from typing import Literal, TypeAlias, TypedDict

from ._native import Key

Path: TypeAlias = str | PathLike[str]
# A number of bytes, or text such as "1 MiB".
Size: TypeAlias = int | str
# A level of zstd. None is the default level, and not "none".
Compression: TypeAlias = int | Literal["none"]
# A function is called only if the passphrase is needed.
Passphrase: TypeAlias = str | bytes | Callable[[], str | bytes]
Progress: TypeAlias = Callable[[int, int | None], object]
'''

STUB_HEAD = """# mypy: disable-error-code=type-arg
from collections.abc import Mapping
from . import _report
"""

folder = sys.argv[1]
sys.path.insert(0, folder)
native = importlib.import_module("_native")
text = HEAD
for call, types in native.keywords.items():
    text += (
        f'\n\nclass {call.title().replace("_", "")}(TypedDict, total=False):\n    """{call}"""\n'
    )
    text += "".join(f"    {keyword}: {kind} | None\n" for keyword, kind in types.items())
Path(folder, "_keywords.py").write_text(text)

generator = StubGen(native)
generator.put(native)
# It knows the results by their names in C++.
stub = re.sub(r'"?counterchain::(?:Archive)?(\w+)"?', r"_report.\1", generator.get())
# The keywords are a TypedDict, which does not pass for a dict.
stub = stub.replace(": dict,", ": Mapping[str, object],")
Path(folder, "_native.pyi").write_text(STUB_HEAD + stub)
