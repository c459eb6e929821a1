import io
import os
import pickle
import re

import counterchain
import numpy
import pytest
from counterchain import decrypt, encrypt, encrypt_raw

KEY = {"keys": ["my.key"]}


def test_each_exit_code_has_its_error(sealed, damaged):
    counterchain.keygen("other.key")
    for code, kind, call in (
        (1, counterchain.DamagedError, lambda: decrypt(damaged, "out", **KEY)),
        (2, counterchain.UsageError, lambda: encrypt(b"", "my.key", force=True, **KEY)),
        (3, counterchain.InputOutputError, lambda: decrypt("missing", "out", **KEY)),
        (3, counterchain.InputOutputError, lambda: encrypt(counterchain.Command("false"), **KEY)),
        (
            4,
            counterchain.WorkersError,
            lambda: encrypt(b"", local=1, worker_program="false", **KEY),
        ),
        (5, counterchain.WrongKeyError, lambda: decrypt(sealed, "out", keys="other.key")),
    ):
        with pytest.raises(kind) as caught:
            call()
        assert isinstance(caught.value, counterchain.Error)
        assert caught.value.exit_code == code
        assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)
    assert not os.path.exists("out")


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: encrypt(b""), "use `keys`, `recipients`, `passphrase` or `passphrase_file`"),
        (lambda: encrypt(b"", "my.key.pub", **KEY), "use `force=True`"),
        (lambda: encrypt(b"", cipher="des", **KEY), "allow_weak=True"),
        (lambda: encrypt(b"", threads=0, **KEY), "`threads` must be from 1"),
        (lambda: encrypt(b"", threads=-1, **KEY), "`threads` cannot be negative"),
        (lambda: encrypt(b"", threads=1, local=1, **KEY), "one of `threads`, `local`"),
        (lambda: encrypt(b"", workers="127.0.0.1:1", **KEY), "needs `insecure=True`"),
        (lambda: encrypt(b"", kernel="none", **KEY), 'kernel="auto"'),
        (lambda: encrypt(b"", passphrase="a", passphrase_file="b"), "only one of passphrase"),
        (lambda: encrypt(b"", keys="my.key.pub"), "keygen(FILE)"),
        (lambda: encrypt(".", **KEY), "archive()"),
        (lambda: decrypt(b"some other data", **KEY), "decrypt_raw()"),
        (lambda: decrypt(encrypt(b"a", **KEY)[:-1], **KEY), "decrypt(salvage=True)"),
        (lambda: decrypt(encrypt(b"a", **KEY), offset=5, **KEY), "`offset` 5 is beyond"),
        (lambda: decrypt(b"", offset=-1, **KEY), "offset"),
        (lambda: counterchain.rekey(b"", **KEY), "`new_keys`, `new_recipients`, `new_passphrase`"),
        (lambda: encrypt_raw(b"a", key=bytes(32), mode="ctr"), "give `iv` that many bytes"),
        (lambda: counterchain.status(), "use `ssh`, `slurm=True`, `cluster`, or `workers` with"),
        (lambda: decrypt(b""), "`inspect()` shows"),
        (lambda: encrypt_raw(b"a", key=bytes(3)), "`key` that many bytes"),
        (lambda: encrypt(b"", passphrase="a\nb"), "several lines"),
        (lambda: encrypt_raw(b"a", key=bytes(32), padding="none"), 'padding="pkcs7"'),
    ],
)
def test_messages_name_keywords_and_no_flags(call, words):
    with pytest.raises(counterchain.Error, match=re.escape(words)) as caught:
        call()
    assert not re.search(r"--\w| -[kro]\b|hex digits", str(caught.value))


@pytest.mark.parametrize(
    ("name", "shown"),
    [("a --force b", "a --force b"), ("--force", "--force"), (os.fsdecode(b"caf\xe9"), r"caf\xe9")],
)
def test_a_files_name_is_shown_as_on_the_command_line(name, shown):
    with pytest.raises(counterchain.InputOutputError) as caught:
        encrypt(name, **KEY)
    assert caught.value.cause.startswith(f"cannot open {shown}: ")


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: encrypt(b"", key="my.key"), "unexpected keyword 'key'; is it 'keys'?"),
        (lambda: encrypt(b"", keys=[7]), "each of keys must be a path or a Key, not int"),
        (lambda: encrypt(b"", threads="2", **KEY), "threads must be an int"),
        (lambda: encrypt(b"", "out", force="no", **KEY), "force must be True or False"),
        (lambda: encrypt(b"", allow_weak="no", **KEY), "allow_weak must be True or False"),
        (lambda: encrypt(numpy.array(["text"], dtype=object), **KEY), "Python objects"),
        (lambda: encrypt(7, **KEY), "a source is a path"),
        (lambda: encrypt(b"", b"out", **KEY), "a target is a path"),
        (lambda: encrypt(io.StringIO("text"), **KEY), "binary mode"),
        (lambda: counterchain.archive("a", "b", compression=1.5), 'an int or "none", not float'),
        (lambda: counterchain.list("a", snapshot=1), "snapshot must be a str, not int"),
        (lambda: counterchain.open("box", "file", members="c"), "unexpected keyword 'members'"),
        (lambda: counterchain.diff("box", 1, "latest"), "before must be a str"),
        (lambda: counterchain.snapshots(b"a"), "an archive is given by its path"),
        (lambda: counterchain.verify(b"a", snapshot="latest"), "an archive is given by its path"),
        (lambda: encrypt_raw(b"", key="00" * 32), "key must be bytes, not str"),
    ],
)
def test_a_wrong_type_is_named(call, words):
    with pytest.raises(TypeError, match=re.escape(words)):
        call()


def test_a_path_is_not_cut_at_a_zero_byte():
    for call in (
        lambda: encrypt(b"", "out\0more", **KEY),
        lambda: counterchain.keygen("out\0more"),
    ):
        with pytest.raises((counterchain.UsageError, TypeError)):
            call()
    assert not os.path.exists("out")


def test_a_failure_leaves_a_file_object_ready_for_another_try(plain, sealed):
    counterchain.keygen("other.key")
    source = io.BytesIO(sealed)
    for call in (decrypt, counterchain.verify, counterchain.open):
        with pytest.raises(counterchain.WrongKeyError):
            call(source, keys="other.key")
    assert decrypt(source, **KEY) == plain


def test_what_a_file_or_a_callback_raises_comes_through(plain):
    class Broken:
        def read(self, *_):
            raise ConnectionError

        write = read

    for call in (
        lambda: encrypt(Broken(), "out", **KEY),
        lambda: encrypt(plain, Broken(), **KEY),
        lambda: encrypt(plain, "out", progress=Broken().read, **KEY),
        lambda: encrypt(plain, "out", passphrase=Broken().read),
    ):
        with pytest.raises(ConnectionError):
            call()
    assert not os.path.exists("out")
