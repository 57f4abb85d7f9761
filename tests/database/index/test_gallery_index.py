import shutil

import numpy as np
import pytest

from database.index.gallery_index import GalleryIndex, IncompleteGallery
from database.queries import gallery, templates
from database.store import Store

MODEL, DIMENSION = "a model", 8
AXES = np.eye(DIMENSION, dtype=np.float32)


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "workspace")


@pytest.fixture
def index():
    return GalleryIndex(MODEL, DIMENSION)


def add(store, name, vector, references=1, model=MODEL):
    with store.writing() as session:
        revision = gallery.new_revision(session)
        suspect = gallery.add_suspect(session, revision, name)
        gallery.set_template(session, revision, suspect, model, vector, references, False)


def remove(store, name):
    with store.writing() as session:
        revision, suspect = gallery.new_revision(session), gallery.suspect_named(session, name)
        gallery.remove_suspect(session, revision, suspect)


def rank(store, index, queries, count=None):
    with store.reading() as session:
        ranking = index.rank(session, queries, count)
        owners = templates.owners(session, ranking.entries["template"].tolist())
    return [name for _, name, _ in owners], ranking


def test_an_empty_gallery_ranks_nobody(store, index):
    names, ranking = rank(store, index, AXES[:1], 5)
    assert (names, ranking.gallery_size) == ([], 0)


def test_fewer_suspects_than_asked_for_are_not_padded(store, index):
    add(store, "behind", -3 * AXES[0])
    add(store, "ahead", 2 * AXES[0])
    names, ranking = rank(store, index, AXES[:1], 5)
    assert names == ["ahead", "behind"]
    assert ranking.entries["score"].tolist() == [2, -3]


def test_it_follows_random_changes_and_merges_queries_by_their_best(store, index):
    random = np.random.default_rng(0)
    elsewhere = Store(store.folder)  # shares nothing with the index but the file
    vectors, counts = {}, {}
    for step in range(80):
        name = f"suspect {random.integers(25)}"
        if name in vectors:
            remove(elsewhere, name)
            del vectors[name], counts[name]
        else:
            vectors[name], counts[name] = random.normal(size=DIMENSION), int(random.integers(1, 4))
            add(elsewhere, name, vectors[name], counts[name])
        if step % 3 == 0:
            queries = random.normal(size=(3, DIMENSION))
            best = {n: max(float(q @ vector) for q in queries) for n, vector in vectors.items()}
            expected = sorted(best, key=best.get, reverse=True)[:4]
            names, ranking = rank(store, index, queries, 4)
            assert names == expected
            assert ranking.entries["score"] == pytest.approx([best[n] for n in names], abs=1e-5)
            assert ranking.gallery_size == len(counts)


def test_a_restored_backup_with_another_history_is_not_mistaken(store, index, tmp_path):
    add(store, "first", AXES[0])
    backup = Store(shutil.copytree(store.folder, tmp_path / "backup"))
    add(store, "guilty", 2 * AXES[0])
    assert rank(store, index, AXES[:1])[0] == ["guilty", "first"]
    add(backup, "innocent", AXES[1])  # under the same ids
    shutil.copy(backup.folder / "trident.db", store.folder)
    assert rank(store, index, AXES[:1])[0] == ["first", "innocent"]


def test_a_suspect_known_only_to_another_model_stops_the_search(store, index):
    add(store, "ours", AXES[0])
    add(store, "theirs", np.ones(3), model="another model")
    with pytest.raises(IncompleteGallery):
        rank(store, index, AXES[:1])


def test_equal_scores_rank_in_order_of_enrolment(store, index):
    for name in "cab":
        add(store, name, AXES[0])
    assert rank(store, index, AXES[:2])[0] == ["c", "a", "b"]
