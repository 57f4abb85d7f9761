import hashlib
import shutil

import pytest
import soundfile
from pypdf import PdfReader

import resources
from app.audit import list_entries
from app.engines import engine_info
from models.audio.decode import decode
from models.model import BUNDLED, bundled_model


@pytest.fixture(scope="module")
def speakers(tmp_path_factory):
    """Twelve speakers: each demo voice at three speeds."""
    folder = tmp_path_factory.mktemp("lab") / "<b>Lab $1$"
    for clip in (resources.FOLDER / "demo" / "references").iterdir():
        samples = decode(clip).channels[0][:80_000]
        for rate in (13_000, 16_000, 19_500):
            speaker = folder / f"{clip.stem[:-2]} {rate}"
            speaker.mkdir(parents=True, exist_ok=True)
            soundfile.write(speaker / f"{clip.stem}.wav", samples, rate)
    return folder


def test_a_dropped_folder_gives_figures_curves_a_pdf_and_a_calibration(analyst, speakers, tmp_path):
    page, workspace = analyst.visit("Validation"), analyst.pages.session.workspace
    supplied = engine_info(workspace).calibration
    assert not page.calibration.back_button.isEnabled()

    analyst.drop(speakers)

    assert "<b>Lab $1$: 12 speakers" in page.outcome.explanation.text()
    titles = {column.title for table in page.view.figures.tables for column in table.rows.columns}
    assert {"EER", "Top-1", "Cllr", "Cllr_min"} <= titles
    page.view.tabs.setCurrentWidget(page.view.curves)
    analyst.settle()
    assert [chart.image is not None for chart in page.view.charts] == [True] * 4

    analyst.press("Ctrl+E")
    analyst.choose(tmp_path / "validation.pdf")
    assert "Tippett" in " ".join(
        p.extract_text() for p in PdfReader(tmp_path / "validation.pdf").pages
    )

    sha256 = hashlib.sha256((tmp_path / "validation.pdf").read_bytes()).hexdigest()
    assert list_entries(workspace, limit=1)[0].details["sha256"] == sha256

    page.adopt_button.click()
    analyst.answer("Adopt")
    assert engine_info(workspace).calibration.name == speakers.name
    assert speakers.name in page.calibration.words.text() and not page.adopt_button.isEnabled()

    page.calibration.back_button.click()
    analyst.answer("Go back")
    assert engine_info(workspace).calibration == supplied
    assert page.adopt_button.isEnabled()


def test_a_validation_can_be_cancelled_and_a_bad_list_says_why(analyst, speakers, tmp_path):
    page = analyst.visit("Validation")
    page.start(speakers)
    assert page.work.isVisible() and not analyst.pages.drop_hint
    page.work.cancel_button.click()
    analyst.settle()
    assert page.findings is None and not page.work.isVisible() and page.empty.isEnabled()

    (tmp_path / "list.csv").write_text("file,who\na.wav,A\n")
    analyst.drop(tmp_path / "list.csv")
    assert "list.csv" in analyst.notice and "fault of its own" not in analyst.notice


def test_a_labs_engine_ranks_but_gives_no_leads_and_the_default_comes_back(own_worker, tmp_path):
    analyst, folder = own_worker, tmp_path / "our model"
    folder.mkdir()
    analyst.visit("Engine")
    analyst.drop(folder)
    analyst.answer("Change the engine")
    assert "our model" in analyst.notice and not analyst.pages.uncalibrated.isVisible()

    shutil.copy(bundled_model(BUNDLED[-1]).weights, folder)
    analyst.drop(folder)
    analyst.answer("Change the engine")
    assert analyst.pages.session.workspace.model == bundled_model()
    analyst.answer("Use it anyway")

    page = analyst.pages.laboratory.engine.page
    assert page.isVisible() and analyst.pages.uncalibrated.isVisible()
    assert "gives no leads until it is calibrated" in page.state.headline.text()
    assert page.facts.shown["Source"] == str(folder)
    result = analyst.visit("Calls").workbench.answer
    analyst.drop(analyst.calls / "synthetic-b.opus")
    assert analyst.column(result.ranking, 1)[0] == "Voice B"
    assert analyst.column(result.ranking, 4) == ["", "", ""]
    assert analyst.column(result.ranking, 6) == ["not validated"] * 3

    analyst.visit("Engine").bundled_button.click()
    analyst.answer("Change the engine")
    assert analyst.pages.session.workspace.model == bundled_model()
    assert not analyst.pages.uncalibrated.isVisible()
