"""The voices of a case's findings, as the workspace's model hears them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

from app.gallery.templates import embed_again
from app.job import Job
from app.outcome.numbers import counted
from app.records import Recording
from app.records.rows import to_recording
from app.workspace import Workspace
from database.queries import findings, recordings
from database.session import Session
from database.tables.findings import FindingRow
from database.tables.recordings import AnalysisRow, ExcerptRow
from models.errors import AudioError
from models.model import Model
from models.voiceprint import Voiceprint, pool

Part: TypeAlias = tuple[Recording, Voiceprint]


@dataclass(frozen=True, eq=False)
class CaseVoice:
    finding: FindingRow
    analyses: Sequence[tuple[AnalysisRow, str]]  # each with its file's name

    @cached_property
    def voiceprints(self) -> list[Voiceprint]:
        return [Voiceprint.from_bytes(row.voiceprint or b"") for row, _ in self.analyses]

    @property
    def voiceprint(self) -> Voiceprint:
        return pool(self.voiceprints)

    @cached_property
    def parts(self) -> list[Part]:
        """One, unless the voice is on several channels."""
        return list(zip((to_recording(*a) for a in self.analyses), self.voiceprints, strict=True))

    @property
    def longest(self) -> Part:
        return max(self.parts, key=lambda part: part[0].net_speech_s)


def voices_of(
    session: Session, model: Model, case_id: int, ids: Iterable[int] | None = None
) -> list[CaseVoice]:
    """The case's voices, or some of them, that this model has embedded."""
    parts = [p for p in findings.voice_parts(session, model.sha256, case_id, ids) if p.analysis_id]
    rows = recordings.analyses_by_id(session, (each.analysis_id or 0 for each in parts))
    found = defaultdict(list)
    for each in parts:
        found[each.finding_id].append((rows[each.analysis_id or 0], each.file_name))
    return [CaseVoice(row, found[row.id]) for row in findings.by_ids(session, found)]


def embed_voices(workspace: Workspace, case_id: int, job: Job) -> list[str]:
    """Give the case's voices this model's voiceprints, and say which were left without."""
    with workspace.store.reading() as session:
        waiting = [
            (session.get_one(ExcerptRow, each.excerpt_id), each.file_name)
            for each in findings.voice_parts(session, workspace.model.sha256, case_id)
            if not each.analysis_id
        ]
    left_out = []
    for done, (excerpt, name) in enumerate(waiting):
        part = job.part(done, len(waiting))
        part.report(f"Re-embedding the case: {done + 1:,} of {counted(len(waiting), 'voice')}")
        try:
            embed_again(workspace, excerpt, name, part.silent())
        except AudioError as error:
            left_out.append(f"A voice of {name} was left out. {error}")
    return left_out
