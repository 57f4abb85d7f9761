import re
import shutil
import sys
import tomllib
from importlib.metadata import distribution
from pathlib import Path

import pytest
from click.testing import CliRunner

from app.cli import COMMANDS
from freezing import ROOT, checks, contents, entry, ffmpeg, folder, licences

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="it takes Linux's files")


def installed(package, pattern):
    return next(Path(str(distribution(package).locate_file(""))).glob(pattern))


def faults(tmp_path, name, content=b""):
    (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / name).write_bytes(content)
    return list(checks.forbidden_files(tmp_path))


@pytest.mark.parametrize(
    "name",
    [
        "libreadline.so.8",
        "libgdbm.so.6",
        "libfftw3.so.3",
        "av.libs/libx264-3d1f6fe9.so.165",
        "av.libs/libx265-0123456789abcdef0123456789abcdef.dll",
        "av/.dylibs/libpostproc.58.3.100.dylib",
        "PySide6/Qt/lib/libQt6VirtualKeyboard.so.6",
        "PySide6/Qt6Charts.dll",
        "PySide6/QtGraphs.abi3.so",
        "PySide6/Qt/lib/QtQuick3D.framework/Versions/A/QtQuick3D",
        "PySide6/Qt/plugins/platforminputcontexts/libqtvirtualkeyboardplugin.so",
        "PySide6/plugins/multimedia/ffmpegmediaplugin.dll",
        "reportlab/fonts/DarkGarden-copying-gpl.txt",
    ],
)
def test_a_file_that_may_be_under_the_gpl_is_named(tmp_path, name):
    (fault,) = faults(tmp_path, name)
    assert name in fault


@pytest.mark.parametrize(
    "name",
    [
        "libpython3.11.so.1.0",
        "python311.dll",
        "numpy.libs/libquadmath-96973f99-934c22de.so.0.0.0",
        "_soundfile_data/libsndfile_x86_64.so",
        "PySide6/Qt/lib/libQt6Widgets.so.6",
        "PySide6/plugins/platforms/qwindows.dll",
        "soxr/soxr_ext.abi3.so",
        "licences/Qt/COPYING.GPLv3",
    ],
)
def test_a_file_that_is_known_passes(tmp_path, name):
    assert faults(tmp_path, name) == []


@on_linux
def test_the_ffmpeg_of_pyavs_wheel_is_refused_though_it_calls_itself_lgpl(tmp_path):
    library = installed("av", "av.libs/libavutil*")
    assert b"license: LGPL" in library.read_bytes()
    (fault,) = faults(tmp_path, library.name, library.read_bytes())
    assert "--enable-libx26" in fault


@pytest.mark.parametrize(
    ("licence", "passes"),
    [
        ("GPL-3.0-only", False),
        ("MIT AND GPL-2.0-or-later", False),
        ("GNU General Public License v3 (GPLv3)", False),
        ("AGPL-3.0-only OR GPL-3.0-only", False),
        ("LGPL-3.0-only OR GPL-2.0-only", True),
        ("GNU Library or Lesser General Public License (LGPL)", True),
        ("GPL-3.0-or-later WITH GCC-exception-3.1", True),
    ],
)
def test_a_package_needs_one_licence_that_isnt_the_gpl(licence, passes):
    package = licences.Component("package", "1", licence, (("COPYING", Path("COPYING")),))
    assert (list(checks.unlicensed([package])) == []) is passes


def test_a_file_is_traced_to_its_package_and_one_of_unknown_origin_is_refused(tmp_path):
    stray = tmp_path / "stray.bin"
    found = licences.components([installed("soxr", "soxr/__init__.py"), stray], tmp_path / "ffmpeg")
    soxr = next(component for component in found if component.name == "soxr")
    assert soxr.licence == "LGPL-2.1-or-later"
    assert "COPYING.LGPL" in dict(soxr.texts)
    assert list(checks.unlicensed(found)) == [f"No licence text was found for {stray}."]


def test_every_dependency_has_a_licence_that_a_build_accepts(tmp_path):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    names = [re.match(r"[\w-]+", each)[0] for each in project["dependencies"]]
    assert list(checks.unlicensed(licences._package(name, tmp_path) for name in names)) == []


def test_qt_gets_the_lgpl_though_its_wheel_brings_a_commercial_licence(tmp_path, monkeypatch):
    """As the wheels for Windows do."""
    info = tmp_path / "PySide6_Pretend-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: PySide6_Pretend\nVersion: 1\nLicense: LGPL-3.0-only\n")
    (info / "LicenseRef-Qt-Commercial.txt").touch()
    (info / "RECORD").write_text(f"{info.name}/LicenseRef-Qt-Commercial.txt,,\n")
    monkeypatch.syspath_prepend(tmp_path)
    texts = dict(licences._package("PySide6_Pretend", tmp_path).texts)
    assert set(texts) == {"COPYING.LGPLv3", "COPYING.GPLv3", "Qt.txt"}


def test_on_windows_pythons_openssl_is_taken_and_one_from_the_path_is_not():
    names = ["libcrypto-3.dll", "libcrypto-3-x64.dll", "libssl-1_1-x64.dll"]
    assert list(filter(contents.is_wanted, names)) == ["libcrypto-3.dll"]


def test_a_folder_past_the_limit_is_refused(tmp_path):
    with (tmp_path / "weights").open("wb") as file:
        file.truncate(2_000_000)
    assert list(checks.too_large(tmp_path, 2)) == []
    (tmp_path / "more").write_bytes(b"1")
    assert len(list(checks.too_large(tmp_path, 2))) == 1


@pytest.mark.skipif(not shutil.which("objdump"), reason="it needs binutils")
@on_linux
def test_a_library_that_is_linked_and_left_out_is_named(tmp_path):
    shutil.copy(installed("PySide6_Essentials", "PySide6/Qt/lib/libQt6DBus.so.6"), tmp_path)
    (fault,) = checks.missing_libraries(tmp_path)
    assert fault.startswith("libQt6Core.so.6 is needed")


def test_only_listed_libraries_of_the_build_machine_are_taken(monkeypatch):
    monkeypatch.setattr(sys, "platform", "linux")
    names = ["libreadline.so.8", "libstdc++.so.6", "libxcb-cursor.so.0"]
    kept = folder.wanted_files([(name, f"/usr/lib/{name}", "BINARY") for name in names])
    assert [name for name, _, _ in kept] == ["libxcb-cursor.so.0"]


def test_every_command_but_training_is_collected_with_the_weights_and_migrations():
    modules = contents.own_modules()
    missing = {name for name in COMMANDS if f"app.cli.commands.{COMMANDS[name]}" not in modules}
    assert missing == set(entry.TRAINING_COMMANDS)
    sources = {name: ROOT / f"{name.replace('.', '/')}.py" for name in modules}
    assert not [
        n for n, s in sources.items() if s.exists() and b"models.training" in s.read_bytes()
    ]
    assert not [module for module in modules if "train" in module or "converters" in module]
    files = {Path(place, Path(source).name).as_posix() for source, place in contents.own_data()}
    assert {"resources/trident/model.safetensors", "database/migrations/env.py"} <= files
    assert not [file for file in files if "recipes" in file]
    assert (
        len(list(checks.training_code(["models.training.learning.loop", "models.trainings"]))) == 1
    )


def test_a_training_command_is_refused_whatever_its_arguments():
    done = CliRunner().invoke(entry.refusal("train"), ["missing.csv", "--recipe", "paper"])
    assert done.exit_code == 1
    assert "has no training code" in done.stderr


def test_ffmpeg_is_built_to_read_everything_and_to_open_nothing():
    readers = "--disable-(all|everything|demuxer|decoder|parser|bsf)"
    assert not [option for option in ffmpeg.OPTIONS if re.match(readers, option)]
    assert {"--disable-protocols", "--disable-network", "--disable-devices"} <= set(ffmpeg.OPTIONS)


def test_ffmpeg_isnt_built_from_an_archive_that_differs_from_the_release(tmp_path):
    ffmpeg.archive_in(tmp_path).write_bytes(b"cut short")
    with pytest.raises(SystemExit, match="isn't FFmpeg"):
        ffmpeg.lgpl_pyav(tmp_path)
