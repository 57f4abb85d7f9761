import hashlib
import shutil

import pytest

from app.enrol import enrol, enrol_folder
from app.errors import Cancelled, CaseworkError
from app.gallery.suspects import count_suspects, find_suspect, list_references, list_suspects
from app.job import Job


@pytest.fixture
def clip(demo):
    return lambda name: demo / "references" / f"synthetic-{name}.opus"


def test_originals_are_stored_byte_for_byte(workspace, clip):
    enrolment = enrol(workspace, "A", [clip("a-1"), clip("a-2")])
    assert (enrolment.suspect.reference_count, enrolment.warnings) == (2, ())
    for reference, path in zip(enrolment.added, [clip("a-1"), clip("a-2")], strict=True):
        digest = hashlib.sha256(path.read_bytes()).hexdigest()
        assert (reference.recording.name, reference.recording.sha256) == (path.name, digest)
        stored = workspace.folder / "evidence" / digest[:2] / digest
        assert stored.read_bytes() == path.read_bytes()
    assert tuple(list_references(workspace, enrolment.suspect.id)) == enrolment.added


def test_the_bytes_that_were_hashed_are_the_ones_analysed(workspace, clip, tmp_path):
    source = shutil.copy(clip("a-1"), tmp_path / "changing.opus")

    def overwrite(progress):
        if progress.text.startswith("Analysing"):
            source.write_bytes(b"no longer audio")

    (reference,) = enrol(workspace, "A", [source], Job(overwrite)).added
    assert source.read_bytes() == b"no longer audio"
    assert reference.recording.sha256 == hashlib.sha256(clip("a-1").read_bytes()).hexdigest()


def test_a_name_typed_another_way_adds_to_the_same_suspect(workspace, clip):
    first = enrol(workspace, "Zo\u00eb", [clip("a-1")])
    second = enrol(workspace, "\ufeff Zoe\u0308 ", [clip("a-2")])
    assert (second.suspect.id, second.suspect.reference_count) == (first.suspect.id, 2)


def test_bad_clips_stop_no_other_and_leave_nothing(workspace, clip, write_wav, tmp_path):
    silent = write_wav("silent.wav", "calls/synthetic-a.opus", gain=0)
    enrolment = enrol(workspace, "A", [tmp_path / "gone.wav", clip("a-1"), silent])
    assert [r.recording.name for r in enrolment.added] == ["synthetic-a-1.opus"]
    assert [f.reason.split(". ")[0] for f in enrolment.failures] == [
        "gone.wav does not exist",
        "No speech was found in silent.wav",
    ]
    assert len(list(workspace.folder.glob("evidence/*/*"))) == 1


def test_a_suspect_without_a_usable_clip_is_not_enrolled(workspace, snapshot, tmp_path):
    before = snapshot(workspace.folder)
    assert enrol(workspace, "A", [tmp_path / "gone.wav"]).suspect is None
    assert snapshot(workspace.folder) == before


def test_a_cancelled_enrolment_stores_nothing(workspace, clip, snapshot):
    before = snapshot(workspace.folder)
    job = Job(lambda progress: progress.fraction > 0 and job.cancel())
    with pytest.raises(Cancelled):
        enrol(workspace, "A", [clip("a-1"), clip("a-2")], job)
    assert snapshot(workspace.folder) == before


def test_a_short_clip_is_enrolled_with_a_warning(workspace, write_wav):
    enrolment = enrol(workspace, "A", [write_wav("brief.wav", "calls/synthetic-a.opus", 3)])
    (warning,) = enrolment.warnings
    assert warning.startswith("brief.wav: The recording is short")


def test_the_same_file_is_not_added_twice(workspace, clip, tmp_path):
    copy = shutil.copy(clip("a-1"), tmp_path / "copy.opus")
    for clips in ([clip("a-1"), copy], [copy]):
        enrolment = enrol(workspace, "A", clips)
        assert enrolment.suspect.reference_count == 1
        (warning,) = enrolment.warnings
        assert "copy.opus is a duplicate of the reference synthetic-a-1.opus" in warning


def test_a_copy_in_another_format_is_not_added(enrolled, write_wav):
    copy = write_wav("copy.wav", "references/synthetic-a-2.opus", gain=0.8)
    enrolment = enrol(enrolled, "A", [copy])
    (warning,) = enrolment.warnings
    assert "duplicate of the reference synthetic-a-2.opus" in warning and not enrolment.added


def test_another_clip_of_the_same_voice_draws_no_warning(enrolled, demo):
    assert enrol(enrolled, "A", [demo / "calls/synthetic-a.opus"]).warnings == ()


def test_an_enrolled_voice_under_a_new_name_is_like_another_suspect(enrolled, demo):
    (warning,) = enrol(enrolled, "New", [demo / "calls/synthetic-b.opus"]).warnings
    assert "like that of another suspect, B " in warning


def test_another_suspects_file_is_named_as_theirs(enrolled, clip):
    assert "duplicate of a reference of C." in enrol(enrolled, "New", [clip("c-1")]).warnings[0]


@pytest.fixture
def folder(tmp_path, clip):
    for path, name in [("李雷/1.opus", "a-1"), ("李雷/day 2/1.opus", "a-2"), ("Bo/1", "b-1")]:
        (tmp_path / "in" / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(clip(name), tmp_path / "in" / path)
    for clutter in (".DS_Store", "Bo/Thumbs.db", "Bo/._1"):
        (tmp_path / "in" / clutter).write_bytes(b"clutter")
    return tmp_path / "in"


def test_a_folder_gives_one_suspect_for_each_subfolder(workspace, folder):
    assert [e.failures for e in enrol_folder(workspace, folder)] == [(), ()]
    suspects = [(s.name, s.reference_count) for s in list_suspects(workspace)]
    assert suspects == [("Bo", 1), ("李雷", 2)]


def test_an_empty_subfolder_and_a_loose_file_are_reported(workspace, folder):
    (folder / "Al").mkdir()
    (folder / "loose.wav").touch()
    empty, loose = (f.reason for e in enrol_folder(workspace, folder) for f in e.failures)
    assert "Al needs at least one" in empty
    assert "loose.wav is in no suspect's subfolder" in loose
    assert count_suspects(workspace) == 2


def test_a_cancelled_folder_keeps_the_suspects_that_were_finished(workspace, folder):
    job = Job()
    with pytest.raises(Cancelled):
        for _ in enrol_folder(workspace, folder, job):
            job.cancel()
    assert list_suspects(workspace) == [find_suspect(workspace, "Bo")]


def test_a_folder_without_subfolders_says_how_to_lay_it_out(workspace, folder):
    with pytest.raises(CaseworkError, match="no subfolders"):
        list(enrol_folder(workspace, folder / "Bo"))
