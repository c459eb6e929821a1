"""Cuts hosts into batches by the values that a play's `serial` takes."""

from __future__ import annotations

from collections.abc import Callable


def batches(hosts: list[str], serial: int | str | list[int | str]) -> list[list[str]]:
    """Each size is a count or a percentage. The last one repeats, and 0 or less takes the rest."""
    given = serial if isinstance(serial, list) else [serial]
    sizes = [batch_size(str(size), len(hosts)) for size in given or [0]]
    result = []
    while hosts:
        size = sizes.pop(0) if len(sizes) > 1 else sizes[0]
        result.append(hosts[:size])
        hosts = hosts[size:]
    return result


def batch_size(text: str, total: int) -> int:
    size = max(1, total * int(text[:-1]) // 100) if text.endswith("%") else int(text)
    return size if size > 0 else total


class FilterModule:
    def filters(self) -> dict[str, Callable[..., object]]:
        return {"counterchain_batches": batches}
