"""The keywords that each call takes. None stands for one that is left out."""

from collections.abc import Callable, Iterable
from os import PathLike
from typing import TypeAlias, TypedDict

from ._native import Key

Path: TypeAlias = str | PathLike[str]
# A number of bytes, or text such as "1 MiB".
Size: TypeAlias = int | str
# A function is called only if the passphrase is needed.
Passphrase: TypeAlias = str | bytes | Callable[[], str | bytes]
SecretKeys: TypeAlias = Path | Key | Iterable[Path | Key]


class KeyPassphrase(TypedDict, total=False):
    key_passphrase: Passphrase | None
    key_passphrase_file: Path | None


class Keygen(KeyPassphrase, total=False):
    node: bool


class Keys(KeyPassphrase, total=False):
    keys: SecretKeys | None
    passphrase: Passphrase | None
    passphrase_file: Path | None


class Open(Keys, total=False):
    no_recipient_slots: bool


class Work(TypedDict, total=False):
    threads: int | None
    local: int | None
    ssh: str | Iterable[str] | None
    ssh_command: str | None
    slurm: bool
    cluster: Path | None
    node_key: Path | None
    workers: str | Iterable[str] | None
    insecure: bool
    node_speed: float | None
    worker_program: Path | None
    timeout: float | None
    recheck: bool
    kernel: str | None
    progress: Callable[[int, int | None], object] | None


class Transfer(Work, total=False):
    force: bool


class Scheme(TypedDict, total=False):
    cipher: str | None
    mode: str | None
    block_keys: str | None
    processes: int | None


class Encrypt(Keys, Scheme, Transfer, total=False):
    recipients: Path | Iterable[Path] | None
    allow_weak: bool
    segment_size: Size | None
    shared: Path | None


class Decrypt(Open, Transfer, total=False):
    offset: Size | None
    length: Size | None
    salvage: bool
    shared: Path | None


class Archive(Encrypt, total=False):
    update: bool
    delete: bool
    drop_missing_disks: bool
    exclude: str | Iterable[str] | None
    trust_archive: bool


class Extract(Open, Transfer, total=False):
    members: Path | Iterable[Path] | None
    salvage: bool
    shared: Path | None
    trust_archive: bool


class Verify(Open, Work, total=False):
    shared: Path | None


class Rekey(Open, Transfer, total=False):
    new_keys: SecretKeys | None
    new_recipients: Path | Iterable[Path] | None
    new_passphrase: Passphrase | None
    new_passphrase_file: Path | None
    trust_archive: bool


class Raw(Scheme, Transfer, total=False):
    key: bytes
    iv: bytes | None
    aad: bytes | None
    padding: str | None
    task_size: Size | None
