import counterchain
import pytest


def test_a_variant_gives_its_published_bytes():
    scheme = {"cipher": "speck:key=256", "mode": "ecb", "padding": "none", "key": bytes(range(32))}
    message = counterchain.encrypt_raw(b"pooner. In those", **scheme)
    assert message.hex() == "438f189c8db4ee4e3ef5c00504010941"


def test_a_bad_parameter_is_refused_with_the_range():
    with pytest.raises(counterchain.UsageError, match="from 1 to 16"):
        counterchain.encrypt_raw(b"", cipher="des:rounds=17", key=bytes(8))
