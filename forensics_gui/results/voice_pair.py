"""A finding's voice beside another, to listen to in turn."""

from functools import partial

from PySide6.QtWidgets import QWidget

from app.cases.findings import finding_recordings
from app.cases.listening import person_recordings
from app.outcome.findings import person_label, voice_title
from app.records.findings import Finding, Person
from forensics_gui.results.references import References
from forensics_gui.session.state import WindowSession
from forensics_gui.widgets.layout import row


class VoicePair(QWidget):
    def __init__(self, session: WindowSession) -> None:
        super().__init__()
        self._session = session
        self._shown: tuple[object, object] = None, None
        self.call, self.reference = References(session, "call"), References(session)
        self.setLayout(row((self.call, 1), (self.reference, 1)))
        self.setMaximumHeight(9 * self.fontMetrics().height())

    def show_voices(self, finding: Finding | None, other: Finding | Person | None) -> None:
        """A side that stays the same goes on playing."""
        in_case = self._session.workspace, self._session.case
        before, left = self._shown, _speech(finding)
        right = (other, left) if isinstance(other, Person) else _speech(other)
        self._shown = left, right
        if left != before[0]:
            self._show_voice(self.call, finding)
        if right != before[1] and isinstance(other, Person):
            fetch = partial(person_recordings, *in_case, other, finding)
            self.reference.show_voice(person_label(other), fetch)
        elif right != before[1] and not isinstance(other, Person):
            self._show_voice(self.reference, other)
        self.reference.setVisible(other is not None)

    def forget(self) -> None:
        self.show_voices(None, None)

    def switch(self) -> None:
        (self.reference if self.call.playing else self.call).toggle()

    def _show_voice(self, side: References, finding: Finding | None) -> None:
        if finding is None:
            side.forget()
        else:
            in_case = self._session.workspace, self._session.case
            fetch = partial(finding_recordings, *in_case, finding.number)
            side.show_voice(voice_title(finding), fetch)


def _speech(finding: Finding | None) -> object:
    return finding and (finding.number, finding.ranges, finding.search_id, finding.hit_id)
