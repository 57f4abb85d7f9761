"""What goes into the frozen folder, and what stays out."""

import pkgutil
import re
from collections.abc import Iterator
from importlib.metadata import distribution
from pathlib import Path, PurePath

from freezing import ROOT

PACKAGES = ("app", "database", "forensics_gui", "models", "resources")
TRAINING = (
    "models.training",
    "app.cli.commands.accuracy.adapt",
    "app.cli.commands.accuracy.convert",
    "app.cli.commands.accuracy.training",
)

# Dependencies import these optionally or lazily, on paths that Trident never takes.
UNUSED = (
    *("readline", "curses", "_curses", "dbm", "_dbm", "_gdbm", "nis"),  # these link GPL libraries
    *("tkinter", "_tkinter", "pydoc_data", "setuptools", "pkg_resources", "distutils", "pip"),
    *("pytest", "_pytest", "hypothesis", "mypy", "IPython", "psutil", "pandas"),
    *("transformers", "huggingface_hub", "onnx", "google", "ml_dtypes", "torchaudio"),
    *("torchvision", "triton", "numba", "librosa", "sklearn", "optree", "pooch", "threadpoolctl"),
    *("sympy", "mpmath", "networkx", "jinja2", "fsspec", "yaml", "lxml", "pygments", "rich"),
    *("requests", "urllib3", "certifi", "idna"),
    *("torch._dynamo", "torch._inductor", "torch.onnx", "torch.ao.ns", "torch.ao.pruning"),
    *("torch.utils.tensorboard", "torch.utils.benchmark", "torch.distributed.checkpoint"),
    *("torch.distributed.pipelining", "torch.distributed.tensor", "torch.distributed.fsdp"),
    *("numpy.distutils", "scipy.io", "scipy.datasets", "faiss.contrib"),
    *("PIL._avif", "PIL._webp", "PIL._imagingcms", "PIL._imagingtk", "PIL.ImageQt"),
    *("matplotlib.pyplot", "PySide6.QtMultimediaWidgets", "PySide6.QtOpenGL"),
)

# Qt has these under the LGPL. Others, such as VirtualKeyboard, Charts and Quick3D, are GPL only.
QT_MODULES = (
    *("Concurrent", "Core", "DBus", "Gui", "Multimedia", "Network", "Svg", "Widgets"),
    *("WaylandClient", "XcbQpa"),
)
# Playback needs no multimedia plugin, which would bring a second FFmpeg: Trident gives Qt samples.
QT_PLUGINS = (
    *("qcocoa", "qoffscreen", "qwayland", "qwindows", "qxcb", "xdg-shell", "bradient"),
    *("qsvg", "qsvgicon", "qico", "qmacstyle", "qmodernwindowsstyle", "qxdgdesktopportal"),
    *("composeplatforminputcontextplugin", "ibusplatforminputcontextplugin"),
)

# On Linux, only these are taken from the build machine: Python's, and what a desktop may lack.
TAKEN_FROM_SYSTEM = (
    *("python", "bz", "crypto", "expat", "ffi", "lzma", "mpdec", "sqlite", "ssl", "uuid", "z"),
    *("mp3lame", "va", "va-drm", "xkbcommon", "xkbcommon-x11", "xcb-cursor", "xcb-icccm"),
    *("xcb-image", "xcb-keysyms", "xcb-render-util", "xcb-util", "xcb-xkb"),
)
# These belong with the machine's own graphics, fonts and sound, which an older copy would break.
LEFT_TO_SYSTEM = (
    *("c", "dl", "m", "mvec", "pthread", "resolv", "rt", "util", "ld-linux", "gcc_s", "stdc++"),
    *("EGL", "GL", "X11", "X11-xcb", "brotlicommon", "brotlidec", "dbus", "drm", "fontconfig"),
    *("freetype", "glib", "gssapi_krb", "gthread", "pulse", "wayland-client", "wayland-cursor"),
    *("xcb", "xcb-randr", "xcb-render", "xcb-shape", "xcb-shm", "xcb-sync", "xcb-xfixes", "zstd"),
    *("cuda", "nvidia-ml"),  # the driver's
)

_SPARE = re.compile(
    r"""torch/(bin/(?!torch_shm_manager)|test/|include/|share/|_inductor/|_dynamo/|utils/benchmark/)
    # PyTorch reads some of its own source, but of these packages only their settings.
    | torch/(ao|distributed|fx|testing|_?export|_functorch|_higher_order_ops)/(?!.*config).*\.py$
    | (torch/lib/)?(lib)?(torchbind_test|jitbackend_test|backend_with_compiler|aoti_custom_ops)\.
    | (onnxruntime/capi/)?libonnxruntime\.  # the Python extension has its own copy
    | matplotlib/mpl-data/(sample_data|images|fonts/(afm|pdfcorefonts))/
    | PySide6/(Qt/)?(translations|qml)/
    | PySide6/(Qt/lib/)?((lib)?(av|sw)[a-z]+[-.]|opengl32sw)  # for plugins that stay out
    | lib(ssl|crypto)-[\d_]+-x64\.dll  # likewise: any OpenSSL on the path. Python's has no -x64
    | .*\.(pyi|pxd|pyx|h|a|lib)$
    """,
    re.VERBOSE,
)
_TORCH_TESTS = "torch/testing/_internal"
_LIBRARY = re.compile(r".*\.(so(\.[\d.]+)?|dll|dylib)$", re.IGNORECASE)
_QT_MODULE = re.compile(r"(?:^|/)(?:lib)?Qt6?([A-Z0-9][A-Za-z0-9]*)")


def own_modules() -> list[str]:
    """By package, since commands and views are imported by name, which analysis can't follow."""
    modules = (_module(path) for path in _own_files() if path.suffix == ".py")
    return [module for module in modules if not is_training(module)]


def own_data() -> list[tuple[str, str]]:
    """As (source, folder). Alembic reads its scripts as files, and Help the manual."""
    return [(str(ROOT / "docs"), "resources/docs")] + [
        (str(ROOT / path), str(path.parent))
        for path in _own_files()
        if (path.suffix != ".py" or "migrations" in path.parts) and not is_training(_module(path))
    ]


def excluded_modules() -> list[str]:
    """`import torch` needs two of the helpers of PyTorch's own tests."""
    helpers = pkgutil.iter_modules([str(distribution("torch").locate_file(_TORCH_TESTS))])
    spare = {helper.name for helper in helpers} - {"common_dtype", "logging_tensor"}
    tests = (f"torch.testing._internal.{name}" for name in sorted(spare))
    # PyInstaller would append __main__ itself, and then find its last analysis out of date.
    return [*TRAINING, *UNUSED, *tests, "__main__"]


def is_training(module: str) -> bool:
    return any(f"{module}.".startswith(f"{name}.") for name in TRAINING)


def is_wanted(name: str) -> bool:
    """`name` is a file's place in the folder."""
    name = PurePath(name).as_posix()
    return not _SPARE.match(name) and not is_foreign_qt(name)


def is_foreign_qt(name: str) -> bool:
    """Whether it is a module or plugin of Qt's that isn't listed above."""
    if "PySide6/" in name and "/plugins/" in name:
        return PurePath(name).stem.removeprefix("lib") not in QT_PLUGINS
    module = _QT_MODULE.search(name)
    return bool(module and module[1] not in QT_MODULES)


def library_name(file: str) -> str | None:
    """Without its version, or the hash that a wheel adds: x264 for libx264-3d1f6fe9.so.165."""
    if not _LIBRARY.match(file):
        return None
    stem = PurePath(file).name.removeprefix("lib").partition(".")[0]
    stem = re.sub(r"(-[0-9a-f]{8,})+$|-(x86[-_]64|aarch64)$|_(x86_64|x64|arm64)$", "", stem)
    return stem if re.search(r"(\b[xX]\d+|lame)$", stem) else re.sub(r"[-_\d]+$", "", stem)


def _own_files() -> Iterator[Path]:
    for package in PACKAGES:
        for path in sorted((ROOT / package).rglob("*")):
            if path.is_file() and "__pycache__" not in path.parts:
                yield path.relative_to(ROOT)


def _module(path: Path) -> str:
    return ".".join(path.with_suffix("").parts).removesuffix(".__init__")
