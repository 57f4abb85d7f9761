"""The workbench's menu for saving parts of a call, and for its turns as files."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QMenu, QWidget

from app.extracts.importing import read_turns
from app.extracts.saving import LISTEN_FIRST, Extract
from app.extracts.turn_formats import one_word
from app.extracts.voices import is_mostly
from app.job import Job
from app.names import file_name
from app.outcome.numbers import counted
from app.records import Voice
from forensics_gui.pages.workbench.bench import Bench
from forensics_gui.session.state import WindowSession
from forensics_gui.timeline.draft import ChannelTurns, Draft, DraftVoice
from forensics_gui.widgets.file_dialogs import choose_file, choose_target
from models.selection import Selection

_AFTER_IMPORT = "Overlapping speech goes to nobody. Listen, and then search to store the voices."


class ExtractMenu(QMenu):
    def __init__(self, page: QWidget, session: WindowSession, bench: Bench) -> None:
        super().__init__("&Save or import", page)
        self._page, self._session, self._bench = page, session, bench
        self._voice = self.addAction("Save this &voice…", self._save_voice)
        self._selection = self.addAction("Save the &selection…", self._save_selection)
        self.addAction("Save a copy &without the victim…", self._save_copy)
        self.addAction("Export turns as &RTTM…", partial(self._save_turns, "RTTM"))
        self.addAction("Export turns as &TextGrid…", partial(self._save_turns, "TextGrid"))
        self.addAction("&Import turns…", lambda: choose_file(page, "Import turns", self._import))
        bench.changed.connect(self._show)

    def _show(self) -> None:
        self._voice.setEnabled(self._bench.voice is not None)
        self._selection.setEnabled(bool(self._bench.draft.selected))

    def _save_voice(self) -> None:
        assert self._bench.voice is not None
        parts = _to_voice(self._bench.voice).selections
        self._save("WAV", "voice", lambda file, job: file.save_parts(parts, job))

    def _save_selection(self) -> None:
        parts = [Selection(self._bench.draft.channel, self._bench.draft.selected)]
        self._save("WAV", "selection", lambda file, job: file.save_parts(parts, job))

    def _save_copy(self) -> None:
        voices = [*map(_to_voice, self._bench.draft.voices)]
        what = "without the victim"
        self._save("WAV", what, lambda f, job: f.save_without_victim(voices, job), LISTEN_FIRST)

    def _save_turns(self, kind: str) -> None:
        voices = [*map(_to_voice, self._bench.draft.voices)]
        self._save(kind, "turns", lambda file, job: file.save_turns(voices))

    def _save(
        self, kind: str, what: str, write: Callable[[Extract, Job], None], *notes: str
    ) -> None:
        session, document = self._session, self._bench.document
        assert document is not None
        case = document.case if session.overview else None  # a new case isn't stored yet

        def save(path: Path, overwrite: bool) -> None:
            work = partial(write, Extract(session.workspace, case, document.file, path, overwrite))
            session.run("Saving", work, lambda _: session.tell(f"Saved {path}", notes, file=path))

        choose_target(self._page, kind, Path(document.file.name).stem, what, save)

    def _import(self, path: Path) -> None:
        bench, document = self._bench, self._bench.document
        assert document is not None

        def take(voices: list[Voice]) -> None:
            if document is bench.document:
                bench.edit("import of turns", partial(_with_voices, voices))
                said = f"{file_name(path)} gave {counted(len(voices), 'voice')}."
                self._session.tell(said, (_AFTER_IMPORT,))

        self._session.run("Importing", lambda job: read_turns(path, document.found), take)


def _with_voices(voices: list[Voice], before: Draft) -> Draft:
    """Whoever was excluded stays so, under any name."""
    excluded = [_to_voice(each) for each in before.voices if each.excluded]
    spaced = {one_word(each.name): each.name for each in before.voices}  # RTTM has no spaces
    draft = replace(before, voices=())
    for voice in voices:
        parts = [ChannelTurns(each.channel, each.ranges) for each in voice.selections]
        name = spaced.get(voice.label, voice.label)
        draft = draft.added(parts, name, any(is_mostly(voice, each) for each in excluded))
    return draft


def _to_voice(voice: DraftVoice) -> Voice:
    parts = tuple(Selection(part.channel, part.ranges) for part in voice.parts)
    return Voice(voice.name, parts, voice.excluded)
