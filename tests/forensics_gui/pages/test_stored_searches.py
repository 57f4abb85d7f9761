from dataclasses import replace

import pytest
from pypdf import PdfReader
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QLabel

from app.outcome.rates import error_rates
from app.records import Device
from forensics_gui.results.ranking import BarScale
from forensics_gui.theme import colours_of
from models.voiceprint import Disguise


def test_a_search_that_matched_nobody_is_reopened(analyst):
    result = analyst.reopen("synthetic-stranger.opus")
    assert result.outcome.headline.text() == "No match"


def test_the_reference_follows_the_selected_candidate(analyst):
    result = analyst.reopen("synthetic-a.opus")
    result.ranking.selectRow(analyst.column(result.ranking, 1).index("Voice C"))
    analyst.settle()
    result.reference.choice.setCurrentIndex(1)
    assert result.reference.recording.name == "synthetic-c-2.opus"


def test_a_report_holds_the_rest_of_the_case_only_when_asked(analyst, tmp_path):
    result = analyst.reopen("synthetic-a.opus")
    for place, answer in enumerate(("This search", "The whole case")):
        result.export_button.click()
        if place:
            analyst.form.scope.setCurrentIndex(place)
        assert analyst.form.scope.currentText().startswith(answer)
        analyst.fill()
        analyst.choose(tmp_path / f"{answer}.pdf")
        text = " ".join(p.extract_text() for p in PdfReader(tmp_path / f"{answer}.pdf").pages)
        assert "synthetic-a.opus" in text
        assert ("synthetic-stranger.opus" in text) == (answer == "The whole case")


def test_an_export_that_fails_says_why(analyst, tmp_path):
    analyst.reopen("synthetic-a.opus").export()
    analyst.settle()
    analyst.form._write(tmp_path / "gone" / "report.pdf", False)  # a file dialog would refuse it
    analyst.settle()
    problem = analyst.form.problem.text()
    assert "gone" in problem and "fault of its own" not in problem


def test_disguise_and_a_cuda_failure_show_among_the_warnings(analyst):
    result = analyst.reopen("synthetic-a.opus")
    search = result.shown
    recording = replace(search.recording, disguise=Disguise(0.93, "knn"))
    device = Device("CPU", "CUDA failed (out of memory), so the CPU was used.")

    result.show_result(replace(search, recording=recording, device=device))

    warnings = result.outcome.details.lines.text()
    assert "0.93" in warnings and "knn" in warnings and "CUDA failed" in warnings
    assert result.evidence.details.shown["Engine"].endswith("on CPU")


def test_only_the_lead_has_a_bar_that_crosses_the_threshold(analyst):
    ranking = analyst.reopen("synthetic-a.opus").ranking
    image, ink = ranking.viewport().grab().toImage(), colours_of(ranking)

    def ends(row, colour, height):
        cell = ranking.visualRect(ranking.model().index(row, 3))
        y = cell.center().y() + height
        return max(
            x for x in range(cell.left(), cell.right()) if image.pixelColor(x, y) == QColor(colour)
        )

    threshold = ends(1, ink.text, 0)
    assert ends(1, ink.quiet, 0) < threshold < ends(0, ink.accent, 0)


@pytest.mark.parametrize("scores", [[0.9, 0.6], [14.0, -3.0], [-0.2, -0.5], [0.0]])
def test_bars_hold_scores_of_any_range(scores):
    shares = [BarScale.around(scores).share(score) for score in scores]
    assert all(0 <= share < 1 for share in shares)
    assert shares == sorted(shares, reverse=True)


def test_rates_are_never_invented_or_rounded_to_nothing(analyst):
    search = analyst.reopen("synthetic-a.opus").shown
    rates = replace(
        search.rates, measured_false_lead_rate=0.0002, miss_rate=None, extrapolated=True
    )
    shown = dict(error_rates(replace(search, rates=rates)))
    assert "in under 0.1% of" in shown["False leads"]
    assert shown["Misses"].startswith("Not measured")
    assert "extrapolated" in shown["Threshold"]


def test_the_measured_rates_stand_beside_the_ranking_with_their_basis(analyst):
    result = analyst.reopen("synthetic-a.opus")
    rates = replace(
        result.shown.rates,
        measured_false_lead_rate=0.012,
        miss_rate=0.25,
        top1_rate=0.875,
        measured_calls=1200,
        measured_gallery_size=5,
    )
    result.show_result(replace(result.shown, rates=rates))
    shown = "\n".join(text.text() for text in result.evidence.rates.findChildren(QLabel))
    assert "False leads\nA caller who was not enrolled gave a lead in 1.2% " in shown
    assert "Misses\nAn enrolled caller was missed in 25.0% " in shown
    assert "Ranking\nAn enrolled caller ranked first in 87.5% " in shown
    assert "1,200 such calls, against galleries of 5 suspects" in shown
