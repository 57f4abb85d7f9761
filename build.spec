# `pyinstaller --noconfirm build.spec` builds dist/Trident, and checks it. See docs/development.md.
import sys
from pathlib import Path

sys.path.insert(0, SPECPATH)

from freezing import contents, ffmpeg, folder, identity

COMMAND_LINE, WINDOW = "trident", "trident-window"

work = Path(workpath)
pyav = str(ffmpeg.lgpl_pyav(work / "ffmpeg"))
sys.path.insert(0, pyav)

analysis = Analysis(
    [str(Path(SPECPATH, "freezing", "entry.py"))],
    pathex=[pyav, SPECPATH],
    hiddenimports=contents.own_modules(),
    datas=contents.own_data(),
    excludes=contents.excluded_modules(),
    hooksconfig={"matplotlib": {"backends": ["Agg"]}},
)
modules = PYZ(analysis.pure)
files = folder.wanted_files([*analysis.binaries, *analysis.datas])
icon = str(identity.icon(work))

programs = [
    EXE(
        modules,
        folder.wanted_scripts(analysis.scripts),
        [("X utf8", None, "OPTION")],  # names stay readable under any locale
        name=name,
        console=name == COMMAND_LINE,
        icon=None if sys.platform == "linux" else icon,
        version=identity.windows_version(name),
        exclude_binaries=True,
        upx=False,
    )
    for name in (COMMAND_LINE, WINDOW)
]
collected = COLLECT(*programs, files, name="Trident", upx=False)
built = Path(collected.name)
if sys.platform == "linux":
    folder.shrink_for_linux(built, COMMAND_LINE, WINDOW)
elif sys.platform == "darwin":
    properties = identity.macos_properties(WINDOW)
    bundle = BUNDLE(collected, name="Trident.app", icon=icon, info_plist=properties)
    folder.adopt_bundle(Path(bundle.name), built)
folder.finish(built, list(analysis.pure), files, work)
