"""Choosing any voice that the workspace holds: of a call, of a case's person or of a suspect."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from app.cases.findings import finding_recordings, list_findings
from app.cases.listening import person_recordings
from app.cases.overview import case_overview
from app.gallery.suspects import list_references
from app.outcome.excerpts import named_part
from app.outcome.findings import headline, person_label, voice_title
from app.records import Case, Recording, Suspect
from app.records.findings import KNOWN_ROLES
from app.workspace import Workspace
from forensics_gui.session.state import WindowSession
from forensics_gui.widgets.layout import column, row
from forensics_gui.widgets.rows import Column
from forensics_gui.widgets.table import Table
from forensics_gui.widgets.text import button
from forensics_gui.workers.jobs import LatestQuery


@dataclass(frozen=True)
class _Voice:
    title: str
    file: str
    fetch: Callable[[], Recording | Suspect]  # may read the workspace


class StoredVoices(QDialog):
    def __init__(
        self,
        parent: QWidget,
        session: WindowSession,
        whole_suspects: bool,
        use: Callable[[Recording | Suspect, str], object],
    ) -> None:
        """`use` gets the choice and its title. `whole_suspects` offers all of one's references."""
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Choose a stored voice")
        self._session, self._whole_suspects, self._use = session, whole_suspects, use
        self._reading = LatestQuery(session.threads.queries)
        self.owners = Table[Case | Suspect](
            "Cases and suspects",
            [Column("Name", lambda each: each.name), Column("", _kind, 8)],
            lambda each: (_kind(each), each.name),
        )
        columns: list[Column[_Voice]] = [
            Column("Voice", lambda voice: voice.title),
            Column("File", lambda voice: voice.file),
        ]
        self.voices = Table("Voices", columns, lambda voice: voice)
        left = column(self.owners.filter_box("Find a case or suspect"), self.owners)
        right = column(self.voices.filter_box("Find a voice"), self.voices)
        self.use_button = button("Use this voice", self._choose, "primary")
        actions = row(None, button("Cancel", self.reject), self.use_button)
        self.setLayout(column((row((left, 1), (right, 2)), 1), actions, margin=16))
        self.resize(900, 480)

        self.finished.connect(lambda: self._reading.forget())
        self.owners.picked.connect(self._list_voices)
        self.owners.opened.connect(self.voices.setFocus)
        self.voices.opened.connect(self._choose)
        self.owners.fill([*session.cases, *session.suspects], ("Case", session.case))
        self.owners.setFocus()

    def _list_voices(self) -> None:
        workspace, owner = self._session.workspace, self.owners.current
        self._reading.forget()
        self.voices.fill(())
        if isinstance(owner, Case):
            self._reading.ask(partial(_of_case, workspace, owner.name), self.voices.fill)
        elif owner is not None:
            read = partial(_of_suspect, workspace, owner, self._whole_suspects)
            self._reading.ask(read, self.voices.fill)

    def _choose(self) -> None:
        def fetched(title: str, chosen: Recording | Suspect) -> None:
            self.accept()
            self._use(chosen, title)

        if voice := self.voices.current:
            self._reading.ask(voice.fetch, partial(fetched, f"{voice.title} · {voice.file}"))


def _kind(owner: Case | Suspect) -> str:
    return "Case" if isinstance(owner, Case) else "Suspect"


def _of_case(workspace: Workspace, case: str) -> list[_Voice]:
    def longest(number: int) -> Recording:
        return max(finding_recordings(workspace, case, number), key=lambda r: r.net_speech_s)

    calls = [
        _Voice(f"{voice_title(each)} · {headline(each)}", each.file, partial(longest, each.number))
        for each in list_findings(workspace, case)
    ]
    people = (each.person for each in case_overview(workspace, case).people)
    return calls + [
        _clip(person_label(person), clip)
        for person in people
        if person.role in KNOWN_ROLES
        for clip in person_recordings(workspace, case, person)
    ]


def _of_suspect(workspace: Workspace, suspect: Suspect, whole: bool) -> list[_Voice]:
    clips = [_clip(suspect.name, r.recording) for r in list_references(workspace, suspect.id)]
    return [_Voice(suspect.name, "all references", lambda: suspect)] * whole + clips


def _clip(whose: str, recording: Recording) -> _Voice:
    return _Voice(whose, named_part(recording), lambda: recording)
