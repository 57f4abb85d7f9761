"""Setting aside the clips that are unlike a suspect's others."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from app.gallery.consistency import consistent_clips
from app.gallery.voiceprints import embedded
from app.records import Recording
from app.records.rows import to_recording
from app.shared_audio.clips import sharing_among
from app.shared_audio.finder import SharedAudioFinder, remainder
from app.workspace.calibrations import calibration_in_use
from database.queries import gallery, rulings
from database.queries.rulings import RulingKind
from database.session import Session
from database.tables.gallery import ReferenceRow, RevisionRow
from models.calibration import Calibration
from models.voiceprint import Voiceprint


def set_aside_outliers(
    finder: SharedAudioFinder,
    session: Session,
    revision: RevisionRow,
    suspect_id: int,
    new: Sequence[ReferenceRow],
) -> list[ReferenceRow]:
    """Check the suspect's `new` clips against the others, and return those set aside.

    The other references in use are trusted. Clips that were set aside before stay so, but count
    when there is nothing to trust and the largest group must decide. Call it within `finder.run`.
    """
    in_use = calibration_in_use(finder.workspace, session)
    voiceprints = embedded(session, gallery.clips(session, suspect_id), finder.workspace.model)
    new = [row for row in new if row in voiceprints]
    if in_use is None or not new:
        return []
    aside = [row for row in voiceprints if rulings.is_set_aside(row.rulings)]
    trusted = {row: own for row, own in voiceprints.items() if row not in new and row not in aside}
    checked = {row: voiceprints[row] for row in (new if trusted else [*new, *aside])}
    kept = agreeing(finder, in_use.calibration, checked, trusted)
    for row in new:
        gallery.add_ruling(
            session, revision, row, RulingKind.CHECKED if row in kept else RulingKind.SET_ASIDE
        )
    return [row for row in new if row not in kept]


def agreeing(
    finder: SharedAudioFinder,
    calibration: Calibration,
    checked: Mapping[ReferenceRow, Voiceprint],
    trusted: Mapping[ReferenceRow, Voiceprint],
) -> list[ReferenceRow]:
    """The `checked` clips that sound like the suspect, once the audio that they share is cut."""
    voiceprints, calls = _without_shared(finder, checked, trusted)
    known, _ = _without_shared(finder, trusted, checked)  # an earlier clip still has its notice
    kept = consistent_clips(calibration, voiceprints, calls, known)
    return [row for at, row in enumerate(checked) if at in kept]


def _without_shared(
    finder: SharedAudioFinder,
    clips: Mapping[ReferenceRow, Voiceprint],
    others: Iterable[ReferenceRow],
) -> tuple[list[Voiceprint], list[int]]:
    """The clips' voiceprints without shared audio, and a number for the call that each is from."""
    recordings = _recordings(clips)
    found = sharing_among(finder, _recordings(others), recordings)
    cuts = {at: (recordings[at], each.shared) for at, each in enumerate(found) if each.shared}
    voiceprints = list(clips.values())
    for at, rest in zip(cuts, finder.remainders(list(cuts.values())), strict=True):
        if rest and rest.voiceprint:  # a copy stays whole, and so shares its original's fate
            voiceprints[at] = replace(rest.voiceprint, disguise=voiceprints[at].disguise)
    return voiceprints, [each.call for each in found]


def without_copies(
    finder: SharedAudioFinder, held: Sequence[ReferenceRow], new: Sequence[ReferenceRow]
) -> list[ReferenceRow]:
    """The `new` clips that have speech which no other has. Call it within `finder.run`."""
    recordings = _recordings(new)
    found = zip(new, recordings, sharing_among(finder, _recordings(held), recordings), strict=True)
    return [row for row, own, each in found if not each.shared or remainder(own, each.shared)]


def _recordings(clips: Iterable[ReferenceRow]) -> list[Recording]:
    return [to_recording(row.analysis, row.file_name) for row in clips]


def unchecked_references(session: Session, suspect_id: int) -> list[ReferenceRow]:
    """The references that were enrolled by an earlier release, or without a calibration."""
    checked = {RulingKind.CHECKED, RulingKind.ACCEPTED}
    references = gallery.references(session, suspect_id)
    return [row for row in references if not checked & {each.kind for each in row.rulings}]
