"""Whose work each frozen file is, and the folder of their licences."""

import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib.metadata import Distribution, distribution, distributions
from pathlib import Path

from app.version import VERSION
from freezing import ROOT, ffmpeg
from freezing.contents import library_name

MICROSOFT_RUNTIME = re.compile(r"(vcruntime|msvcp|vcomp|concrt|ucrtbase|api-ms-win-).*", re.I)
_TEXT = re.compile(r"\.dist-info/licenses/|(licen[cs]e|copying|notice)[^/]*$", re.IGNORECASE)
_NOT_FROZEN = re.compile(r"\.pyc?$|^reportlab/fonts/")  # which has a GPL font, and stays out
_NOTICES = Path(__file__).with_name("notices")
_PREAMBLE = f"""\
Trident {VERSION} is under the Apache License 2.0. This is what else its folder holds.
Each entry's licence texts are in the folder of its name.

The libraries under the LGPL are separate files, which you may replace with your own builds.
The GPL's text is here because the LGPL version 3 and the runtime exceptions refer to it.
"""


@dataclass(frozen=True)
class Component:
    name: str
    version: str
    licence: str
    texts: tuple[tuple[str, Path], ...]  # a name in its folder, and the file to copy
    source: str = ""


def components(sources: Iterable[Path], ffmpeg_work: Path) -> list[Component]:
    """One for each owner of these files. A file of unknown origin is its own, with no licence."""
    gnu = ffmpeg_work / f"ffmpeg-{ffmpeg.VERSION}"  # the Qt wheels lack the LGPL's text
    found = {_python(), *_compiled_in(gnu)}
    for source in set(sources):
        if source.is_relative_to(ffmpeg_work):
            found.add(_package("av", gnu))
        elif name := _installed_files().get(source.resolve()):
            found.add(_package(name, gnu))
        elif not (_is_tridents(source) or _is_pythons(source)):
            found.add(_from_system(source))
    return sorted(found, key=lambda component: component.name.casefold())


def write(found: Iterable[Component], folder: Path) -> None:
    entries = [_PREAMBLE]
    for component in found:
        for name, text in component.texts:
            copy = folder / component.name / name
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(text, copy)
        lines = (f"{component.name} {component.version}", component.licence, component.source)
        entries.append("\n    ".join(filter(None, lines)) + "\n")
    (folder / "README.txt").write_text("\n".join(entries), encoding="utf-8")


def declared_licence(package: Distribution) -> str:
    metadata = package.metadata.json
    classified = [
        classifier.rpartition(" :: ")[2]
        for classifier in metadata.get("classifier", ())
        if classifier.startswith("License ::")
    ]
    stated = str(metadata.get("license", "")).partition("\n")[0]
    return str(metadata.get("license_expression") or " OR ".join(classified) or stated)


@cache
def _package(name: str, gnu: Path) -> Component:
    package = distribution(name)
    licence = declared_licence(package)
    texts = tuple(
        (re.sub(r"^[^/]*\.dist-info/(licenses/)?", "", file), Path(str(package.locate_file(file))))
        for file in map(str, package.files or ())
        if _TEXT.search(file) and not _NOT_FROZEN.search(file)
    )
    if name == "pyinstaller":
        licence = "GPL-2.0-or-later WITH Bootloader-exception (the launcher); Apache-2.0 (hooks)"
    elif name.lower().startswith(("pyside6", "shiboken6")):  # at most a commercial licence's text
        texts = _named(gnu / "COPYING.LGPLv3", gnu / "COPYING.GPLv3", _NOTICES / "Qt.txt")
    elif not licence and texts:  # by its text's opening, which names the GPL if it is that
        licence = " ".join(texts[0][1].read_text("utf-8", "replace").split()[:24]) + " ..."
    return Component(package.name, package.version, licence, texts)


def _compiled_in(gnu: Path) -> list[Component]:
    """Work within other libraries, whose wheels don't bring its licence."""
    lgpl = _named(gnu / "COPYING.LGPLv2.1")
    built = f"Unmodified, from {ffmpeg.SOURCE}, configured with {' '.join(ffmpeg.OPTIONS)}"
    credits = _named(gnu / "LICENSE.md", gnu / "CREDITS")
    return [
        Component("FFmpeg", ffmpeg.VERSION, "LGPL-2.1-or-later", lgpl + credits, built),
        Component("LAME", "", "LGPL-2.0-or-later", lgpl, "https://lame.sourceforge.io"),
        Component("SQLCipher", "", "BSD-3-Clause", _named(_NOTICES / "SQLCipher.txt")),
        Component("OpenSSL", "", "Apache-2.0", _named(ROOT / "LICENSE")),
        Component("ICU", "", "Unicode-3.0", _named(_NOTICES / "ICU.txt")),
    ]


def _python() -> Component:
    places = (Path(sysconfig.get_path("stdlib")), Path(sys.base_prefix))
    texts = [text for place in places if (text := place / "LICENSE.txt").exists()]
    return Component("Python", platform.python_version(), "PSF-2.0", _named(*texts[:1]))


def _from_system(library: Path) -> Component:
    """`checks` allows a library only by name, so this looks for its text and no more."""
    if library_name(library.name) == "mp3lame" and sys.platform != "linux":
        return _python()  # LAME is listed already
    if sys.platform == "win32" and MICROSOFT_RUNTIME.fullmatch(library.name):
        return _python()  # whose licence file has Microsoft's terms
    if shutil.which("dpkg-query"):
        query = ["dpkg-query", "--search", f"*/{library.parent.name}/{library.name}"]
        if package := subprocess.run(query, capture_output=True, text=True).stdout.split(":")[0]:
            text = Path("/usr/share/doc", package, "copyright")
            return Component(package, "", "As its copyright file states", _named(text))
    return Component(str(library), "", "", ())


@cache
def _installed_files() -> dict[Path, str]:
    owners: dict[Path, str] = {}
    for package in distributions():
        site, name = Path(str(package.locate_file(""))).resolve(), package.name
        owners |= {site / file: name for file in package.files or ()}
    return owners


def _is_tridents(source: Path) -> bool:
    return source.is_relative_to(ROOT) and "site-packages" not in source.parts


def _is_pythons(source: Path) -> bool:
    if "site-packages" in source.parts:
        return False
    own_prefix = sys.base_prefix != "/usr"  # where the system's libraries lie too
    home = sys.base_prefix if own_prefix else sysconfig.get_path("stdlib")
    return source.resolve().is_relative_to(Path(home).resolve())


def _named(*texts: Path) -> tuple[tuple[str, Path], ...]:
    return tuple((text.name, text) for text in texts)
