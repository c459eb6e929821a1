"""The calls that mirror the commands. Without a target, those that can return the bytes."""

import os
from collections.abc import Callable, Mapping
from typing import Unpack, overload

from . import _keywords, _native
from ._endpoints import Data, Source, Target, archive_path, reading, sink_from
from ._errors import DamagedError
from ._keywords import Path
from ._report import Inspection, Report, WorkerStatus


def _transfer(
    job: Callable[..., Report],
    source: Source,
    target: Target | None,
    keywords: Mapping[str, object],
) -> bytes | Report:
    results: list[bytes] = []
    with reading(source, seek=bool(keywords.get("offset"))) as opened:
        report = job(opened, sink_from(target, source, keywords.get("force"), results), keywords)
    if report.damaged:
        raise DamagedError.after_salvage(report, results[0] if results else None)
    return results[0] if results else report


@overload
def encrypt(
    source: Source, target: None = None, **keywords: Unpack[_keywords.Encrypt]
) -> bytes: ...
@overload
def encrypt(source: Source, target: Target, **keywords: Unpack[_keywords.Encrypt]) -> Report: ...
def encrypt(
    source: Source, target: Target | None = None, **keywords: Unpack[_keywords.Encrypt]
) -> bytes | Report:
    """Seals the source so that any one of the keys opens it."""
    return _transfer(_native.encrypt, source, target, keywords)


@overload
def decrypt(
    source: Source, target: None = None, **keywords: Unpack[_keywords.Decrypt]
) -> bytes: ...
@overload
def decrypt(source: Source, target: Target, **keywords: Unpack[_keywords.Decrypt]) -> Report: ...
def decrypt(
    source: Source, target: Target | None = None, **keywords: Unpack[_keywords.Decrypt]
) -> bytes | Report:
    """Opens a sealed source, or the part at `offset`. Damage raises, also with `salvage`."""
    return _transfer(_native.decrypt, source, target, keywords)


@overload
def encrypt_raw(
    source: Source, target: None = None, **keywords: Unpack[_keywords.EncryptRaw]
) -> bytes: ...
@overload
def encrypt_raw(
    source: Source, target: Target, **keywords: Unpack[_keywords.EncryptRaw]
) -> Report: ...
def encrypt_raw(
    source: Source, target: Target | None = None, **keywords: Unpack[_keywords.EncryptRaw]
) -> bytes | Report:
    """Makes a scheme's bare message, for experiments: most changes to it go undetected."""
    return _transfer(_native.encrypt_raw, source, target, keywords)


@overload
def decrypt_raw(
    source: Source, target: None = None, **keywords: Unpack[_keywords.DecryptRaw]
) -> bytes: ...
@overload
def decrypt_raw(
    source: Source, target: Target, **keywords: Unpack[_keywords.DecryptRaw]
) -> Report: ...
def decrypt_raw(
    source: Source, target: Target | None = None, **keywords: Unpack[_keywords.DecryptRaw]
) -> bytes | Report:
    """Decrypts a raw message, given the scheme that made it."""
    return _transfer(_native.decrypt_raw, source, target, keywords)


@overload
def rekey(source: Path, target: None = None, **keywords: Unpack[_keywords.Rekey]) -> Report: ...
@overload
def rekey(source: Data, target: None = None, **keywords: Unpack[_keywords.Rekey]) -> bytes: ...
@overload
def rekey(source: Source, target: Target, **keywords: Unpack[_keywords.Rekey]) -> Report: ...
def rekey(
    source: Source, target: Target | None = None, **keywords: Unpack[_keywords.Rekey]
) -> bytes | Report:
    """Seals afresh so that only the new keys open it. A path without a target is replaced."""
    if target is None and isinstance(source, str | os.PathLike):
        return _native.rekey_in_place(source, keywords)
    return _transfer(_native.rekey, source, target, keywords)


def verify(source: Source, **keywords: Unpack[_keywords.Verify]) -> Report:
    """Checks a sealed file or an archive. Damage raises only if it leaves nothing readable."""
    if keywords.get("snapshot") is not None:
        source = archive_path(source)
    with reading(source) as opened:
        return _native.verify(opened, keywords)


def inspect(source: Source) -> Inspection:
    """What the header of a sealed file or an archive says. No key authenticates any of it."""
    with reading(source, seek=True, put_back=True) as opened:
        return _native.inspect(opened, {})


def status(**keywords: Unpack[_keywords.Status]) -> list[WorkerStatus]:
    """Asks each remote worker how it is. One that is down raises nothing."""
    return _native.status(keywords)


def keygen(path: Path, **keywords: Unpack[_keywords.Keygen]) -> str:
    """Writes a new secret key, and its public key to `path`.pub. Returns the fingerprint."""
    return _native.keygen(path, keywords)


def load_key(path: Path, **keywords: Unpack[_keywords.LoadKey]) -> _native.Key:
    """Reads a secret key once for many calls, which saves a sealed one's Argon2."""
    return _native.load_key(path, keywords)
