import shutil
from pathlib import Path

import counterchain
import pytest

EXAMPLE = Path(__file__).parents[2] / "docs/present.c"


def test_a_plugin_runs_raw_messages_and_never_seals(plain):
    shutil.copy(EXAMPLE, "present.c")
    scheme = {"plugin": "present.c", "cipher": "present-80", "key": bytes(10)}
    block = counterchain.encrypt_raw(bytes(8), mode="ecb", padding="none", **scheme)
    assert block.hex() == "5579c1387b228445"
    message = counterchain.encrypt_raw(plain[:100_000], mode="ctr", iv=bytes(8), local=2, **scheme)
    assert counterchain.decrypt_raw(message, mode="ctr", iv=bytes(8), **scheme) == plain[:100_000]

    with pytest.raises(counterchain.UsageError, match="never seals"):
        counterchain.encrypt(plain, keys="my.key", cipher="present-80", allow_weak=True)
    Path("present.c").write_text(EXAMPLE.read_text() + "/* edited */")
    with pytest.raises(counterchain.UsageError, match="has changed since this process loaded it"):
        counterchain.encrypt_raw(bytes(8), mode="ecb", **scheme)
    # Beside one that loads, the old code must not run in its place either.
    Path("other.c").write_text(EXAMPLE.read_text().replace('"present-80"', '"other"'))
    scheme["plugin"] = ["other.c", "present.c"]
    with pytest.raises(counterchain.UsageError, match="has changed since this process loaded it"):
        counterchain.encrypt_raw(bytes(8), mode="ecb", **scheme)
