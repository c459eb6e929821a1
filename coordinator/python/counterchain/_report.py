"""The calls' results, with the fields of the commands' JSON. The native module makes them."""

from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Literal


@dataclass(frozen=True)
class Worker:
    name: str
    tasks: int
    bytes: int
    compute_seconds: float
    speed: float
    processes: list[int]


@dataclass(frozen=True)
class Damage:
    """Neighbouring segments that fail for one reason, and the plaintext that is lost."""

    offset: int
    length: int
    first_segment: int
    segments: int
    cause: Literal["segment", "end", "cut", "extended", "unreadable", "pack", "copy", "snapshot"]
    description: str
    # In an archive: the file that is hit, if any, what is wrong, and the IDs of those that have it.
    path: str = ""
    detail: str = ""
    snapshots: list[str] = field(default_factory=list, hash=False)


@dataclass(frozen=True, slots=True)
class Change:
    """`what` is empty unless the entry has changed. Names are decoded as `os.listdir` does it."""

    path: str
    change: Literal["added", "removed", "changed"]
    what: list[Literal["type", "content", "target", "mode", "owner", "attributes"]] = field(
        hash=False
    )


@dataclass(frozen=True)
class Report:
    """True if the data is intact, so that `if verify(...)` means what it says."""

    bytes: int
    seconds: float
    retries: int
    emulated: bool
    workers: list[Worker]
    mac: str
    segments: int
    damaged: list[Damage]
    # Of an archive. `failures` gives the cause for each path.
    files: int = 0
    files_unchanged: int = 0
    packs: int = 0
    failures: dict[str, str] = field(default_factory=dict)
    # The ID of the one that was added or extracted.
    snapshot: str | None = None
    bytes_read: int = 0
    bytes_stored: int = 0
    # Of prune(), with the snapshots' IDs, the oldest first.
    bytes_freed: int = 0
    kept: list[str] = field(default_factory=list)
    dropped: list[str] = field(default_factory=list)
    # What a dry run of archive() would change, or what a diff() found though some files failed.
    differences: list[Change] = field(default_factory=list)

    @property
    def files_failed(self) -> int:
        return len(self.failures)

    @property
    def intact(self) -> bool:
        return not self.damaged

    def __bool__(self) -> bool:
        return self.intact


@dataclass(frozen=True, slots=True)
class Entry:
    """Names are decoded as `os.listdir` does it."""

    path: str
    type: Literal["file", "directory", "symlink"]
    size: int
    mode: int
    owner: int
    group: int
    target: str
    modified_ns: int


@dataclass(frozen=True)
class Snapshot:
    """One that cannot be read has only an `id` and an `error`."""

    id: str
    time_ns: int
    host: str
    source: str
    files: int
    bytes: int
    bytes_stored: int
    files_failed: int
    proven: bool
    error: str

    @property
    def time(self) -> datetime:
        """When its run began, in UTC."""
        return datetime.fromtimestamp(0, UTC) + timedelta(microseconds=self.time_ns // 1000)


@dataclass(frozen=True)
class Slot:
    """A passphrase has a cost, and the other kinds a fingerprint."""

    kind: str
    fingerprint: str
    memory_kib: int
    passes: int


@dataclass(frozen=True)
class Inspection:
    """None stands for what cannot be told, such as the segments of a pipe or of an archive."""

    format_version: int
    cipher: str
    mode: str
    block_keys: str
    processes: int
    segment_size: int
    slots: list[Slot]
    weak: bool | None
    header_size: int | None
    segments: int | None
    archive: bool
    packs: int
    stored_bytes: int


@dataclass(frozen=True)
class WorkerStatus:
    """One that is not reachable has only a `name` and a `problem`."""

    name: str
    reachable: bool
    problem: str
    version: str
    build: str
    threads: int
    round_trip_seconds: float
    cpu: str
    cores: int
    speed: float
    shares_directory: bool
    modes: list[str]
    block_keys: list[str]
    kernels: dict[str, list[str]]
    plugins: dict[str, str]
