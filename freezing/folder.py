"""From PyInstaller's analysis to the finished folder."""

import shutil
import subprocess
import sys
from importlib.metadata import distribution
from itertools import chain
from pathlib import Path

from freezing import ROOT, checks, contents, licences

Entry = tuple[str, str, str]  # PyInstaller's: a place in the folder, a source and a kind

# One starts matplotlib's font cache afresh in every process, and a killed worker leaves it behind.
# The other loads Qt into the command line and the workers, which Linux doesn't need.
_SPARE_HOOKS = ("pyi_rth_mplconfig", *(["pyi_rth_pyside6"] if sys.platform == "linux" else []))
# Symbols are over a tenth of the folder. `strip` breaks libraries that auditwheel has rewritten.
_STRIPPED = ("torch/lib/libtorch_*.so", "sqlcipher3/*.so", "libpython*", "**/lib-dynload/*.so")


def has_cuda() -> bool:
    return any("torch_cuda" in file.name for file in distribution("torch").files or ())


def wanted_scripts(scripts: list[Entry]) -> list[Entry]:
    return [script for script in scripts if script[0] not in _SPARE_HOOKS]


def wanted_files(entries: list[Entry]) -> list[Entry]:
    files = [entry for entry in entries if entry[2] != "SYMLINK" and _is_wanted(*entry)]
    names = {Path(name).name for name, _, _ in files}
    links = [entry for entry in entries if entry[2] == "SYMLINK" and contents.is_wanted(entry[0])]
    return files + [link for link in links if Path(link[1]).name in names or _in_framework(link)]


def shrink_for_linux(folder: Path, command_line: str, window: str) -> None:
    libraries = [file for pattern in _STRIPPED for file in (folder / "_internal").glob(pattern)]
    files = [library for library in libraries if not library.is_symlink()]
    subprocess.run(["strip", "--strip-unneeded", *files], check=True)
    (folder / window).unlink()  # a console makes no difference here, so the two were the same
    (folder / window).symlink_to(command_line)


def adopt_bundle(bundle: Path, folder: Path) -> None:
    """On macOS the folder holds Trident.app, and links to the programs within it."""
    shutil.rmtree(folder)
    folder.mkdir()
    inside = bundle.rename(folder / bundle.name) / "Contents" / "MacOS"
    for program in inside.iterdir():
        (folder / program.name).symlink_to(program.relative_to(folder))


def copy_manual(manual: Path) -> None:
    """With the files that its pages link to."""
    shutil.copytree(ROOT / "docs", manual / "docs")
    cards = (str(card.relative_to(ROOT)) for card in ROOT.glob("resources/*/MODEL_CARD.md"))
    for file in ("README.md", "CHANGELOG.md", "LICENSE", "NOTICE", *cards):
        (manual / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / file, manual / file)


def finish(folder: Path, modules: list[Entry], files: list[Entry], work: Path) -> None:
    """Add the licences and the manual. A folder that fails a check is renamed, so none ships."""
    sources = (Path(source) for _, source, kind in modules + files if kind != "SYMLINK" and source)
    made_here = (work / "base_library.zip", Path("-"))  # of Python's; and a namespace package
    launcher = Path(str(distribution("pyinstaller").locate_file("PyInstaller/__init__.py")))
    found = licences.components({*sources, launcher} - set(made_here), work / "ffmpeg")
    licences.write(found, folder / "licences")
    copy_manual(folder / "manual")
    for file in (ROOT / "LICENSE", ROOT / "NOTICE", work / "trident.png"):
        shutil.copy(file, folder)

    cuda = has_cuda()
    faults = chain(
        checks.training_code(name for name, _, _ in modules),
        checks.unlicensed(found),
        checks.forbidden_files(folder, cuda),
        checks.missing_libraries(folder) if sys.platform == "linux" else (),
        () if cuda else checks.too_large(folder),
    )
    if listed := "\n".join(faults):
        refused = folder.with_name(f"{folder.name}-refused")
        shutil.rmtree(refused, ignore_errors=True)
        folder.rename(refused)
        sys.exit(f"{listed}\nThe build failed these checks, and was moved to {refused}.")
    kind = "CUDA" if cuda else "CPU"
    print(f"{folder}: the {kind} build, {checks.size_mb(folder):.0f} MB. It passed its checks.")


def _is_wanted(name: str, source: str, kind: str) -> bool:
    if Path(source).parent.name == "av.libs":  # our own FFmpeg, where Qt's stays out
        return True
    if sys.platform == "linux" and kind == "BINARY" and "site-packages" not in source:
        return contents.library_name(name) in contents.TAKEN_FROM_SYSTEM
    return contents.is_wanted(name)


def _in_framework(link: Entry) -> bool:
    return ".framework/" in link[0]  # on macOS, where links lead to folders too
