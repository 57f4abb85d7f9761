import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel, QLineEdit

from app.records.findings import Status
from forensics_gui.pages.review.page import ReviewPage


def decide(desk, page, reason, keys):
    QTest.keyClicks(page.decision.reason, reason)
    desk.press(keys)


def test_leads_are_heard_and_decided_by_keyboard(desk, speakers):
    page = desk.show(ReviewPage(desk.session))
    page.show_finding(1)
    desk.settle()
    assert page.title.text() == "Lead: Voice A"
    assert "stranger passed" in page.evidence.shown["Error rates"]
    assert page.voices.reference.recording.name == "synthetic-a-1.opus"
    page.play_call()
    page.switch_voices()
    assert page.voices.reference.playing and not page.voices.call.playing

    desk.press("Ctrl+Return")
    assert "needs a reason" in page.decision.problem.text()
    decide(desk, page, "Same lisp", "Ctrl+Return")
    assert page.title.text() == "Lead: Voice B" and not page.decision.reason.text()
    decide(desk, page, "Other accent", "Ctrl+J")

    assert [desk.finding(n).status for n in (1, 3)] == [Status.CONFIRMED, Status.REJECTED]
    assert [(r.examiner, r.reason) for r in desk.finding(1).reviews] == [("Unit 4", "Same lisp")]


@pytest.mark.parametrize(
    ("keys", "outcome"), [("Ctrl+Return", "Unit 4 and Unit 9 agree"), ("Ctrl+J", "disagree")]
)
def test_a_blind_review_looks_as_if_nobody_had_decided(desk, keys, outcome):
    page = desk.show(ReviewPage(desk.session))
    page.show_finding(1)
    desk.settle()
    decide(desk, page, "Same lisp", "Ctrl+Return")
    page.show_finding(1)
    desk.settle()
    assert "Same lisp" in page.evidence.shown["Review"]

    desk.click(page.second_button)

    texts = [w.text() for kind in (QLabel, QLineEdit) for w in page.findChildren(kind)]
    shown = " ".join([*texts, desk.notices[-1]]).lower()
    assert page.title.text() == "Lead: Voice A"
    assert not any(word in shown for word in ("lisp", "confirmed", "unit 4"))
    page.decision.examiner.setText("Unit 9")
    decide(desk, page, "Heard both", keys)
    assert outcome in desk.notices[-1]
