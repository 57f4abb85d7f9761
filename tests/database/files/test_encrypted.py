import random

import pytest
from nacl.bindings import crypto_secretstream as sodium

from database.files.encrypted import Altered, EncryptedFile, encrypted

KEY = bytes(range(32))
CHUNK = 65536
STORED = CHUNK + 17  # a tag of 1 byte and a MAC of 16
DATA = random.Random(1).randbytes(3 * CHUNK + 100)


@pytest.fixture
def file_of(tmp_path):
    def write(stored, key=KEY, offset=0):
        (tmp_path / "file").write_bytes(stored)
        return EncryptedFile(tmp_path / "file", key, offset)

    return write


def stored(data):
    return b"".join(encrypted([data[:1000], b"", data[1000:]], KEY))


@pytest.mark.parametrize("size", [0, 1, CHUNK - 1, CHUNK, CHUNK + 1, 3 * CHUNK])
def test_every_length_reads_back(file_of, size):
    with file_of(b"before" + stored(DATA[:size]), offset=6).open() as file:
        assert file.seek(0, 2) == size
        file.seek(0)
        assert file.read() == DATA[:size]


def test_libsodium_alone_reads_the_format():
    content, state = stored(DATA), sodium.crypto_secretstream_xchacha20poly1305_state()
    sodium.crypto_secretstream_xchacha20poly1305_init_pull(state, content[:24], KEY)
    pulled = [
        sodium.crypto_secretstream_xchacha20poly1305_pull(state, content[at : at + STORED])
        for at in range(24, len(content), STORED)
    ]
    assert b"".join(plain for plain, _ in pulled) == DATA
    assert [tag for _, tag in pulled] == [0, 0, 0, 3]


def test_seeking_anywhere_gives_those_bytes(file_of):
    chance = random.Random(2)
    with file_of(stored(DATA)).open() as file:
        for _ in range(200):
            at, count = chance.randrange(len(DATA) + 500), chance.randrange(2 * CHUNK)
            file.seek(at)
            assert file.read(count) == DATA[at : at + count]


@pytest.mark.parametrize(
    "change",
    [
        lambda c: bytes([c[0] ^ 1]) + c[1:],
        lambda c: c[:-1] + bytes([c[-1] ^ 1]),
        lambda c: c[: 24 + 3 * STORED],
        lambda c: c[: 24 + 2 * STORED + 17],
        lambda c: c[:10],
        lambda c: c + b"\0",
        lambda c: c[:24] + c[24 + STORED :],
        lambda c: c[:24] + c[24 + STORED :][:STORED] + c[24:][:STORED] + c[24 + 2 * STORED :],
    ],
    ids=["header", "last", "cut", "cut short", "no header", "longer", "dropped", "swapped"],
)
def test_any_change_is_refused(file_of, change):
    with pytest.raises(Altered), file_of(change(stored(DATA))).open() as file:
        file.read()


def test_another_key_reads_nothing(file_of):
    with pytest.raises(Altered), file_of(stored(DATA), bytes(32)).open() as file:
        file.read(1)
