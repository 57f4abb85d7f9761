"""Recognising a case's victims, witnesses and officers in its calls.

They are a small gallery of their own, with a calibrated threshold, and a match must hold without
shared audio as a lead must. Recognition never changes a voice's search of the suspects.
"""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any

from app.cases.screened import look_again
from app.cases.voices import Part, voices_of
from app.gallery.templates import embed_again
from app.job import Job
from app.records import Recording
from app.records.rows import to_recording
from app.shared_audio.calls import EarlierCalls
from app.shared_audio.finder import SharedAudioFinder, SharedStretch
from app.shared_audio.leads import holds
from app.shared_audio.voices import KnownClip, shared_beside, shared_with
from app.workspace import Workspace
from app.workspace.calibrations import calibration_in_use
from database.errors import WorkspaceError
from database.findings import speech
from database.findings.claims import strength_of
from database.findings.settling import settle
from database.queries import people, recordings
from database.session import Session
from database.tables.findings import RecognitionRow
from database.tables.people import PersonReferenceRow
from models.calibration import Gallery, decide
from models.calibration.screening import near_in_gallery
from models.errors import AudioError
from models.voiceprint import Voiceprint, pool, scores

FALSE_RECOGNITION_RATE = 0.01  # of a stranger's voice passing for any of the case's known people


@dataclass(frozen=True)
class Recognition:
    person_id: int
    strength: dict[str, Any] | None = None  # None if the voice is that person's reference


class KnownPeople:
    """A case's known people, for one attempt of `finder.run`."""

    def __init__(
        self, finder: SharedAudioFinder, session: Session, case_id: int, calls: EarlierCalls
    ) -> None:
        self._finder, self._session, self._calls = finder, session, calls
        self._case_id, self._model = case_id, finder.workspace.model
        self._references = people.references(session, case_id)
        self._clips = [(row, to_recording(row.analysis, row.file_name)) for row in self._references]
        self._embedded: dict[int, dict[PersonReferenceRow, Voiceprint]] = {}
        for row in self._references:
            if voiceprint := _voiceprint(session, row, self._model.sha256):
                self._embedded.setdefault(row.person_id, {})[row] = voiceprint
        self._in_use = calibration_in_use(finder.workspace, session) if self._embedded else None

    def __bool__(self) -> bool:
        return bool(self._references)

    def recognise(self, parts: Sequence[Part]) -> Recognition | None:
        for row, clip in self._clips:
            if any(_is_part_of(recording, clip) for recording, _ in parts):
                return Recognition(row.person_id)
        found = self._best([voiceprint for _, voiceprint in parts])
        return found and self._without_shared_audio(found.person_id, parts)

    def is_near(self, voiceprint: Voiceprint) -> bool:
        """Whether the voice is only screened, and near enough to one of them for a second look."""
        if not (self._in_use and voiceprint.screened):
            return False
        calibration = self._in_use.calibration
        return near_in_gallery(calibration, voiceprint, self._gallery(), FALSE_RECOGNITION_RATE)

    def store(self, ids: Iterable[int] | None = None) -> tuple[list[int], list[str]]:
        """Recognise the case's voices, or some.

        Returns the changed findings' numbers, and a warning for each second look that failed.
        """
        voices = voices_of(self._session, self._model, self._case_id, ids)
        near = (voice.longest[0] for voice in voices if self.is_near(voice.voiceprint))
        left_out = look_again(self._finder, near)
        stored, changed = people.recognitions(self._session, (v.finding.id for v in voices)), []
        for voice in voices:
            old, new = stored.get(voice.finding.id), self.recognise(voice.parts)
            if not (new or self._in_use):
                continue  # without thresholds, a model can't undo what another recognised
            if new != (old and Recognition(old.person_id, old.strength)):
                changed.append(voice.finding)
                if new:
                    self._session.merge(RecognitionRow(finding_id=voice.finding.id, **asdict(new)))
                else:
                    self._session.delete(old)
        settle(self._session, [row.id for row in changed])
        return [row.number for row in changed], left_out

    def _gallery(self) -> Gallery:
        return Gallery.of([list(each.values()) for each in self._embedded.values()])

    def _best(self, voiceprints: Sequence[Voiceprint]) -> Recognition | None:
        if not (self._in_use and voiceprints):
            return None
        voiceprint, known = pool(voiceprints), self._gallery()
        decision = decide(self._in_use.calibration, voiceprint, known, FALSE_RECOGNITION_RATE)
        if not decision.lead:
            return None
        found = scores(voiceprint, known.templates)
        at = int(found.argmax())
        facts = asdict(decision.ratios[at]), asdict(decision.threshold)
        return Recognition(
            list(self._embedded)[at], strength_of(round(float(found[at]), 5), *facts)
        )

    def _without_shared_audio(self, person_id: int, parts: Sequence[Part]) -> Recognition | None:
        finder, calls, references = self._finder, self._calls, self._embedded[person_id]
        clips = [KnownClip(clip, row.id, "") for row, clip in self._clips if row in references]
        kept: list[Voiceprint] = []
        shared: list[SharedStretch] = []
        for (recording, voiceprint), own in zip(
            parts, shared_with(finder, parts, clips, calls), strict=True
        ):
            (rest,) = finder.remainders([(recording, own)]) if own else (None,)
            if own and not rest and self._is_copy(recording, own):
                return Recognition(person_id)
            if left := (rest.voiceprint if rest else None) if own else voiceprint:
                kept.append(left)
            shared += [*own, *shared_beside(finder, recording, own, clips, calls)]
        found = self._best(kept)
        if not (found and found.strength and found.person_id == person_id):
            return None
        level = found.strength["threshold"]["value"]
        return found if holds(finder, pool(kept), shared, references, level) else None

    def _is_copy(self, voice: Recording, shared: Sequence[SharedStretch]) -> bool:
        """Whether a reference was cut from this very call, and doesn't just hold its notice."""
        return any(
            self._finder.between_attempts(
                ("one call", voice, each.other), partial(self._calls.one_call, voice, each.other)
            )
            for each in shared
            if each.reference_id
        )


def _is_part_of(voice: Recording, clip: Recording) -> bool:
    spans = (speech.speech_of(each.channel, each.speech_ranges) for each in (voice, clip))
    return voice.sha256 == clip.sha256 and speech.within(*spans)


def _voiceprint(session: Session, row: PersonReferenceRow, model_sha256: str) -> Voiceprint | None:
    found = recordings.find_analysis(session, row.analysis.excerpt_id, model_sha256)
    return Voiceprint.from_bytes(found.voiceprint) if found and found.voiceprint else None


def embed_known_people(workspace: Workspace, case_id: int, job: Job) -> None:
    """Give their references this model's voiceprints, so that none of them is overlooked."""
    with workspace.store.reading(routine=True) as session:
        rows = people.references(session, case_id)
        waiting = [row for row in rows if not _voiceprint(session, row, workspace.model.sha256)]
    for row in waiting:
        try:
            embed_again(workspace, row.analysis.excerpt, row.file_name, job.silent())
        except AudioError as error:
            raise WorkspaceError(
                f"A known person's reference can't be re-embedded. {error} Or remove it."
            ) from error
