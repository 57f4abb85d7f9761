import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from pypdf import PdfReader

ROOT = Path(__file__).parents[1]
PACKAGES = ("app", "database", "forensics_gui", "models", "resources")
DISPLAYS = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(folder / "site")
    return folder / "site"


def files(root):
    paths = (path for package in PACKAGES for path in (root / package).rglob("*"))
    return {p.relative_to(root) for p in paths if p.is_file() and "__pycache__" not in p.parts}


def test_the_wheel_holds_every_file_of_the_packages_the_manual_and_the_notices(unpacked):
    pages = (path for path in (ROOT / "docs").rglob("*") if path.is_file())
    manual = {"resources" / path.relative_to(ROOT) for path in pages}
    assert files(unpacked) == files(ROOT) | manual
    notices = {path.name for path in unpacked.glob("*.dist-info/licenses/*")}
    assert {"LICENSE", "NOTICE"} <= notices


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere there is always a display")
def test_without_a_display_the_wheels_demo_prints_rankings_and_writes_a_pdf(unpacked, tmp_path):
    environment = {name: value for name, value in os.environ.items() if name not in DISPLAYS}
    environment |= {"PYTHONPATH": str(unpacked), "XDG_DATA_HOME": str(tmp_path)}
    program = "import app.cli; print(app.cli.__file__); app.cli.main()"
    run = subprocess.run(
        [sys.executable, "-c", program, "demo"],
        cwd=tmp_path,
        env=environment,
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stderr
    assert run.stdout.startswith(str(unpacked))
    assert "Investigative lead: Synthetic voice A ranks first of 4" in run.stdout
    first = PdfReader(tmp_path / "Trident" / "demo" / "demo-report.pdf").pages[0]
    assert "Synthetic voice A" in first.extract_text()
    assert not (tmp_path / "Trident" / "workspace").exists()
