"""The calls that mirror the commands. Without a target, they return the bytes."""

import os
from collections.abc import Callable, Mapping
from typing import Any, Unpack, overload

from . import _keywords, _native
from ._call import calling
from ._endpoints import Data, Source, Target, reading, sink_from
from ._errors import DamagedError
from ._keywords import Path
from ._report import Report, report_from


def _transfer(
    job: Callable[[_native.Source, _native.Sink, dict[str, object]], dict[str, Any]],
    known: type,
    source: Source,
    target: Target | None,
    keywords: Mapping[str, object],
) -> bytes | Report:
    results: list[bytes] = []
    with (
        calling(known, keywords, source, target) as given,
        reading(source, seek=bool(keywords.get("offset"))) as opened,
    ):
        sink = sink_from(target, source, keywords.get("force"), results)
        report = report_from(job(opened, sink, given))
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
    return _transfer(_native.seal, _keywords.Encrypt, source, target, keywords)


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
    return _transfer(_native.open, _keywords.Decrypt, source, target, keywords)


@overload
def encrypt_raw(
    source: Source, target: None = None, **keywords: Unpack[_keywords.Raw]
) -> bytes: ...
@overload
def encrypt_raw(source: Source, target: Target, **keywords: Unpack[_keywords.Raw]) -> Report: ...
def encrypt_raw(
    source: Source, target: Target | None = None, **keywords: Unpack[_keywords.Raw]
) -> bytes | Report:
    """Makes a scheme's bare message, for experiments: most changes to it go undetected."""
    return _transfer(_native.encrypt_raw, _keywords.Raw, source, target, keywords)


@overload
def decrypt_raw(
    source: Source, target: None = None, **keywords: Unpack[_keywords.Raw]
) -> bytes: ...
@overload
def decrypt_raw(source: Source, target: Target, **keywords: Unpack[_keywords.Raw]) -> Report: ...
def decrypt_raw(
    source: Source, target: Target | None = None, **keywords: Unpack[_keywords.Raw]
) -> bytes | Report:
    """Decrypts a raw message, given the scheme that made it."""
    return _transfer(_native.decrypt_raw, _keywords.Raw, source, target, keywords)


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
        with calling(_keywords.Rekey, keywords, source) as given:
            return report_from(_native.rekey_in_place(source, given))
    return _transfer(_native.rekey, _keywords.Rekey, source, target, keywords)


def verify(source: Source, **keywords: Unpack[_keywords.Verify]) -> Report:
    """Checks a sealed file or an archive. Damage raises only if it leaves nothing readable."""
    with calling(_keywords.Verify, keywords, source) as given, reading(source) as opened:
        return report_from(_native.verify(opened, given))


def keygen(path: Path, **keywords: Unpack[_keywords.Keygen]) -> str:
    """Writes a new secret key, and its public key to `path`.pub. Returns the fingerprint."""
    with calling(_keywords.Keygen, keywords, path) as given:
        return _native.keygen(path, given)


def load_key(path: Path, **keywords: Unpack[_keywords.KeyPassphrase]) -> _native.Key:
    """Reads a secret key once for many calls, which saves a sealed one's Argon2."""
    with calling(_keywords.KeyPassphrase, keywords, path) as given:
        return _native.load_keys({**given, "keys": [path]})[0]
