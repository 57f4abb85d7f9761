"""What a finished folder must satisfy. Each check yields its faults, as sentences."""

import re
import subprocess
from collections.abc import Iterable, Iterator
from pathlib import Path

from freezing import contents
from freezing.licences import MICROSOFT_RUNTIME, Component

CPU_LIMIT_MB = 1000

# Shared libraries whose licences have been read. Any other stops the build until its own has been.
_PERMISSIVE = (
    *("Xau", "brotlicommon", "brotlidec", "faiss", "freetype", "harfbuzz", "jpeg", "lcms"),
    *("openjp", "png", "tiff", "xcb", "zstd", "icudata", "icui18n", "icuuc", "omp", "iomp5md"),
    *("openblas", "openblaso-r", "scipy_openblas", "c", "shm", "uv", "iompstubs5md"),
    *("torch", "torch_cpu", "torch_global_deps", "torch_python", "onnxruntime_providers_shared"),
    *("onnxruntime", "webp", "sharpyuv", "z-ng", "ncurses", "panel", "pdfium"),
)
_LESSER = (
    *("avcodec", "avdevice", "avfilter", "avformat", "avutil", "swresample", "swscale"),
    *("pyside", "shiboken", "sndfile", "quadmath"),
)
# GCC's have its Runtime Library Exception, which sets no terms for a program that uses them.
_RUNTIMES = re.compile(f"gfortran|gomp|gcc_s|{MICROSOFT_RUNTIME.pattern}", re.IGNORECASE)
_CUDA = re.compile(r"(cu|nv)[a-zA-Z].*|nccl|(torch|c10|caffe2)_(cuda|nv).*")  # NVIDIA's own terms
_FFMPEG_FAULT = re.compile(rb"--enable-(gpl|nonfree|libx26[45])")
_GPL = re.compile(r"(?<![a-z])A?GPL|GNU (Affero )?General Public", re.IGNORECASE)


def size_mb(folder: Path) -> float:
    return sum(file.stat().st_size for file in files_in(folder)) / 1e6


def files_in(folder: Path) -> list[Path]:
    return [path for path in sorted(folder.rglob("*")) if path.is_file() and not path.is_symlink()]


def too_large(folder: Path, limit_mb: float = CPU_LIMIT_MB) -> Iterator[str]:
    if (size := size_mb(folder)) > limit_mb:
        yield f"The folder has {size:.0f} MB, and the limit is {limit_mb:g} MB."


def training_code(modules: Iterable[str]) -> Iterator[str]:
    return (f"{module} is training code." for module in modules if contents.is_training(module))


def unlicensed(found: Iterable[Component]) -> Iterator[str]:
    for component in found:
        if not component.texts:
            yield f"No licence text was found for {component.name}."
        elif all(map(_binds, component.licence.split(" OR "))):
            yield f"{component.name} is under the GPL: {component.licence}"


def forbidden_files(folder: Path, cuda: bool = False) -> Iterator[str]:
    """By what lies in the folder, whatever the build meant to put there."""
    for file in files_in(folder):
        name = file.relative_to(folder).as_posix()
        library = contents.library_name(name)
        if contents.is_foreign_qt(name):
            yield f"{name} isn't one of Qt's modules and plugins that are known to be LGPL."
        elif library is None:
            if _GPL.search(file.name) and not name.startswith("licences/"):
                yield f"{name} suggests that a work under the GPL lies beside it."
        elif not (_is_reviewed(name, library) or (cuda and _CUDA.fullmatch(library))):
            yield f"{name} isn't known to be free of the GPL. If it is, list `{library}`."
        elif library.startswith(("av", "sw")) and (
            fault := _FFMPEG_FAULT.search(file.read_bytes())
        ):
            yield f"{name} is of an FFmpeg that was configured with {fault[0].decode()}."


def missing_libraries(folder: Path) -> Iterator[str]:
    """On Linux: whatever is linked must be inside, or on every desktop."""
    inside = {path.name for path in folder.rglob("*")}
    binaries = [file for file in files_in(folder) if contents.library_name(file.name)]
    headers = subprocess.run(["objdump", "-p", *binaries], capture_output=True, check=True).stdout
    for needed in sorted(set(re.findall(r"NEEDED\s+(\S+)", headers.decode())) - inside):
        if contents.library_name(needed) not in contents.LEFT_TO_SYSTEM:
            yield f"{needed} is needed, and is neither inside nor part of a desktop."


def _binds(licence: str) -> bool:
    return bool(_GPL.search(licence)) and not re.search("WITH .*exception", licence)


def _is_reviewed(name: str, library: str) -> bool:
    file = name.rpartition("/")[2]
    is_extension = not file.startswith("lib") and file.endswith(".so")
    return (
        is_extension  # its package's licence holds
        or ("PySide6/" in name and ("/plugins/" in name or library.startswith("Qt")))
        or library in (*_PERMISSIVE, *_LESSER, *contents.TAKEN_FROM_SYSTEM)
        or bool(_RUNTIMES.fullmatch(library))
    )
