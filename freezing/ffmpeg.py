"""A copy of PyAV whose FFmpeg is under the LGPL.

PyAV's wheels link FFmpeg with x264 and x265, which are under the GPL, although that FFmpeg reports
the LGPL as its licence. The wheel's bindings are kept, and its libraries are replaced by a
build of the same FFmpeg series that reads all that they read, under the file names that the
bindings ask for.
"""

import hashlib
import os
import re
import shutil
import subprocess
import sys
import urllib.request
from importlib.metadata import distribution
from pathlib import Path

VERSION = "8.1.2"
SOURCE = f"https://ffmpeg.org/releases/ffmpeg-{VERSION}.tar.xz"
SHA256 = "464beb5e7bf0c311e68b45ae2f04e9cc2af88851abb4082231742a74d97b524c"
_AVCODEC_MAJOR = 62

LIBRARIES = ("avcodec", "avdevice", "avfilter", "avformat", "avutil", "swresample", "swscale")
# FFmpeg's own demuxers, parsers and decoders are on by default, as far as the LGPL covers them.
OPTIONS = (
    "--enable-shared",
    "--disable-static",
    "--disable-autodetect",  # nothing is linked merely because the machine has it
    "--disable-encoders",
    "--disable-muxers",
    "--disable-protocols",  # it is handed open files, and can open none itself
    "--disable-devices",
    "--disable-filters",
    "--disable-hwaccels",
    "--disable-programs",
    "--disable-doc",
    "--disable-debug",
    "--disable-network",
    "--disable-unstable",
    "--disable-x86asm",  # needs no assembler
    "--enable-small",
    "--enable-zlib",  # Matroska and QuickTime files may be compressed with it
    "--enable-filter=aformat,aresample",  # PyAV's AudioResampler
    "--enable-libmp3lame",  # the MP3 sweep
    "--enable-encoder=libmp3lame",
)
_SYSTEM_OPTIONS = {
    "linux": ("--enable-pthreads",),
    "darwin": (
        "--enable-pthreads",
        "--install-name-dir=@loader_path",
        "--extra-ldflags=-Wl,-headerpad_max_install_names",  # PyInstaller rewrites those names
    ),
    "win32": ("--enable-w32threads", "--extra-ldflags=-static"),  # no DLL of MinGW's is needed
}
_LIBRARY_FOLDER = "av/.dylibs" if sys.platform == "darwin" else "av.libs"


def archive_in(work: Path) -> Path:
    return work / f"ffmpeg-{VERSION}.tar.xz"


def lgpl_pyav(work: Path) -> Path:
    """The folder to import it from. A second call compiles only what has changed."""
    wheel = Path(str(distribution("av").locate_file("")))
    names = wanted_names(wheel / _LIBRARY_FOLDER)
    source = _compiled(work, names)
    site = work / "site"
    shutil.rmtree(site, ignore_errors=True)
    unwanted = shutil.ignore_patterns(".dylibs", "__pycache__")
    shutil.copytree(wheel / "av", site / "av", ignore=unwanted)
    (site / _LIBRARY_FOLDER).mkdir()
    for library, name in names.items():
        shutil.copy2(source / f"lib{library}" / name, site / _LIBRARY_FOLDER)
    return site


def wanted_names(folder: Path) -> dict[str, str]:
    """The wheel's file for each library, such as libavutil-cba138de.so.60.26.103."""
    files = [path.name for path in folder.glob("*")]
    names = {}
    for library in LIBRARIES:
        found = [name for name in files if re.match(rf"(lib)?{library}[-.]", name)]
        if len(found) != 1:
            sys.exit(f"{folder} doesn't hold one {library}. Install PyAV from its wheel.")
        names[library] = found[0]
    if not re.search(rf"[-.]{_AVCODEC_MAJOR}[-.]", names["avcodec"]):
        sys.exit(f"This PyAV isn't made for FFmpeg {VERSION}. Install Trident's `build` extra.")
    return names


def _compiled(work: Path, names: dict[str, str]) -> Path:
    source = work / f"ffmpeg-{VERSION}"
    if not source.exists():
        shutil.unpack_archive(_fetched(archive_in(work)), work)  # its hash was checked
    options = [*OPTIONS, *_SYSTEM_OPTIONS[sys.platform]]
    configured = source / "configured"
    if not configured.exists() or configured.read_text().split() != options:
        subprocess.run(["sh", "configure", *options], cwd=source, check=True)
        configured.write_text(" ".join(options))
    renamed = [f"WHEEL_{library}={name}" for library, name in names.items()]
    jobs = f"-j{os.environ.get('JOBS') or os.cpu_count()}"
    make = ["make", "-s", jobs, "SLIBNAME_WITH_MAJOR=$(WHEEL_$(NAME))", *renamed]
    subprocess.run(make, cwd=source, check=True)
    return source


def _fetched(archive: Path) -> Path:
    if not archive.exists():
        archive.parent.mkdir(parents=True, exist_ok=True)
        try:
            with urllib.request.urlopen(SOURCE, timeout=60) as answer:
                archive.write_bytes(answer.read())
        except OSError as error:
            sys.exit(f"{SOURCE} can't be fetched ({error}). Save a copy as {archive}.")
    if hashlib.sha256(archive.read_bytes()).hexdigest() != SHA256:
        sys.exit(f"{archive} isn't FFmpeg {VERSION} as released. Delete it, and build again.")
    return archive
