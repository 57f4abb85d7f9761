import shutil

import pytest
import soundfile
from click.testing import CliRunner

import resources
from app.cli import trident
from models.audio.decode import decode
from models.calibration import load_calibration
from models.model import bundled_model, open_model

pytestmark = pytest.mark.usefixtures("as_people")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Twelve voices: the demo's four at three speeds. The folder is also a model's."""
    folder = tmp_path_factory.mktemp("lab")
    shutil.copy(bundled_model().weights, folder)
    rows = ["path,speaker,role,condition"]
    for voice in "abcd":
        samples = decode(resources.FOLDER / f"demo/calls/synthetic-{voice}.opus").channels[0]
        for rate in (13_000, 16_000, 19_000):
            for role, start in (("reference", 0), ("probe", 48_000)):
                name = f"{voice}-{rate}-{role}.wav"
                soundfile.write(folder / name, samples[start : start + 48_000], rate)
                rows.append(f"{name},{voice}-{rate},{role},genuine")
    (folder / "list.csv").write_text("\n".join(rows))
    (folder / "few.csv").write_text("\n".join(rows[:7]))
    (folder / "gaps.csv").write_text("\n".join([*rows, "gone.wav,a-13000,probe,genuine"]))
    return folder


def run(folder, name, output):
    options = ["--model", folder, "--cache", folder / "cache", "-o", output, "--overwrite"]
    arguments = ["calibrate", folder / name, *options]
    return CliRunner().invoke(trident, list(map(str, arguments)), catch_exceptions=False)


def test_a_labelled_list_calibrates_a_model_folder(folder):
    result = run(folder, "list.csv", folder / "calibration.json")
    assert result.exit_code == 0
    assert "Gallery of 11" in result.stdout
    calibration = load_calibration(open_model(folder))
    assert calibration.sources == ["list.csv"]
    assert [fit.size for fit in calibration.best_impostor] == [1, 2, 3, 5, 10, 11]


@pytest.mark.parametrize(
    ("name", "message"), [("few.csv", "at least 10 speakers"), ("gaps.csv", "gaps.csv, line 26")]
)
def test_a_refused_fit_leaves_the_earlier_calibration(folder, tmp_path, name, message):
    earlier = tmp_path / "calibration.json"
    earlier.write_text("earlier")
    result = run(folder, name, earlier)
    assert (result.exit_code, earlier.read_text()) == (1, "earlier")
    assert message in result.stderr
