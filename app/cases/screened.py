"""A second look at stored voices that were only screened, once they near a lead, hit or link."""

from collections.abc import Iterable, Sequence
from functools import partial

from app.errors import CaseworkError
from app.gallery.templates import embed_again
from app.records import Recording
from app.records.rows import to_analysis, to_recording
from app.shared_audio.finder import SharedAudioFinder
from database.queries import recordings
from database.session import Session
from database.tables.recordings import AnalysisRow
from models.errors import AudioError


def look_again(finder: SharedAudioFinder, voices: Iterable[Recording]) -> list[str]:
    """Store these voices' full voiceprints, and start the attempt of `finder.run` again.

    So it returns only if none is due, or those that are have failed: then with a warning for each.
    """
    due = tuple(voices)
    return (
        finder.between_attempts(("second look", due), partial(_store, finder, due)) if due else []
    )


def full_analysis(
    finder: SharedAudioFinder, session: Session, analysis: AnalysisRow, name: str
) -> AnalysisRow:
    """This model's full analysis, in place of a screened one. Call it within `finder.run`."""
    if not to_analysis(analysis).screened:
        return analysis
    model = finder.workspace.model
    if full := recordings.find_analysis(session, analysis.excerpt_id, model.sha256):
        return full
    raise CaseworkError(" ".join(look_again(finder, [to_recording(analysis, name)])))


def _store(finder: SharedAudioFinder, voices: Sequence[Recording]) -> list[str]:
    workspace, left_out = finder.workspace, []
    for done, voice in enumerate(voices, 1):
        finder.job.report(f"Taking a second look at {voice.name}: {done:,} of {len(voices):,}")
        with workspace.store.reading(routine=True) as session:
            excerpt = recordings.find_excerpt(session, voice.sha256, voice.selection.text)
        try:
            if excerpt:  # unless it was erased meanwhile
                embed_again(workspace, excerpt, voice.name, finder.job.silent(), voice.warnings)
        except AudioError as error:
            left_out.append(f"A voice of {voice.name} was left out. {error}")
    return left_out
