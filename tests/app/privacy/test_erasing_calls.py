"""Unknown callers and a case's recordings are biometric data too."""

import hashlib
import shutil

import pytest

from app.batches.queue import add_batch
from app.batches.running import run_batch
from app.cases import list_comparisons, list_searches
from app.cases.archive import get_archived_call, list_archive
from app.cases.details import add_exhibit
from app.cases.hits import list_hits
from app.enrol import enrol_archived
from app.errors import CaseworkError
from app.identify import SearchOptions, identify, identify_together
from app.privacy.erasing import erase, plan_erasure
from app.privacy.subjects import LOOSE_RECORDINGS, call_subject, case_subject
from app.report import write_report
from app.voices import examine
from tests.listening import load_samples

OF_FILE = """SELECT voiceprint FROM analyses a JOIN excerpts e ON e.id = a.excerpt_id
    WHERE sha256 = ? AND voiceprint IS NOT NULL"""


@pytest.fixture
def blobs(casework, column):
    """A file's bytes and its stored voiceprints."""

    def blobs(path):
        audio = path.read_bytes()
        voiceprints = column(casework, OF_FILE, hashlib.sha256(audio).hexdigest())
        assert voiceprints
        return [audio, *voiceprints]

    return blobs


def test_an_archived_caller_goes_with_the_call(casework, demo, blobs, raw, traces, erased):
    call = demo / "calls/synthetic-stranger.opus"
    gone, sha256 = blobs(call), get_archived_call(casework, 2).recording.sha256
    add_exhibit(casework, "Other", "X1", sha256=sha256)

    erased(casework, call_subject(casework, 2), with_exhibits=True)

    assert traces(gone, raw(casework)) == []
    assert sha256.encode() not in raw(casework)
    assert b"stranger" not in raw(casework)
    assert [each.id for each in list_archive(casework)] == [1]
    with pytest.raises(CaseworkError, match="has been erased"):
        enrol_archived(casework, "Caller", [2])
    assert identify(casework, call).outcome == "no_match"  # and it can be handed in anew


def test_a_file_of_two_cases_goes_with_the_second(
    casework, demo, blobs, raw, traces, erased, tmp_path
):
    gone = blobs(demo / "calls/synthetic-d.opus")

    plan = erased(casework, case_subject(casework, "Cold"))

    assert "also kept for the case Warm" in plan.stays[0]
    assert list_searches(casework, "Cold")[0].recording.erased
    assert list_hits(casework)[0].call.recording.name == "erased"
    kept = list_searches(casework, "Warm")[0].recording
    assert kept.disguise
    assert len(load_samples(casework, kept))

    erased(casework, case_subject(casework, "Warm"))

    assert traces(gone, raw(casework)) == []
    (comparison,) = list_comparisons(casework, "Warm")
    assert (comparison.recording.erased, comparison.known[0].erased) == (True, False)
    write_report(casework, "Warm", tmp_path / "warm.pdf")
    (last,) = erased(casework, case_subject(casework, "Warm")).goes
    assert last.endswith("report 1 of Warm.")
    with pytest.raises(CaseworkError, match="nothing left"):
        erase(casework, plan_erasure(casework, case_subject(casework, "Warm")))


def test_a_case_takes_its_pools_and_batches_along(
    casework, demo, raw, column, traces, erased, tmp_path
):
    folder = tmp_path / "seized-handset"
    folder.mkdir()
    calls = [
        shutil.copy(demo / f"calls/synthetic-{name}.opus", folder / f"wiretap-{name}.opus")
        for name in "ab"
    ]
    (folder / "wiretap-empty.wav").touch()
    list(run_batch(casework, add_batch(casework, [folder], SearchOptions("Big")).id))
    identify_together(casework, [*calls, folder / "wiretap-empty.wav"], SearchOptions("Big"))
    pools = column(casework, "SELECT pooled FROM searched_voices WHERE pooled IS NOT NULL")

    erased(casework, case_subject(casework, "Big"))

    assert traces(pools, raw(casework)) == []
    assert b"wiretap" not in raw(casework)
    assert b"seized-handset" not in raw(casework)


def test_files_in_no_case_can_be_erased(casework, demo, blobs, raw, traces, erased):
    call = demo / "calls/synthetic-c.opus"
    examine(casework, call)
    gone, stray = blobs(call), casework.store.evidence.path("ab" * 32)
    stray.parent.mkdir(exist_ok=True)
    stray.write_bytes(b"left by a killed enrolment")
    files = len(list(casework.store.evidence.files()))

    erased(casework, LOOSE_RECORDINGS)

    assert traces(gone, raw(casework)) == []
    assert len(list(casework.store.evidence.files())) == files - 2
