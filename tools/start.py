"""Install Trident into .venv in this checkout, then start the demo or the tests.

    python3 tools/start.py demo [OPTION...]     passes the options to `trident demo`
    python3 tools/start.py test [OPTION...]     passes them to pytest

It needs only Python's standard library. Later runs reuse .venv, and need no network.
"""

import ctypes
import hashlib
import os
import shlex
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")

# What Qt's wheels expect of a Linux system, and the Debian or Ubuntu package that has it.
QT_LIBRARIES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libX11-xcb.so.1": "libx11-xcb1",
    "libXrandr.so.2": "libxrandr2",
    "libbrotlidec.so.1": "libbrotli1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libgssapi_krb5.so.2": "libgssapi-krb5-2",
    "libpulse.so.0": "libpulse0",
    "libva-drm.so.2": "libva-drm2",
    "libva.so.2": "libva2",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}


def missing_packages() -> list[str]:
    missing = []
    for library, package in QT_LIBRARIES.items():
        try:
            ctypes.CDLL(library)
        except OSError:
            missing.append(package)
    return missing


def install_system(packages: list[str]) -> None:
    """Where they can't be installed, name them and go on: the command line works without."""
    install = ["apt-get", "install", "--yes", "--no-install-recommends", *packages]
    sudo = [] if os.geteuid() == 0 else ["sudo"]
    if all(map(shutil.which, [*sudo, "apt-get"])):
        say(f"Installing system packages: {shlex.join([*sudo, *install])}")
        subprocess.run([*sudo, "apt-get", "update"])
        if subprocess.run([*sudo, *install]).returncode == 0:
            return
    say(f"The window needs these packages, or your system's equivalents: {' '.join(packages)}")


def install_trident(extras: str) -> None:
    pins = ROOT / "constraints.txt"
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + pins.read_bytes()).hexdigest()
    done = VENV / f"installed{extras}-{wanted[:16]}"
    if done.exists():
        return
    if not shutil.which("pip", path=PROGRAMS):
        say(f"Making {VENV}")
        venv.create(VENV, with_pip=True)
    pip = [str(PROGRAMS / "python"), "-m", "pip", "install", "--disable-pip-version-check"]
    if subprocess.run([*pip, "-c", pins.name, "-e", f".{extras}"], cwd=ROOT).returncode:
        sys.exit("The installation failed, as pip says above. See docs/administration.md.")
    done.touch()


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 - pip isn't there yet to say so
        sys.exit(f"Trident needs Python 3.11 or later, and this is {sys.version.split()[0]}.")
    if arguments[:1] not in (["demo"], ["test"]):
        say(__doc__)
        return 2
    task, *options = arguments
    if sys.platform == "linux" and (packages := missing_packages()):
        install_system(packages)
    if task == "demo":
        install_trident("")
        return subprocess.run([str(PROGRAMS / "trident"), "demo", *options]).returncode
    install_trident("[test]")
    return subprocess.run([str(PROGRAMS / "python"), "-m", "pytest", *options], cwd=ROOT).returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
