import json
import shutil
from dataclasses import replace

import pytest
import soundfile
from click.testing import CliRunner
from pypdf import PdfReader

from app.cli import trident
from app.errors import Cancelled, CaseworkError
from app.job import Job
from app.validation import tables, validate, write_validation_report
from app.validation.charts import CHARTS
from app.workspace import Workspace
from app.workspace.calibrations import calibration_in_use
from models.audio.decode import decode


@pytest.fixture(scope="module")
def lab(tmp_path_factory, demo):
    """Twelve speakers, enough to calibrate: the demo's four voices, each at three speeds."""
    lab = tmp_path_factory.mktemp("labs") / "lab <b>$1$"
    for clip in demo.glob("references/*"):
        _, voice, take = clip.stem.split("-")
        samples = decode(clip).channels[0][:48_000]
        for rate in (13_500, 16_000, 19_000):
            (lab / f"{voice}{rate}").mkdir(parents=True, exist_ok=True)
            soundfile.write(lab / f"{voice}{rate}" / f"{take}.wav", samples, rate)
    return lab


@pytest.fixture(scope="module")
def run(lab, engine, tmp_path_factory):
    workspace, fractions = Workspace(tmp_path_factory.mktemp("workspace"), engine=engine), []
    before = {p: p.read_bytes() for p in workspace.folder.rglob("*") if p.is_file()}
    found = validate(workspace, lab, Job(lambda progress: fractions.append(progress.fraction)))
    return found, fractions, workspace, before


@pytest.fixture
def pair(lab, tmp_path):
    for speaker in ("a16000", "c16000"):
        shutil.copytree(lab / speaker, tmp_path / "pair" / speaker)
    return tmp_path / "pair"


def test_a_folder_gives_figures_and_a_calibration_and_stores_nothing(run, snapshot):
    found, fractions, workspace, before = run
    figures = found.overall.figures
    assert (found.suspects, found.references, figures.probes) == (12, 12, 24)
    assert figures.top1.value == pytest.approx(found.overall.curves.ranks.y[0])
    assert figures.top1.value > 0.5  # chance is 1 in 12
    assert found.calibration.model == workspace.model.sha256
    assert snapshot(workspace.folder) == before
    assert fractions == sorted(fractions) and fractions[0] == 0 and 0.9 < fractions[-1] <= 1


def test_the_report_prints_the_tables_and_every_curve(run, workspace, tmp_path):
    found = run[0]
    write_validation_report(workspace, found, tmp_path / "report.pdf")
    pages = PdfReader(tmp_path / "report.pdf").pages
    text = " ".join(word for page in pages for word in page.extract_text().split())
    eer = f"{100 * found.overall.figures.eer.value:.1f} ("
    for words in ("lab <b>$1$", eer, "Cllr_min", "DET", "CDF", "Tippett", "Rank k", "first half"):
        assert words in text


def test_a_label_in_a_chart_is_never_a_formula(run, tmp_path):
    odd = replace(run[0].overall, name=r"_$\oops$")
    for draw in CHARTS.values():
        draw(run[0], group=odd).savefig(tmp_path / "chart.png", dpi=30)
    assert CHARTS["Rank"](run[0], group=odd).legends[0].get_texts()[0].get_text() == odd.name


def test_a_few_speakers_get_figures_but_no_calibration(workspace, pair, tmp_path):
    (pair / "a16000/0.wav").write_text("not audio")
    (pair / "c16000/References").mkdir()
    for name in ("2.wav", "3.wav"):
        (pair / "c16000" / name).rename(pair / "c16000/References" / name)
    found = validate(workspace, pair)
    assert (found.references, found.overall.figures.top1.value, found.calibration) == (3, 1, None)
    assert "at least 10 speakers" in found.no_calibration
    assert [left.entry.path.name for left in found.left_out] == ["0.wav"]
    assert "Top-3" not in tables(found)[0].header
    write_validation_report(workspace, found, tmp_path / "report.pdf")
    assert "0.wav" in PdfReader(tmp_path / "report.pdf").pages[-1].extract_text().replace("\n", "")


def test_cancelling_stops_before_the_next_recording(workspace, lab):
    texts = []

    def watch(progress):
        texts.append(progress.text)
        if "recording 2 " in progress.text:
            job.cancel()

    job = Job(watch)
    with pytest.raises(Cancelled):
        validate(workspace, lab, job)
    assert texts[-1] == "Analysing recording 2 of 36"


@pytest.mark.parametrize(
    ("name", "message"), [("a16000", "at least 2 speakers"), ("a16000/1.wav", "isn't UTF-8 text")]
)
def test_what_is_no_source_gets_a_message(workspace, lab, name, message):
    with pytest.raises(CaseworkError, match=message):
        validate(workspace, lab / name)


def command(workspace, monkeypatch, *arguments):
    monkeypatch.setattr("app.workspace.Workspace", lambda folder, create: workspace)
    return CliRunner().invoke(trident, ["validate", *map(str, arguments)], catch_exceptions=False)


def test_the_command_adopts_the_new_calibration(workspace, lab, monkeypatch):
    result = command(workspace, monkeypatch, lab, "--adopt", "--json")
    assert (result.exit_code, json.loads(result.stdout)["adopted"]) == (0, True)
    with workspace.store.reading() as session:
        assert calibration_in_use(workspace, session).calibration.sources == [lab.name]


def test_adopting_nothing_is_a_failure(workspace, pair, monkeypatch):
    result = command(workspace, monkeypatch, pair, "--adopt")
    assert (result.exit_code, "Nothing was adopted" in result.stderr) == (1, True)
    assert "Cllr_min" in result.stdout
