import json
import unicodedata
from concurrent.futures import ThreadPoolExecutor

import pytest
from nacl.pwhash import argon2id

from database.errors import (
    DamagedWorkspaceError,
    NewerWorkspaceError,
    PassphraseError,
    WorkspaceError,
    WrongPassphraseError,
)
from database.files import keys
from database.files.keys import KEY_FILE
from database.queries import cases, recordings
from database.store import Store

PASSPHRASE = "café crème 한글 pass"


@pytest.fixture
def store(tmp_path):
    store = Store(tmp_path / "дело 100% ?#", passphrase=PASSPHRASE)
    with store.evidence.stage([b"abc"]) as staged, store.writing([staged]) as session:
        recordings.add_excerpt(session, staged)
    return store


def test_a_missing_or_wrong_passphrase_is_named_and_changes_nothing(store, snapshot):
    before = snapshot(store.folder)
    with pytest.raises(PassphraseError, match="passphrase is needed"):
        Store(store.folder)
    for wrong in (PASSPHRASE.upper(), PASSPHRASE + " ", "", "\udcff", keys.Key.random()):
        with pytest.raises(WrongPassphraseError, match="not the passphrase"):
            Store(store.folder, passphrase=wrong)
    assert snapshot(store.folder) == before


def test_a_passphrase_typed_in_another_normal_form_opens_it(store):
    for typed in (unicodedata.normalize("NFD", PASSPHRASE), PASSPHRASE.replace("pass", "ｐａｓｓ")):
        assert typed != PASSPHRASE
        assert Store(store.folder, passphrase=typed).key == store.key


@pytest.mark.parametrize("weak", ["", "short", " " * 20, "two lines\nof text"])
def test_a_passphrase_that_is_too_short_or_untypable_creates_nothing(tmp_path, weak):
    with pytest.raises(PassphraseError):
        Store(tmp_path / "new", passphrase=weak)
    assert not (tmp_path / "new").exists()


def test_the_key_is_derived_once_however_many_connections_follow(store, monkeypatch):
    derived, derive = [], argon2id.kdf
    monkeypatch.setattr(argon2id, "kdf", lambda *given: derived.append(1) or derive(*given))
    opened = Store(store.folder, passphrase=PASSPHRASE)
    for number in range(3):
        with Store(store.folder, passphrase=opened.key).writing() as session:
            cases.add_case(session, f"case {number}")
    assert derived == [1]


def test_a_real_key_file_costs_three_passes_over_256_mib(quick_keys, monkeypatch):
    monkeypatch.setattr(keys, "_COST", quick_keys)
    key = keys.Key.random()
    content = keys.lock(key, PASSPHRASE)
    assert (json.loads(content)["passes"], json.loads(content)["memory_bytes"]) == (3, 2**28)
    assert key.secret.hex().encode() not in content and key.secret.hex() not in repr(key)
    assert keys.unlocked(content, PASSPHRASE, "it") == key


def test_a_changed_passphrase_replaces_the_old_and_open_programs_carry_on(store):
    Store(store.folder, passphrase=PASSPHRASE).change_passphrase("quite another one", "")
    with pytest.raises(WrongPassphraseError):
        Store(store.folder, passphrase=PASSPHRASE)
    with store.writing() as session:
        cases.add_case(session, "later")
    with Store(store.folder, passphrase="quite another one").reading() as session:
        assert [case.name for case in cases.list_cases(session)] == ["later"]


def test_a_damaged_key_file_is_not_taken_for_a_wrong_passphrase(store):
    sound = (store.folder / KEY_FILE).read_text()
    salt = json.loads(sound)["salt"]
    for content in ("", "[]", "7", sound[:-9], sound.replace(salt, salt[::-1])):
        (store.folder / KEY_FILE).write_text(content)
        with pytest.raises(DamagedWorkspaceError, match=r"key .* is damaged.*backup"):
            Store(store.folder, passphrase=PASSPHRASE)


def test_a_missing_key_file_is_named_and_nothing_is_deleted(store, snapshot):
    (store.folder / KEY_FILE).unlink()
    before = snapshot(store.folder)
    with pytest.raises(DamagedWorkspaceError, match=r"trident\.key is missing"):
        Store(store.folder, passphrase=PASSPHRASE)
    assert snapshot(store.folder) == before


def test_a_newer_key_file_is_refused_untouched(tmp_path, monkeypatch, snapshot):
    with monkeypatch.context() as later:
        later.setattr(keys, "_FORMAT", 2)
        Store(tmp_path, passphrase=PASSPHRASE)
    before = snapshot(tmp_path)
    with pytest.raises(NewerWorkspaceError, match="Update Trident"):
        Store(tmp_path, passphrase=PASSPHRASE)
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize("attempt", range(4))
def test_programs_that_start_one_together_share_one_key(tmp_path, attempt):
    with ThreadPoolExecutor(4) as pool:
        stores = pool.map(lambda _: Store(tmp_path, passphrase=PASSPHRASE), range(4))
    assert {store.key for store in stores} == {keys.unlock(tmp_path, PASSPHRASE)}


def test_a_change_that_fails_leaves_the_old_passphrase(store, monkeypatch, snapshot):
    before = snapshot(store.folder)
    monkeypatch.setattr("database.store._WAIT_S", 0)
    impatient = Store(store.folder, passphrase=store.key)
    with store.writing(), pytest.raises(WorkspaceError, match="locked by another program"):
        impatient.change_passphrase("quite another one", "")
    assert snapshot(store.folder) == before
