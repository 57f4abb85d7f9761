"""Archived calls that a later enrolment matched. Each waits for the analyst's decision."""

from functools import partial

from PySide6.QtWidgets import QLineEdit, QStackedWidget, QWidget

from app.cases.hits import hit_references, review_hit
from app.outcome.archive import hit_sentence, review_sentence
from app.outcome.excerpts import named_part
from app.outcome.ratios import RATIO_NOTE
from app.records import ArchiveHit, Review
from forensics_gui.preferences import settings
from forensics_gui.results.references import References
from forensics_gui.session.facts import hit_particulars
from forensics_gui.session.notice import Tone
from forensics_gui.session.state import WindowSession
from forensics_gui.widgets.banner import Banner
from forensics_gui.widgets.empty import Empty
from forensics_gui.widgets.facts import Facts
from forensics_gui.widgets.layout import column, panel, row, tabs
from forensics_gui.widgets.listening import Listening
from forensics_gui.widgets.rows import Column
from forensics_gui.widgets.table import Table
from forensics_gui.widgets.text import button, caption
from forensics_gui.workers.jobs import in_one_step
from models.calibration import VERBAL_SCALE

_ADVICE = "Listen to both. A hit is a reason to investigate, not an identification."


class HitsView(QStackedWidget):
    def __init__(self, session: WindowSession) -> None:
        super().__init__()
        self._session = session
        self.table = Table[ArchiveHit](
            "Hits",
            [
                Column("Suspect", lambda hit: hit.suspect),
                Column("Call", lambda hit: named_part(hit.call.recording)),
                Column("Review", lambda hit: hit.review.capitalize(), 9),
            ],
            lambda hit: hit.id,
        )
        self.filter = self.table.filter_box("Filter by suspect or call")
        self.outcome = Banner("sentence")
        self.call, self.reference = Listening(session, "call"), References(session)
        self.facts, verbal_scale = Facts("Figures"), Facts("Verbal scale")
        verbal_scale.show_facts(VERBAL_SCALE, RATIO_NOTE)
        figures = tabs("Figures", {"Figures": self.facts, "Verbal scale": verbal_scale})
        self.reviewer = QLineEdit(placeholderText="Your name")
        self.note = QLineEdit(placeholderText="What you heard, or why")
        self.confirm_button = button("&Confirm as a lead", partial(self._review, Review.CONFIRMED))
        self.dismiss_button = button("&Dismiss hit", partial(self._review, Review.DISMISSED))
        verdict = row()
        for words, field, share in (("&Reviewer", self.reviewer, 1), ("&Note", self.note, 2)):
            verdict.addLayout(row(caption(words, field), field), share)
        verdict.addLayout(row(self.confirm_button, self.dismiss_button))

        voices = row((self.call, 6), (self.reference, 5))
        self._detail = panel(column(self.outcome, (voices, 1), (figures, 2), verdict))
        policy = self._detail.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self._detail.setSizePolicy(policy)
        self._full: QWidget = panel(row((column(self.filter, self.table), 3), (self._detail, 7)))
        self.empty = Empty(
            "No hits to review",
            "Each new enrolment is compared with the archived calls. A call that passes the "
            "threshold waits here until you have listened to both voices and decided.",
        )
        self.addWidget(self.empty)
        self.addWidget(self._full)

        session.hits_listed.connect(self._show_hits)
        self.table.picked.connect(self._show_hit)
        self.table.opened.connect(self.call.toggle)

    def _show_hits(self) -> None:
        self.table.renew(self._session.hits)
        self.setCurrentWidget(self._full if self._session.hits else self.empty)

    def _show_hit(self) -> None:
        hit, workspace = self.table.current, self._session.workspace
        self._detail.setVisible(hit is not None)
        if hit is None:
            return
        tone: Tone = "plain" if hit.review is Review.DISMISSED else "attention"
        if hit.review is Review.WAITING:
            self.outcome.say(tone, "Waiting for review", f"{hit_sentence(hit)} {_ADVICE}")
        else:
            words = f"{hit_sentence(hit)}\n{review_sentence(hit)}"
            self.outcome.say(tone, hit.review.capitalize(), words)
        self.call.show_recording(hit.call.recording, named_part(hit.call.recording))
        self.reference.show_voice(
            hit.suspect, lambda: [r.recording for r in hit_references(workspace, hit.id)]
        )
        self.facts.show_facts(hit_particulars(hit))
        self.reviewer.setText(self.reviewer.text() or str(settings().value("examiner", "")))
        self.note.setText(hit.note)
        self.confirm_button.setEnabled(hit.review is not Review.CONFIRMED)
        self.dismiss_button.setEnabled(hit.review is not Review.DISMISSED)

    def _review(self, review: Review) -> None:
        hit, session = self.table.current, self._session
        assert hit is not None
        work = partial(
            review_hit, session.workspace, hit.id, review, self.reviewer.text(), self.note.text()
        )

        def stored(_: ArchiveHit) -> None:
            pair = f"{hit.suspect} and {named_part(hit.call.recording)}"
            session.tell(f"The hit on {pair} is {review}.")
            session.list_hits()

        self.table.setFocus()  # or the focus would jump to the opposite button
        session.run("Storing the review", in_one_step(work), stored)
