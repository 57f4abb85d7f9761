"""Adding a victim, a witness or an officer to the open case, from clips of their voice."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QComboBox, QWidget

from app.enrol.people import enrol_person
from app.intake import Source
from app.names import file_name
from app.outcome.numbers import counted
from app.records import Recording
from app.records.findings import KNOWN_ROLES, Person, PersonEnrolment, Role
from forensics_gui.dialogs.voice_picker import VoicePicker
from forensics_gui.playback.sound import looks_like_sound
from forensics_gui.session.state import WindowSession
from forensics_gui.widgets.drops import Drops
from forensics_gui.widgets.file_dialogs import choose_recordings
from forensics_gui.widgets.form import Form, line
from forensics_gui.widgets.layout import column, panel, row
from forensics_gui.widgets.rows import Column
from forensics_gui.widgets.table import Table
from forensics_gui.widgets.text import button

_INTRO = (
    "They are then known in every call of this case, and are never searched as a suspect. "
    "With no clip, mark their voice in a call."
)


class PersonForm(Form):
    def __init__(
        self, parent: QWidget, session: WindowSession, picker: VoicePicker, person: Person | None
    ) -> None:
        """`picker` outlives the form, to ask about clips with several voices."""
        self.name, self.role = line(person.name if person else ""), QComboBox()
        self.role.addItems([role.capitalize() for role in KNOWN_ROLES])
        self.role.setCurrentText(person.role.capitalize() if person else "")
        self.clips = Table[Path](
            "Clips", [Column("File", file_name)], lambda clip: clip, "Drop clips of this person."
        )
        add = button("&Add clips…", lambda: choose_recordings(self, "Add clips", self.take))
        buttons = row(add, button("&Leave out", self._leave_out), None)
        clips = panel(column(self.clips, buttons))
        clips.setFocusProxy(self.clips)
        fields = {"&Name": self.name, "&Role": self.role, "&Clips": clips}
        title = "Add a victim, witness or officer"
        super().__init__(parent, session.threads.casework, title, _INTRO, fields, "Add")
        self._session, self._picker, self._case = session, picker, session.case
        self.clips.deleted.connect(self._leave_out)
        Drops(self, self.take)
        self.offer(self._add)

    def take(self, clips: Sequence[Path]) -> None:
        self.clips.fill(list(dict.fromkeys([*self.clips.rows.all, *clips])))

    def _leave_out(self) -> None:
        self.clips.fill([clip for clip in self.clips.rows.all if clip != self.clips.current])

    def _add(self) -> None:
        session, picker, clips = self._session, self._picker, list(self.clips.rows.all)
        who = self._case, self.name.text(), Role(self.role.currentText().lower())
        enrol = partial(enrol_person, session.workspace, *who, examiner=session.examiner)

        def add_voice(voice: Recording) -> None:
            session.run("Adding", partial(enrol, [voice]), partial(added, [voice]))

        def added(given: Sequence[Source], made: PersonEnrolment) -> None:
            problems = list(made.failures)
            for clip in (each for each in given if isinstance(each, Path)):
                why = next((each for each in problems if each.name == file_name(clip)), None)
                if why and (why.voices or (why.headerless and looks_like_sound(clip))):
                    problems.remove(why)
                    picker.ask(clip, f"Which is {made.name}?", add_voice)
            details = [*(each.reason for each in problems), *made.warnings]
            words = f"{made.name} is known in {counted(len(made.calls), 'call')}."
            if made.added or details:
                words = words if made.added else "No clip was added."
                session.tell(words, details, "attention" if details else "plain")
            session.list_cases()
            session.refresh_case()

        self.run(partial(enrol, clips), partial(added, clips))
