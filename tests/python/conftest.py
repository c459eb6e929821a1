import random

import counterchain
import pytest


@pytest.fixture(autouse=True)
def directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    counterchain.keygen("my.key")
    return tmp_path


@pytest.fixture
def plain():
    return random.Random(1).randbytes(2_500_000)


@pytest.fixture
def sealed(plain):
    return counterchain.encrypt(plain, keys=["my.key"])


@pytest.fixture
def damaged(sealed):
    """In its second segment."""
    data = bytearray(sealed)
    data[1_500_000] ^= 1
    return bytes(data)
