import shutil

import numpy as np
import pytest
from sqlalchemy import event

from app.audit.verify import verify_folder
from database.erasure import blanking
from database.erasure.scope import Scope
from database.files import index_folder
from database.index.gallery_index import GalleryIndex
from database.index.index_file import IndexFile
from database.queries import gallery, templates
from database.sqlite.connections import write_lock
from database.store import Store

MODEL, DIMENSION = "a model", 8
VECTORS = np.random.default_rng(0).normal(size=(12, DIMENSION)).astype(np.float32)
PASSPHRASE = "four words of ours"


@pytest.fixture(autouse=True)
def small_galleries_get_a_file(monkeypatch):
    monkeypatch.setattr("database.index.gallery_index._WORTH_A_FILE", 10)


def fill(store, vectors, first=0):
    with store.writing() as session:
        revision = gallery.new_revision(session)
        for number, vector in enumerate(vectors, first):
            suspect = gallery.add_suspect(session, revision, str(number))
            gallery.set_template(session, revision, suspect, MODEL, vector, 1, False)
    return store


def remove(store, *numbers):
    with store.writing() as session:
        revision = gallery.new_revision(session)
        for number in numbers:
            gallery.remove_suspect(session, revision, gallery.suspect_named(session, str(number)))


def search(store, count=None, index=None):
    """For the voice of suspect 0, as a program that has just started."""
    with store.reading() as session:
        ranking = (index or GalleryIndex(MODEL, DIMENSION, store)).rank(session, VECTORS[:1], count)
        owners = templates.owners(session, ranking.entries["template"].tolist())
    return [int(name) for _, name, _ in owners]


def expected(vectors=VECTORS, without=()):
    return [n for n in np.argsort(-(vectors @ VECTORS[0])).tolist() if n not in without]


def file_of(store):
    return IndexFile(store, MODEL, DIMENSION)


def rewrite(store, ids, vectors):
    """Wrong contents under a right stamp and checksum."""
    with store.reading() as session:
        revision = gallery.latest_revision(session)
        file_of(store).write(session, revision, np.array(ids, "<i8"), vectors)


def holders(store, vector):
    files = (path for path in store.folder.rglob("*") if path.is_file())
    return sorted(path.name for path in files if vector.tobytes() in path.read_bytes())


def erase(store, suspect_id):
    with store.writing() as session:
        blanking.blank(session, Scope({suspect_id}, None), [])
    blanking.finish(store)


@pytest.fixture
def store(tmp_path):
    store = fill(Store(tmp_path / "workspace"), VECTORS)
    assert search(store) == expected()
    return store


def test_only_what_the_file_lacks_is_loaded_from_the_database(store):
    saved = file_of(store).path.read_bytes()
    fill(store, 9 * VECTORS[:1], first=12)
    remove(store, *expected()[:2])
    loads = []

    @event.listens_for(store._database.engine, "before_cursor_execute")
    def note(connection, cursor, statement, values, *rest):
        if "templates.added_in >" in statement:
            loads.append(values)

    assert search(store, 4) == [12, *expected()[2:5]]
    assert loads == [(MODEL, 1)]  # added after the first revision
    assert file_of(store).path.read_bytes() == saved


def test_a_small_gallery_has_no_file(tmp_path):
    store = fill(Store(tmp_path), VECTORS[:9])
    assert search(store) == expected(VECTORS[:9])
    assert not (tmp_path / "index").exists()


def test_a_damaged_or_missing_file_is_rebuilt(store):
    path = file_of(store).path
    whole = path.read_bytes()
    flips = [whole[:n] + bytes([whole[n] ^ 0x40]) + whole[n + 1 :] for n in range(0, 536, 13)]
    for damaged in (*flips, b"", whole[:20], whole[:200], whole[:-1], whole + b"\0", None):
        path.unlink() if damaged is None else path.write_bytes(damaged)
        assert search(store, 1) == expected()[:1]
        assert path.read_bytes() == whole


def test_another_workspace_s_file_is_not_used(store, tmp_path):
    other = fill(Store(tmp_path / "other"), VECTORS[::-1])
    shutil.copytree(store.folder / "index", other.folder / "index")
    found = verify_folder(other.folder)
    assert found.sound and "No search uses it" in found.notes[0]
    assert search(other, 3) == expected(VECTORS[::-1])[:3]


def test_a_file_that_is_newer_than_the_database_is_not_used(store, tmp_path):
    earlier = shutil.copy(store.folder / "trident.db", tmp_path)
    search(fill(store, 2 * VECTORS, first=12))
    shutil.copy(earlier, store.folder)
    assert search(store) == expected()


@pytest.mark.parametrize("ids", [range(12, 0, -1), range(101, 113), [1] * 12])
def test_nobody_is_named_on_the_word_of_a_well_formed_file(store, ids):
    whole = file_of(store).path.read_bytes()
    rewrite(store, ids, VECTORS)
    assert [damage.kind for damage in verify_folder(store.folder).damages] == ["index"]
    assert search(store, 3) == expected()[:3]
    assert file_of(store).path.read_bytes() == whole


def test_verifying_finds_a_file_that_hides_a_suspect(store):
    remove(store, 3)  # being behind is no fault
    found = verify_folder(store.folder)
    assert (found.damages, found.notes) == ((), ())
    hiding = np.delete(VECTORS, 3, axis=0)
    hiding[0] = 0
    rewrite(store, [n for n in range(1, 13) if n != 4], hiding)
    (damage,) = verify_folder(store.folder).damages
    assert "overlooked a suspect" in damage.text


@pytest.mark.parametrize("removed_first", [False, True])
def test_an_erased_vector_leaves_the_file_and_does_not_come_back(store, removed_first):
    path = file_of(store).path
    before = path.read_bytes()
    path.with_suffix(".part").write_bytes(before)  # as a kill leaves it
    assert holders(store, VECTORS[5]) == ["a model", "a model.part", "trident.db"]
    if removed_first:
        remove(store, 5)
    erase(store, 6)
    assert holders(store, VECTORS[5]) == []
    path.write_bytes(before)  # from a copy of the folder
    assert search(store) == expected(without=[5])
    assert holders(store, VECTORS[5]) == []
    assert holders(store, VECTORS[6]) == ["a model", "trident.db"]


def test_a_program_that_was_running_saves_no_erased_vector(store):
    index = GalleryIndex(MODEL, DIMENSION, store)
    search(store, index=index)
    erase(store, 6)
    more = np.concatenate([VECTORS, -VECTORS])
    assert search(fill(store, -VECTORS, 12), index=index) == expected(more, without=[5])
    assert (holders(store, VECTORS[5]), len(holders(store, VECTORS[6]))) == ([], 2)


def test_an_encrypted_workspace_has_no_plain_vector(store):
    key, _ = store.encrypt(PASSPHRASE, "", lambda done, count: None)
    locked = Store(store.folder, passphrase=key)
    assert search(locked) == expected()
    (path,) = index_folder.files_in(store.folder)
    saved = path.read_bytes()
    assert search(locked) == expected()
    assert path.read_bytes() == saved  # it was used: a new one would have a new nonce
    assert holders(store, VECTORS[0]) == []
    found = verify_folder(store.folder, passphrase=key)
    assert (found.damages, found.notes) == ((), ())
    path.write_bytes(saved[:-9] + bytes(9))
    assert search(locked) == expected()
    assert verify_folder(store.folder, passphrase=key).notes == ()


def test_a_read_only_workspace_is_searched_and_left_as_it_is(store):
    file_of(store).path.write_bytes(b"damaged")
    assert search(Store(store.folder, untouched=True)) == expected()
    assert [path.read_bytes() for path in index_folder.files_in(store.folder)] == [b"damaged"]


@pytest.mark.parametrize("passphrase", [None, PASSPHRASE])
def test_no_file_is_written_while_another_program_is_writing(tmp_path, passphrase):
    store = fill(Store(tmp_path, passphrase=passphrase), VECTORS)
    with write_lock(store._database):
        assert search(store) == expected()
    assert index_folder.files_in(store.folder) == []


def test_a_file_that_cannot_be_written_stops_no_search(store):
    shutil.rmtree(store.folder / "index")
    (store.folder / "index").write_text("in the way")
    assert search(store) == expected()


def test_many_removals_close_their_gaps(store, monkeypatch):
    monkeypatch.setattr("database.index.vectors._MOST_GAPS", 2)
    monkeypatch.setattr("database.index.vectors._ROWS_AT_ONCE", 4)
    index = GalleryIndex(MODEL, DIMENSION, store)
    for last in range(12):
        remove(store, last)
        assert search(store, 5, index) == expected(without=range(last + 1))[:5]
