"""What every call into the engine does alike."""

import difflib
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from . import _native
from ._errors import BY_EXIT_CODE, Error
from ._notices import tell
from ._report import report_from
from ._wording import with_keywords

_WORKER = Path(__file__).with_name("counterchain-worker")


def names_in(*values: object) -> list[str]:
    """The paths among them, and in any list."""
    nested = (value if isinstance(value, list | tuple | set) else [value] for value in values)
    return [
        os.fsdecode(one) for each in nested for one in each if isinstance(one, str | os.PathLike)
    ]


def error_from(failed: _native.Failed, names: list[str]) -> Error:
    exit_code, cause, hint, fields = failed.args
    error = BY_EXIT_CODE[exit_code](with_keywords(cause, names), with_keywords(hint, names))
    error.report = report_from(fields) if fields else None
    return error


@contextmanager
def calling(
    known: type, keywords: Mapping[str, object], *operands: object
) -> Iterator[dict[str, object]]:
    """Gives the keywords as the engine takes them, and raises its failures as our own."""
    for name in keywords.keys() - known.__annotations__.keys():
        near = difflib.get_close_matches(name, known.__annotations__, n=1)
        raise TypeError(f"unexpected keyword {name!r}" + "".join(f"; is it {n!r}?" for n in near))
    keywords = {k: list(v) if isinstance(v, Iterator) else v for k, v in keywords.items()}
    # The re module would keep a passphrase in its cache.
    names = names_in(*operands, *(v for k, v in keywords.items() if not k.endswith("passphrase")))
    try:
        yield {
            **keywords,
            "installed_worker": _WORKER,
            "notify": lambda urgency, text: tell(urgency, with_keywords(text, names)),
        }
    except _native.Failed as failed:
        raise error_from(failed, names) from None
