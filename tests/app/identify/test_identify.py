import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from app.cases import find_case, get_search, list_cases, list_searches, open_case
from app.cases.archive import list_archive
from app.enrol import enrol
from app.errors import Cancelled, CaseworkError
from app.gallery.suspects import list_suspects
from app.identify import SearchOptions, identify
from app.job import Job
from app.outcome import sentence
from app.records import Outcome
from app.workspace import Workspace
from database.errors import WorkspaceError
from models.audio.source import MAX_BYTES
from tests.listening import load_samples


@pytest.fixture
def call(demo):
    return demo / "calls/synthetic-b.opus"


@pytest.fixture
def stranger(demo):
    return demo / "calls/synthetic-stranger.opus"


def test_an_enrolled_caller_is_a_lead(enrolled, call):
    search = identify(enrolled, call)
    first, second, _ = search.candidates
    assert (search.outcome, first.name, search.gallery_size) == (Outcome.LEAD, "B", 3)
    assert first.score > search.threshold.value > second.score
    assert sentence(search).startswith("Investigative lead: B ranks first of 3 suspects")
    assert search.model_sha256 == enrolled.model.sha256
    assert list_archive(enrolled) == []


def test_a_score_is_against_the_normalised_mean_of_the_references(enrolled, call, demo, engine):
    def voiceprint(path):
        return engine.analyse(path, path.name, Job()).voiceprint

    references = [voiceprint(path).parts for path in demo.glob("references/synthetic-b-*")]
    sums = [sum(part) for part in zip(*references, strict=True)]
    mean = np.concatenate([total / np.sqrt(total @ total) for total in sums])
    expected = max(query @ mean for query in voiceprint(call).queries)
    assert identify(enrolled, call).candidates[0].score == pytest.approx(expected, abs=1e-4)


def test_a_stranger_is_archived_once_for_each_case(enrolled, stranger):
    first, _, other = (identify(enrolled, stranger, SearchOptions(case)) for case in "XXY")
    assert first.outcome is Outcome.NO_MATCH
    archived = [(a.case, a.search_id, a.recording) for a in list_archive(enrolled)]
    assert archived == [("Y", other.id, other.recording), ("X", first.id, first.recording)]


def test_a_closed_set_ranks_everyone_and_archives_nothing(enrolled, stranger):
    search = identify(enrolled, stranger, SearchOptions(closed_set=True))
    assert (search.outcome, search.threshold) == (Outcome.RANKED, None)
    assert [candidate.rank for candidate in search.candidates] == [1, 2, 3]
    assert "Someone always comes first" in sentence(search)
    assert list_archive(enrolled) == []


def test_a_stricter_rate_raises_the_threshold_along_the_stored_curve(enrolled, call):
    loose, strict = (
        identify(enrolled, call, SearchOptions(false_lead_rate=r)) for r in (0.1, 0.01)
    )
    assert strict.threshold.value > loose.threshold.value
    share = np.interp(loose.threshold.value, *zip(*loose.impostor_cdf, strict=True))
    assert share == pytest.approx(0.9, abs=0.01)


@pytest.mark.parametrize("rate", [0, 1, 5, -0.01, float("nan")])
def test_an_impossible_rate_is_refused(workspace, call, rate):
    with pytest.raises(CaseworkError, match="false-lead rate"):
        identify(workspace, call, SearchOptions(false_lead_rate=rate))


def test_an_empty_gallery_cannot_be_assessed(workspace, call):
    search = identify(workspace, call)
    assert (search.outcome, search.candidates) == (Outcome.CANNOT_ASSESS, ())
    assert sentence(search).startswith("Cannot assess: Nobody is enrolled")
    assert list_archive(workspace) == []


@pytest.mark.parametrize("shape", [{"gain": 0}, {"seconds": 0.8}])
def test_too_little_speech_cannot_be_assessed(enrolled, write_wav, shape):
    search = identify(enrolled, write_wav("little.wav", "calls/synthetic-b.opus", **shape))
    assert (search.outcome, search.candidates) == (Outcome.CANNOT_ASSESS, ())
    assert "speech" in search.reason and "little.wav" in search.reason


def test_short_speech_is_ranked_with_a_warning(enrolled, write_wav):
    search = identify(enrolled, write_wav("short.wav", "calls/synthetic-b.opus", 4))
    assert len(search.candidates) == 3
    assert "short" in search.warnings[0]


def oversized(path):
    path.touch()
    os.truncate(path, MAX_BYTES + 1)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: None, "does not exist"),
        (lambda path: path.touch(), "is empty"),
        (lambda path: path.write_text("Dear Sir, " * 99), "is not audio"),
        (lambda path: path.write_bytes(b"RIFF\x24\x08\x00\x00WAVEfmt "), "header"),
        (lambda path: path.mkdir(), "is a folder"),
        (lambda path: os.mkfifo(path), "is a pipe"),
        (oversized, "limit of 4 GB"),
    ],
)
def test_a_bad_file_names_its_cause_and_leaves_nothing(enrolled, snapshot, tmp_path, make, cause):
    make(tmp_path / "bad.wav")
    before = snapshot(enrolled.folder)
    failure = identify(enrolled, tmp_path / "bad.wav")
    assert failure.outcome is Outcome.ERROR
    assert failure.reason.startswith("bad.wav ") and cause in failure.reason
    assert snapshot(enrolled.folder) == before


def test_a_cancelled_search_stores_nothing(enrolled, call, snapshot):
    before = snapshot(enrolled.folder)
    job = Job(lambda progress: progress.text.startswith("Analysing") and job.cancel())
    with pytest.raises(Cancelled):
        identify(enrolled, call, job=job)
    assert snapshot(enrolled.folder) == before


@pytest.mark.parametrize("sealed", [".", "trident.db"])
def test_a_read_only_workspace_is_read_but_never_written(enrolled, call, engine, snapshot, sealed):
    search = identify(enrolled, call)
    (enrolled.folder / sealed).chmod(0o555)
    before = snapshot(enrolled.folder)
    reopened = Workspace(enrolled.folder, engine=engine)
    assert reopened.read_only
    assert get_search(reopened, search.id) == search
    assert "read-only" in identify(reopened, call).reason
    with pytest.raises(WorkspaceError, match="read-only"):
        enrol(reopened, "New", [call])
    assert snapshot(enrolled.folder) == before


def test_a_file_seen_before_needs_no_engine(enrolled, call, tmp_path):
    first = identify(enrolled, call)
    (tmp_path / "renamed").write_bytes(call.read_bytes())
    with Workspace(enrolled.folder) as reopened:
        reopened.engine.close()
        again = identify(reopened, tmp_path / "renamed")
    assert (again.recording.name, again.candidates) == ("renamed", first.candidates)


def test_threads_share_a_workspace(enrolled, demo):
    calls = [demo / f"calls/synthetic-{voice}.opus" for voice in "abca"]
    with ThreadPoolExecutor(4) as pool:
        searches = list(pool.map(lambda call: identify(enrolled, call), calls))
    assert [search.candidates[0].name for search in searches] == list("ABCA")


def test_a_search_bears_only_the_name_that_was_given_for_it(enrolled, call):
    identify(enrolled, call, SearchOptions("Case 1", "Examiner 1"))
    identify(enrolled, call, SearchOptions(" Case 1 "))
    open_case(enrolled, "Case 1", "Examiner 2")
    identify(enrolled, call, SearchOptions("Case 1"))
    searches = list_searches(enrolled, "Case 1", top=1)
    assert [s.examiner for s in searches] == ["Examiner 1", "", ""]
    assert {len(s.candidates) for s in searches} == {1}
    assert [(c.examiner, c.search_count) for c in list_cases(enrolled)] == [("Examiner 2", 3)]
    with pytest.raises(CaseworkError, match="No case is called Case 2"):
        find_case(enrolled, "Case 2")


@pytest.mark.parametrize("name", ['O\'Neil "$5" 100% <b>_', "محمد علي", "'; DROP TABLE cases; --"])
def test_names_stay_text(workspace, demo, call, name):
    enrol(workspace, name, [demo / "references/synthetic-b-1.opus"])
    search = identify(workspace, call, SearchOptions(name, name))
    assert (search.candidates[0].name, search.case, search.examiner) == (name, name, name)
    assert list_searches(workspace, name) == [search]
    assert [suspect.name for suspect in list_suspects(workspace, name)] == [name]


def test_a_file_name_that_is_not_text_is_stored_readably(enrolled, call, tmp_path):
    path = tmp_path / os.fsdecode(b"caf\xe9.opus")
    path.write_bytes(call.read_bytes())
    assert identify(enrolled, path).recording.name == "caf\ufffd.opus"


def test_samples_come_from_the_evidence_once_the_original_is_gone(workspace, write_wav):
    original = write_wav("call.wav", "calls/synthetic-b.opus", 2)
    written = np.frombuffer(original.read_bytes()[44:], "<i2") / 2**15
    recording = identify(workspace, original).recording
    original.unlink()
    assert load_samples(workspace, recording) == pytest.approx(written - written.mean(), abs=1e-3)
