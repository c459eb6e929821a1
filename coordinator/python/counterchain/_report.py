"""What a job has done. The fields are those of `--stats` and `verify --json`."""

from dataclasses import dataclass, field
from typing import Any, Literal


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
    cause: Literal["segment", "end", "cut", "extended", "unreadable", "pack", "copy"]
    description: str
    # In an archive, the file that is hit, if any.
    path: str = ""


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

    @property
    def intact(self) -> bool:
        return not self.damaged

    def __bool__(self) -> bool:
        return self.intact


def report_from(fields: dict[str, Any]) -> Report:
    fields["workers"] = [Worker(**worker) for worker in fields["workers"]]
    fields["damaged"] = [Damage(**damage) for damage in fields["damaged"]]
    return Report(**fields)
