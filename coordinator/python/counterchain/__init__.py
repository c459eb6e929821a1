"""Parallel encryption of files, buffers and streams. Keywords mirror the command line's flags."""

import re as _re

try:
    from ._native import Key
    from ._native import version as __version__
except ImportError as _error:
    # Debian names a library's package after its soname.
    if _missing := _re.match(r"(lib[\w-]+)\.so\.([\d.]+): cannot open", str(_error)):
        _package = "".join(_missing.groups()).replace("_", "-")
        raise ImportError(f"{_error}; on Debian, run: apt-get install {_package}") from None
    raise

from ._archives import archive, diff, extract, prune, snapshots
from ._archives import list as list
from ._endpoints import Command
from ._errors import (
    CounterchainWarning,
    DamagedError,
    Error,
    InputOutputError,
    UsageError,
    WorkersError,
    WrongKeyError,
)
from ._file import File, open
from ._jobs import (
    decrypt,
    decrypt_raw,
    encrypt,
    encrypt_raw,
    keygen,
    load_key,
    rekey,
    status,
    verify,
)
from ._jobs import inspect as inspect
from ._open_archive import Archive
from ._report import Change, Damage, Entry, Inspection, Report, Slot, Snapshot, Worker, WorkerStatus

# Without `list` and `inspect`, which would hide the built-in function and the standard module.
__all__ = [
    "Archive",
    "Change",
    "Command",
    "CounterchainWarning",
    "Damage",
    "DamagedError",
    "Entry",
    "Error",
    "File",
    "InputOutputError",
    "Inspection",
    "Key",
    "Report",
    "Slot",
    "Snapshot",
    "UsageError",
    "Worker",
    "WorkerStatus",
    "WorkersError",
    "WrongKeyError",
    "__version__",
    "archive",
    "decrypt",
    "decrypt_raw",
    "diff",
    "encrypt",
    "encrypt_raw",
    "extract",
    "keygen",
    "load_key",
    "open",
    "prune",
    "rekey",
    "snapshots",
    "status",
    "verify",
]
