from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest

from forensics_gui.theme import DARK, LIGHT
from forensics_gui.workers.drawing import MATPLOTLIB
from models.calibration import NOT_VALIDATED, Ratio
from models.voiceprint import Disguise


def test_each_candidate_has_a_ratio_in_words_or_says_that_it_is_not_validated(analyst):
    result = analyst.reopen("synthetic-a.opus")
    ratios = Ratio.of(2.0), Ratio.of(-1.0), NOT_VALIDATED
    candidates = [replace(c, ratio=r) for c, r in zip(result.shown.candidates, ratios, strict=True)]

    result.show_result(replace(result.shown, candidates=tuple(candidates)))

    assert analyst.column(result.ranking, 5) == ["100", "1/10", "–"]
    assert analyst.column(result.ranking, 6) == [
        "moderately strong support for the same speaker",
        "moderate support for different speakers",
        "not validated",
    ]
    assert result.evidence.scale.shown["100 to 1,000"] == "moderately strong support"


def test_the_imitated_person_is_listed_apart_and_never_as_a_lead(analyst):
    result = analyst.reopen("synthetic-a.opus")
    plain = replace(result.shown, imitated=())
    victim = replace(plain.candidates[-1], rank=1, score=0.99)
    recording = replace(plain.recording, disguise=Disguise(0.93, "knn"))

    result.show_result(replace(plain, recording=recording, imitated=(victim,)))
    analyst.settle()

    evidence = result.evidence
    assert result.ranking.isVisible()
    evidence.setCurrentWidget(evidence.imitated)
    assert result.ranking.rows.columns[1].title.startswith("Who spoke")
    assert evidence.isTabVisible(evidence.currentIndex())
    assert [analyst.column(evidence.imitated.table, n) for n in (0, 1)] == [[victim.name], ["0.99"]]
    assert "no lead" in evidence.imitated.note.text()
    assert analyst.column(result.ranking, 4) == ["Lead", "", ""]
    assert victim.name not in result.outcome.explanation.text()
    assert "0.93" in evidence.rates.shown["Disguise"] and "knn" in evidence.rates.shown["Disguise"]

    QTest.keyClick(evidence.imitated.table, Qt.Key.Key_Return)
    analyst.settle()
    assert result.reference.title.text() == f"Imitated? {victim.name}"

    result.show_result(plain)
    assert not evidence.isTabVisible(evidence.indexOf(evidence.imitated))


def test_the_plot_follows_the_theme_and_the_selected_candidate(analyst):
    result = analyst.reopen("synthetic-a.opus")
    result.evidence.setCurrentWidget(result.evidence.plot_tab)
    for choice, ink in (("dark", DARK), ("light", LIGHT)):
        analyst.window.choose_theme(choice)
        analyst.settle()
        assert result.evidence.plot.image.pixelColor(1, 1) == QColor(ink.card)
    first = result.evidence.plot.image
    assert abs(first.width() - result.evidence.plot.width()) <= 1

    result.ranking.selectRow(2)
    assert result.evidence.plot.image is None  # never one person's plot beside another's name
    analyst.settle()
    assert result.evidence.plot.image not in (None, first)


def test_a_plot_waits_for_matplotlib_in_the_background(analyst, qtbot):
    result = analyst.reopen("synthetic-a.opus")
    result.evidence.setCurrentWidget(result.evidence.plot_tab)
    analyst.settle()
    with MATPLOTLIB:  # as while a PDF is written
        result.ranking.selectRow(1)
        qtbot.waitUntil(lambda: result.reference.waveform.sound is not None)
        assert result.evidence.plot.image is None
    analyst.settle()
    assert result.evidence.plot.image is not None
