"""A protected copy replaces nobody's file, appears whole or not at all, and is logged."""

import errno
import hashlib
import shutil
import sys
from dataclasses import replace

import pytest

from app.audit import Action, list_entries
from app.audit.records import LogFilter
from app.audit.verify import verify
from app.bundles.exporting import export_case
from app.bundles.importing import import_case
from app.errors import Cancelled, CaseworkError
from app.identify import SearchOptions, identify
from app.job import Job
from app.privacy.erasing import erase, plan_erasure
from app.privacy.subjects import LOOSE_RECORDINGS, case_subject
from app.protect import SUFFIXES, check_output, export_protected, prepare_protection
from app.workspace import Workspace


def sha256(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


def exports(workspace):
    return list_entries(workspace, LogFilter(actions=(Action.EXPORT,)))


def assert_nothing_is_left(workspace, out):
    assert (list(out.iterdir()), list(exports(workspace))) == ([], [])
    assert [*workspace.store.evidence.files(), *workspace.store.evidence.staged_files()] == []


@pytest.mark.parametrize("passphrase", [None, "five unrelated words in a row"])
def test_the_copy_is_logged_with_both_hashes_and_the_original_is_kept(
    tmp_path, engine, plain_fits, appeal, out, snapshot, passphrase
):
    workspace = Workspace(tmp_path / "lab", engine=engine, passphrase=passphrase)
    export_protected(workspace, prepare_protection(workspace, appeal), out / "copy.wav", "K-1")
    (entry,) = exports(workspace)
    assert (entry.case, entry.text) == (
        "K-1",
        f"Protected copy; SHA-256 {sha256(out / 'copy.wav')}; strength standard; "
        f"derived from the file with SHA-256 {sha256(appeal)}",
    )
    with workspace.store.evidence.open(sha256(appeal)) as kept:
        assert kept.read() == appeal.read_bytes()
    assert verify(workspace).sound
    readable = any(b"Okubo" in data for data in snapshot(workspace.folder).values())
    assert readable == (passphrase is None)


def test_a_searched_call_is_logged_in_its_case_and_a_search_of_its_copy_warns(
    enrolled, plain_fits, appeal, out
):
    search = identify(enrolled, appeal, SearchOptions(case="K-2"))
    protection = prepare_protection(enrolled, search.recordings[0])
    copy = export_protected(enrolled, protection, out / "copy.wav")
    (entry,) = exports(enrolled)
    assert (entry.case, "derived from Okubo.wav" in entry.text) == ("K-2", True)
    assert "is a protected copy" not in str(search.warnings)
    assert "is a protected copy" in str(identify(enrolled, copy.path).warnings)
    assert "is a protected copy" in str(prepare_protection(enrolled, copy.path).warnings)


@pytest.mark.parametrize("case", ["K-1", None])
def test_an_erasure_takes_the_original_and_its_hash(workspace, protection, out, snapshot, case):
    copy = export_protected(workspace, protection, out / "copy.wav", case)
    subject = case_subject(workspace, case) if case else LOOSE_RECORDINGS
    erase(workspace, plan_erasure(workspace, subject))
    assert exports(workspace)[0].text.endswith("derived from an erased file")
    stored = b"".join(snapshot(workspace.folder).values())
    assert b"Okubo" not in stored
    assert copy.original_sha256.encode() not in stored
    assert verify(workspace).sound


def test_the_cases_bundle_carries_the_original(workspace, protection, out, tmp_path, engine):
    for name in ("one.wav", "two.flac"):
        export_protected(workspace, protection, out / name, "K-1")
    export_case(workspace, "K-1", out / "case.trident")
    other = Workspace(tmp_path / "other", engine=engine)
    import_case(other, out / "case.trident")
    assert other.store.evidence.fault(protection.sha256) is None
    assert verify(other).sound


def test_no_file_is_overwritten_under_any_name(workspace, protection, appeal, out, snapshot):
    export_protected(workspace, protection, out / "earlier.wav")
    evidence = workspace.store.evidence.path(protection.sha256)
    (out / "empty.wav").touch()
    (out / "hard.wav").hardlink_to(appeal)
    links = {"soft.wav": appeal, "kept.wav": evidence, "dangling.wav": out / "nothing.wav"}
    for name, target in (links | {"inside": workspace.folder}).items():
        (out / name).symlink_to(target)
    causes = {
        "the recording itself": [appeal, out / "hard.wav", out / "soft.wav"],
        "already exists": [out / f"{n}.wav" for n in ("earlier", "empty", "kept", "dangling")],
        "lies in the workspace": [
            *(path for path in workspace.folder.iterdir() if path.is_file()),
            *(evidence, evidence.with_name("new.wav"), out / "inside" / "new.wav"),
        ],
        "there is no folder": [out / "missing" / "copy.wav"],
        "End the name in": [out / "copy.m4a", out / "copy"],
        "can't be written": [out / f"{'n' * 300}.wav"],
    }
    before = snapshot(out.parent), appeal.read_bytes()
    for cause, outputs in causes.items():
        for output in outputs:
            with pytest.raises(CaseworkError, match=cause):
                export_protected(workspace, protection, output)
    assert (snapshot(out.parent), appeal.read_bytes()) == before


def test_only_the_cases_own_copy_of_that_recording_is_replaced_unasked(
    enrolled, with_gain, plain_fits, write_wav, out
):
    workspace = enrolled
    copy, other = out / "copy.wav", write_wav("other.wav", "calls/synthetic-b.opus", seconds=3)
    first = export_protected(workspace, with_gain(-3), copy, "K-1")
    for protection, case in ((with_gain(-6), "K-2"), (prepare_protection(workspace, other), "K-1")):
        with pytest.raises(CaseworkError, match="already exists"):
            export_protected(workspace, protection, copy, case)
    assert sha256(copy) == first.sha256
    second = export_protected(workspace, with_gain(-6), copy, "K-1")
    assert sha256(copy) == second.sha256 != first.sha256
    assert export_protected(workspace, with_gain(-3), copy, overwrite=True).sha256 == sha256(copy)
    for source in (other, identify(workspace, other).recording):
        with pytest.raises(CaseworkError, match="the recording itself"):
            check_output(workspace, source, other, overwrite=True)


def test_the_copy_has_no_name_that_a_kill_could_leave(workspace, protection, out):
    seen = []
    job = Job(lambda progress: seen.append(list(out.iterdir())))
    export_protected(workspace, protection, out / "copy.wav", job=job)
    assert len(seen) > 3 and not any(seen)


def test_a_file_that_appears_meanwhile_is_not_overwritten(workspace, protection, out):
    job = Job(lambda progress: progress.fraction and (out / "copy.wav").write_text("theirs"))
    with pytest.raises(CaseworkError, match="already exists"):
        export_protected(workspace, protection, out / "copy.wav", job=job)
    assert [path.read_text() for path in out.iterdir()] == ["theirs"]
    assert not exports(workspace)


def test_a_cancel_amid_the_writing_leaves_nothing(workspace, protection, out):
    job = Job(lambda progress: progress.fraction > 0.4 and job.cancel())
    with pytest.raises(Cancelled):
        export_protected(workspace, protection, out / "copy.wav", "K-1", job)
    assert_nothing_is_left(workspace, out)


@pytest.mark.skipif(sys.platform == "win32", reason="it has no limit on a file's size")
@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_full_disk_leaves_nothing(workspace, protection, out, suffix):
    import resource

    limits = resource.getrlimit(resource.RLIMIT_FSIZE)

    def fill(progress):
        if progress.fraction:
            resource.setrlimit(resource.RLIMIT_FSIZE, (6000, limits[1]))

    try:
        with pytest.raises(CaseworkError, match=r"copy\.\w+ can't be written.* free space"):
            export_protected(workspace, protection, out / f"copy{suffix}", job=Job(fill))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert_nothing_is_left(workspace, out)


def test_a_copy_that_cannot_get_its_name_is_withdrawn(workspace, protection, out, monkeypatch):
    def failing(pending, replace):
        raise OSError(errno.EIO, "Input/output error")

    monkeypatch.setattr("app.output.atomic.PendingFile.publish", failing)
    with pytest.raises(CaseworkError, match="Input/output error"):
        export_protected(workspace, protection, out / "copy.wav")
    assert list(out.iterdir()) == []
    assert ["withdrawn" in entry.text for entry in exports(workspace)] == [True, False]


def test_an_original_that_changed_after_the_fit_is_refused(workspace, protection, tmp_path, out):
    changed = shutil.copy(protection.source, tmp_path / "changed.wav")
    changed.write_bytes(changed.read_bytes()[:-2])
    with pytest.raises(CaseworkError, match="has changed"):
        export_protected(workspace, replace(protection, source=changed), out / "copy.wav")
    assert_nothing_is_left(workspace, out)
